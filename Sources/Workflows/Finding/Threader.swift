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
    /// Of the messages that the index does not hold, by name: those that have been opened, and the others.
    private var opened: [Int: [ThreadLinks]] = [:]
    private var unopened: [Int: [IndexRow]] = [:]

    init(_ inventory: Inventory, _ examiner: Examiner) {
        self.inventory = inventory
        self.examiner = examiner
    }

    func threads(of summaries: [Summary]) throws -> [ThreadID] {
        try nameUnheld(knowing: summaries)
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

    /// Most files show their ID in the clear, so that a short listing need not open all to find a parent.
    private func nameUnheld(knowing summaries: [Summary]) throws {
        let rows = try inventory.unheldRows()
        guard !rows.isEmpty else { return }
        let known = Dictionary(summaries.map { ($0.entry.file, $0.synopsis.links) }) { first, _ in first }
        var unknown: [IndexRow] = []
        for row in rows {
            if let links = known[row.entry.file] { note(links) } else { unknown.append(row) }
        }
        let names = unknown.parallelMap { row in
            let header = try row.entry.open().file.blob().map { try HeaderBlock($0) }
            return try header.flatMap(MessageIDs.telling).map(MessageIDs.number)
        }
        var nameless: [IndexRow] = []
        for (row, name) in zip(unknown, names) {
            if let name = try? name.get() { unopened[name, default: []].append(row) } else { nameless.append(row) }
        }
        try open(nameless)
    }

    private func links(named name: Int) throws -> ThreadLinks? {
        if let rows = unopened.removeValue(forKey: name) { try open(rows) }
        return Threading.preferred(of: opened[name, default: []] + (try inventory.index?.links(named: name) ?? []))
    }

    private func open(_ rows: [IndexRow]) throws {
        for case .success(let summary?) in try examiner.examine(rows) { note(summary.synopsis.links) }
    }

    private func note(_ links: ThreadLinks) {
        for case let name? in [links.name, links.alias] { opened[name, default: []].append(links) }
    }
}
