import Index
import Mail
import Maildir
import Model
import Octets

/// What the index can tell of a query without looking at any row.
struct Candidates {
    /// The rows that may match. Nil stands for all.
    private(set) var rows: Set<Int>?
    /// Rows that have every word of the query.
    private(set) var proven: Set<Int> = []

    private let matcher: Matcher
    private let threads: [ThreadID: Set<Int>]
    private let index: MailIndex
    private var provenByWords: [Query.Words: Set<Int>] = [:]

    init(for matcher: Matcher, threads: [ThreadID: Set<Int>], in index: MailIndex) throws {
        self.matcher = matcher
        self.threads = threads
        self.index = index
        try index.atOnce {
            guard let held = try indexedRows(for: matcher.query) else { return }
            let unindexed = try index.unindexed()
            rows = held.union(unindexed)
            // The tokens of a row that is not held may be those of an earlier text.
            proven =
                Self.intersection(matcher.needles.keys.map { provenByWords[$0] ?? [] })?.subtracting(unindexed) ?? []
        }
    }

    /// Returns nil if any row may match.
    private mutating func indexedRows(for query: Query) throws -> Set<Int>? {
        switch query {
        case .all(let queries): return Self.intersection(try queries.compactMap { try indexedRows(for: $0) })
        case .any(let queries): return Self.union(try queries.map { try indexedRows(for: $0) })
        case .not(.term(.flag(Entry.seenFlag))): return try index.unread()
        case .term(.flag(Entry.flaggedFlag)): return try index.flagged()
        case .term(.words(let words)):
            let holders = try index.holders(of: matcher.needles[words] ?? [])
            if words.field == nil, !words.isWhole { provenByWords[words] = holders?.proven }
            return holders?.possible
        case .term(.date(let range)): return try index.candidates(dated: range)
        case .term(.folder(let name)): return try index.candidates(in: name)
        case .term(.thread(let thread)): return threads[thread] ?? []
        case .term(.sender(let sender)):
            let names = sender.addresses + (sender.label.map { [$0] } ?? [])
            return Self.union(try names.map { try index.holders(of: Folding.fold($0))?.possible })
        case .term(.tag(let name)): return try index.candidates(named: matcher.tags.messages[name] ?? [])
        case .not, .term(.account), .term(.saved), .term(.textSigned), .term(.flag), .term(.status): return nil
        }
    }

    private static func intersection(_ sets: [Set<Int>]) -> Set<Int>? {
        let bySize = sets.sorted { $0.count < $1.count }
        return bySize.first.map { bySize.dropFirst().reduce($0) { $0.intersection($1) } }
    }

    private static func union(_ sets: [Set<Int>?]) -> Set<Int>? {
        sets.contains(nil) ? nil : sets.reduce(into: []) { $0?.formUnion($1 ?? []) }
    }
}
