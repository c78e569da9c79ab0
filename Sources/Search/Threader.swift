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
    private let examiner: Examiner
    /// The messages that the index does not hold: by name those that have been opened, and then the others.
    private var opened: [Int: [ThreadLinks]] = [:]
    private var unopened: [IndexRow] = []

    init(_ inventory: Inventory, _ examiner: Examiner) {
        self.inventory = inventory
        self.examiner = examiner
    }

    func threads(of summaries: [Summary]) throws -> [ThreadID] {
        try noteUnheld(knowing: summaries)
        var threading = Threading(lookUp: links(named:))
        func all() throws -> [ThreadID] { try summaries.map { try threading.thread(of: $0.synopsis.links) } }
        // With nothing to open, nothing is written meanwhile.
        return try (unopened.isEmpty ? inventory.index?.atOnce(all) : nil) ?? all()
    }

    /// For each thread that the query names, its messages. This needs every message to have been opened.
    func members(ofThreadsIn query: Query) throws -> [ThreadID: [Glance]] {
        var members: [ThreadID: [Glance]] = [:]
        for case .thread(let thread) in query.terms { members[thread] = [] }
        guard !members.isEmpty else { return members }
        var glances = try inventory.glances()
        let unknown = glances.places.filter { !glances.hasPlacing(at: $0) }
        let outcomes = try examiner.examine(try inventory.rows(of: unknown.map { glances[$0] }))
        for case (let place, .success(let summary?)) in zip(unknown, outcomes) {
            glances.learn(summary.synopsis, at: place)
        }
        let links = glances.places.map { glances.placing(at: $0)?.links }
        var threading = Threading(among: links.compactMap { $0 })
        for case (let place, let links?) in links.enumerated() {
            members[try threading.thread(of: links)]?.append(glances[place])
        }
        return members
    }

    private func noteUnheld(knowing summaries: [Summary]) throws {
        let rows = try inventory.unheldRows()
        guard !rows.isEmpty else { return }
        let known = Dictionary(summaries.map { ($0.entry.file, $0.synopsis.links) }) { first, _ in first }
        unopened = []
        for row in rows {
            if let links = known[row.entry.file] { note(links) } else { unopened.append(row) }
        }
    }

    private func links(named name: Int) throws -> ThreadLinks? {
        // No file shows its ID, so any of them may be the one.
        for case .success(let summary?) in try examiner.examine(unopened) { note(summary.synopsis.links) }
        unopened = []
        return Threading.preferred(of: opened[name, default: []] + (try inventory.index?.links(named: name) ?? []))
    }

    private func note(_ links: ThreadLinks) {
        for case let name? in [links.name, links.alias] { opened[name, default: []].append(links) }
    }
}
