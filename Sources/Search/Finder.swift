import Index
import Keys
import Maildir
import Mailstore
import Model
import Octets
import Policy

/// Which messages a listing takes, and in what order.
public struct Selection: Sendable {
    /// All of them must hold.
    public var queries: [Query] = []
    public var limit: Int?
    public var order = Order.arrival
    public var includesBlocked = false
    /// Whether Trash and Junk are left out, unless a query names them.
    public var sparesDiscards = false
    /// Whether the user is told of mail that was left out, or could not be looked into.
    public var tellsGaps = false

    public init() {}

    var showsBlocked: Bool { includesBlocked || Query.all(queries).terms.contains(.status(.blocked)) }
    public var query: Query { .all(queries + (showsBlocked ? [] : [.not(.term(.status(.blocked)))])) }
}

/// What `list` and `search` do. It changes nothing but the index, and its results are the same without one.
public struct Finder {
    private static let firstPage = 256
    private static let largestPage = 4096
    private static let mostOpenedForID = 3000

    public let profile: UserProfile
    private let vault: Vault
    /// The only files to look at, if not all.
    private var scope: Set<MessagePlace>?
    /// This function is told how many messages have been opened so far. If it throws, the search ends.
    public var progress: (Int) throws -> Void = { _ in }

    public init(_ profile: UserProfile, _ vault: Vault) {
        self.profile = profile
        self.vault = vault
    }

    /// The selected messages, newest first, a batch at a time.
    /// - Returns: why each folder or file that it passed over could not be read.
    public func find(_ selection: Selection, each report: ([Summary]) throws -> Void) throws -> [Failure] {
        var wanted = selection.limit ?? .max
        // A message may be in two folders. Also, an index may fail in the middle, and then all starts again.
        var reported: Set<MessageIdentity> = []
        let leftOut = try discards(sparedBy: selection)
        var discarded: Set<MessageIdentity> = []
        var closed: [Summarizer.Closed] = []
        defer {
            if selection.tellsGaps {
                tell(discarded: discarded.subtracting(reported).count, isAll: wanted > 0, closed: closed)
            }
        }
        return try Inventory.using(profile, vault) { inventory in
            try find(selection, in: inventory, closed: &closed) { all in
                discarded.formUnion(all.filter { leftOut.contains($0.entry.folder) }.map(\.entry.identity))
                let summaries = all.filter { !leftOut.contains($0.entry.folder) }
                let fresh = Array(summaries.filter { reported.insert($0.entry.identity).inserted }.prefix(wanted))
                try report(fresh)

                wanted -= fresh.count
                return wanted > 0
            }
        }
    }

    /// Returns those of `entries` that are selected, for a caller who will open them. It may leave blocked letters
    /// among them.
    public func choose(_ selection: Selection, among entries: [Entry]) throws -> (entries: [Entry], failures: [Failure])
    {
        guard !selection.queries.isEmpty || selection.limit != nil else { return (entries, []) }
        var finder = self
        finder.scope = Set(entries.map(\.place))
        var chosen: Set<MessageIdentity> = []
        let failures = try finder.find(selection) { chosen.formUnion($0.map(\.entry.identity)) }
        return (entries.filter { chosen.contains($0.identity) }, failures)
    }

    /// The newest message with this Message-ID. It gives up rather than open a whole maildir that has no index.
    public func message(withID id: String) throws -> Entry? {
        struct TooFarBack: Error {}
        var selection = Selection()
        selection.queries = [.term(.words(Query.Words(id, in: .messageID)))]
        selection.limit = 1
        var finder = self
        finder.progress = { if $0 > Self.mostOpenedForID { throw TooFarBack() } }
        var found: Summary?
        do { _ = try finder.find(selection) { found = found ?? $0.first } } catch is TooFarBack {}
        return found?.entry
    }

    /// The conversation of each.
    public func threads(of summaries: [Summary]) throws -> [ThreadID] {
        guard summaries.contains(where: { $0.metadata.links.parent != nil }) else {
            return summaries.map { ThreadID($0.metadata.links.origin) }
        }
        return try Inventory.using(profile, vault) {
            try Threader($0, Summarizer(profile, vault, $0)).threads(of: summaries)
        }
    }

    private func discards(sparedBy selection: Selection) throws -> [Maildir] {
        guard selection.sparesDiscards else { return [] }
        let named = Set(selection.query.terms)
        return try Folders(profile.maildir).discards.filter { !named.contains(.folder($0.name(in: profile.maildir))) }
    }

    private func tell(discarded: Int, isAll: Bool, closed: [Summarizer.Closed]) {
        if discarded > 0 {
            profile.ui.tell(
                "\(isAll ? "" : "at least ")\(discarded) more in Trash and Junk; name one with folder:, or search --all"
            )
        }
        guard !closed.isEmpty else { return }
        let remedy = closed.contains(.needsPassphrase) ? "; read one, so that GnuPG asks for its passphrase" : ""
        profile.ui.tell("the text of \(closed.count.counting("encrypted message")) could not be searched\(remedy)")
    }

    /// - Parameter report: returns whether more are wanted.
    private func find(
        _ selection: Selection, in inventory: Inventory, closed: inout [Summarizer.Closed],
        report: ([Summary]) throws -> Bool
    ) throws -> [Failure] {
        let summarizer = Summarizer(profile, vault, inventory)
        defer { closed = summarizer.closed }
        var openedCount = 0
        summarizer.progress = { [progress] in
            openedCount += $0
            try progress(openedCount)
        }
        var matcher = Matcher(selection.query, in: profile.maildir)
        matcher.tags = try vault.tags.named(
            matcher.query.terms.compactMap { if case .tag(let name) = $0 { name } else { nil } })
        let members = try Threader(inventory, summarizer).members(ofThreadsIn: matcher.query)
        matcher.threads = members.mapValues { Set($0.map(\.entry.place)) }
        let order = selection.order
        let threads = members.mapValues { Set($0.compactMap(\.id)) }
        let candidates = try inventory.index.map { try Candidates(for: matcher, threads: threads, in: $0) }
        matcher.provenRows = candidates?.proven ?? []
        var pages = try Pages(of: inventory, among: candidates?.rows, by: order)

        var failures: [Failure] = []
        var waiting: [Summary] = []
        var count = max(min(selection.limit ?? .max, Self.firstPage), 1)
        while let (rows, floor) = try pages.next(count: count) {
            let outcomes = try summarizer.examine(rows.filter { scope?.contains($0.entry.place) ?? true }, by: matcher)
            failures += outcomes.compactMap(\.failure)
            waiting += outcomes.compactMap { try? $0.get() }
            let due = waiting.filter { $0.key(by: order) >= floor }
            waiting.removeAll { $0.key(by: order) >= floor }
            guard try report(due.sorted { $0.precedes($1, by: order) }) else { return inventory.skipped + failures }
            count = min(2 * count, Self.largestPage)
        }
        _ = try report(waiting.sorted { $0.precedes($1, by: order) })
        return inventory.skipped + failures
    }
}
