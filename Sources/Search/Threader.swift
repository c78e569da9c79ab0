import Index
import Mail
import Maildir
import Model
import Octets
import Platform
import Policy

/// Gathers what `Threading` needs, opening no more mail than it must.
final class Threader {
    private let inventory: Inventory
    private let summarizer: Summarizer
    /// The messages that the index does not hold: by name those that have been opened, and then the others.
    private var opened: [Int: [ThreadLinks]] = [:]
    private var unopened: [IndexRow] = []

    init(_ inventory: Inventory, _ summarizer: Summarizer) {
        self.inventory = inventory
        self.summarizer = summarizer
    }

    func threads(of summaries: [Summary]) throws -> [ThreadID] {
        try noteUnindexed(knowing: summaries)
        var threading = Threading(lookUp: links(named:))
        func all() throws -> [ThreadID] { try summaries.map { try threading.thread(of: $0.metadata.links) } }
        // With nothing to open, nothing is written meanwhile.
        return try (unopened.isEmpty ? inventory.index?.atOnce(all) : nil) ?? all()
    }

    /// For each thread that the query names, its messages. This needs every message to have been opened.
    func members(ofThreadsIn query: Query) throws -> [ThreadID: [ListedFile]] {
        var members: [ThreadID: [ListedFile]] = [:]
        for case .thread(let thread) in query.terms { members[thread] = [] }
        guard !members.isEmpty else { return members }
        var table = try inventory.table()
        let unknown = table.places.filter { !table.hasThreadKey(at: $0) }
        let outcomes = try summarizer.examine(try inventory.rows(of: unknown.map { table[$0] }))
        for case (let place, .success(let summary?)) in zip(unknown, outcomes) {
            table.learn(summary.metadata, at: place)
        }
        let links = table.places.map { table.threadKey(at: $0)?.links }
        var threading = Threading(among: links.compactMap { $0 })
        for case (let place, let links?) in links.enumerated() {
            members[try threading.thread(of: links)]?.append(table[place])
        }
        return members
    }

    private func noteUnindexed(knowing summaries: [Summary]) throws {
        let rows = try inventory.unindexedRows()
        guard !rows.isEmpty else { return }
        let known = Dictionary(summaries.map { ($0.entry.file, $0.metadata.links) }) { first, _ in first }
        unopened = []
        for row in rows {
            if let links = known[row.entry.file] { note(links) } else { unopened.append(row) }
        }
    }

    private func links(named name: Int) throws -> ThreadLinks? {
        // No file shows its ID, so any of them may be the one.
        for case .success(let summary?) in try summarizer.examine(unopened) { note(summary.metadata.links) }
        unopened = []
        return Threading.preferred(of: opened[name, default: []] + (try inventory.index?.links(named: name) ?? []))
    }

    private func note(_ links: ThreadLinks) {
        for case let name? in [links.name, links.alias] { opened[name, default: []].append(links) }
    }
}
