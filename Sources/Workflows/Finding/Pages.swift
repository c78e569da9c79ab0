import Index
import Mail
import Maildir
import Model
import Octets

/// The rows that may match a query, a few at a time and newest first, so that a short listing looks at few.
struct Pages {
    /// Up to so many rows are fetched at once and sorted here.
    private static let fewRows = 4096

    private let order: Order
    /// Those with no date yet come first, by date.
    private var fetched: ArraySlice<IndexRow>
    /// Set while more rows are to come from it.
    private var index: MailIndex?
    private var candidates: Set<Int>?
    private var ceiling = Int.max
    private var given: Set<Int> = []

    init(of inventory: Inventory, for matcher: Matcher, threads: [ThreadID: Set<Int>], by order: Order) throws {
        self.order = order
        var rows: [IndexRow] = []
        if let index = inventory.index {
            candidates = try Self.candidates(for: matcher.query, matcher, threads, in: index)?.union(try index.unheld())
            if let candidates, candidates.count <= Self.fewRows {
                rows = try index.rows(candidates.sorted())
            } else {
                self.index = index
            }
        }
        if inventory.index == nil || (index != nil && order == .date) { rows = try inventory.unheldRows() }
        given = Set(rows.compactMap(\.id))
        let keys = rows.map { Self.key(of: $0, by: order) }
        fetched = rows.indices.sorted { keys[$0] > keys[$1] }.map { rows[$0] }[...]
    }

    /// About `count` rows, and the key that all later ones are below. Nil at the end.
    mutating func next(count: Int) throws -> (rows: [IndexRow], floor: Int)? {
        if let last = fetched.prefix(count).last {
            let floor = Self.key(of: last, by: order)
            let rows = fetched.prefix { Self.key(of: $0, by: order) >= floor }
            fetched = fetched[rows.endIndex...]
            return (Array(rows), floor)
        }
        guard let index else { return nil }
        let page = try index.page(by: order, below: ceiling, count: count)
        ceiling = page.floor
        if page.floor == .min { self.index = nil }
        let ids = page.ids.filter { candidates?.contains($0) != false && !given.contains($0) }
        return (try index.rows(ids), page.floor)
    }

    private static func key(of row: IndexRow, by order: Order) -> Int {
        order == .arrival ? row.entry.arrival : row.synopsis?.date ?? .max
    }

    /// Of the held rows. Nil stands for all.
    private static func candidates(
        for query: Query, _ matcher: Matcher, _ threads: [ThreadID: Set<Int>], in index: MailIndex
    )
        throws -> Set<Int>?
    {
        func each(_ queries: [Query]) throws -> [Set<Int>?] {
            try queries.map { try candidates(for: $0, matcher, threads, in: index) }
        }
        func union(_ sets: [Set<Int>?]) -> Set<Int>? {
            sets.contains(nil) ? nil : sets.reduce(into: []) { $0?.formUnion($1 ?? []) }
        }
        switch query {
        case .all(let queries):
            let sets = try each(queries).compactMap { $0 }.sorted { $0.count < $1.count }
            return sets.first.map { sets.dropFirst().reduce($0) { $0.intersection($1) } }
        case .any(let queries): return union(try each(queries))
        case .not(.term(.flag(Entry.seenFlag))): return try index.unread()
        case .term(.flag(Entry.flaggedFlag)): return try index.flagged()
        case .term(.words(let words)): return try index.candidates(holding: matcher.needles[words] ?? [])
        case .term(.date(let range)): return try index.candidates(dated: range)
        case .term(.folder(let name)): return try index.candidates(in: name)
        case .term(.thread(let thread)): return threads[thread] ?? []
        case .term(.sender(let sender)):
            let names = sender.addresses + (sender.label.map { [$0] } ?? [])
            return union(try names.map { try index.candidates(holding: Folding.fold($0)) })
        case .not, .term(.flag), .term(.status): return nil
        }
    }
}
