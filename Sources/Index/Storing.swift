import Model
import Octets
import Platform
internal import Store

/// Putting in what opening has shown.
extension MailIndex {
    /// The index may share its disk with the maildir, and must never take the room that arriving mail needs.
    private static let reservedBytes = 32 << 20

    /// One whose file has changed since is passed over.
    /// - Parameter isCurrent: whether the contacts are still as they were before the opening.
    public func store(_ findings: [Finding], isCurrent: () throws -> Bool) throws {
        guard !findings.isEmpty else { return }
        // The text, its tokens, and as much again for the journal.
        let room = 4 * findings.reduce(0) { $0 + ($1.contents?.text.bytes.count ?? 0) }
        try requireRoom(for: room)
        try writing(isBatch: true) {
            guard try isCurrent() else { return }
            let sound = findings.filter { Imprint(path: $0.path) == $0.imprint }.sorted { $0.id < $1.id }
            var fresh: [(id: Int, text: Finding.Text)] = []
            for finding in sound where try storeRow(finding) {
                if let contents = finding.contents, try storeText(contents.text, id: finding.id) {
                    fresh.append((finding.id, contents.text))
                }
            }
            let newWords = try vocabulary.add(fresh.map(\.text.tokens), to: connection)
            try requireRoom(for: room + Shelves.size(of: newWords))
            try Shelves.add(newWords, to: connection)
            // Last and in order, or FTS5 would write a segment for each.
            for (id, text) in fresh {
                try connection.run(
                    "INSERT INTO tokens (rowid, text) VALUES (?, ?)", [.integer(id), .text(text.tokens)])
            }
        }
    }

    /// Merges FTS5's segments a step further, after which a search reads fewer pages. False once they are one.
    public func compact() throws -> Bool {
        try writing {
            let total = { try self.numbers("SELECT total_changes()").first ?? 0 }
            let before = try total()
            try connection.run("INSERT INTO tokens (tokens, rank) VALUES ('merge', -2000)")
            return try total() - before > 1
        }
    }

    func requireRoom(for size: Int) throws {
        let needed = size + Self.reservedBytes
        guard (try? File(folder: Files.parent(of: path)).freeBytes()) ?? 0 < needed else { return }
        throw IndexFault(isDamage: false, reason: "its disk is nearly full")
    }

    /// False if the row has gone.
    private func storeRow(_ finding: Finding) throws -> Bool {
        let contents = finding.contents
        let state: State = contents.map { $0.grounds.isEmpty ? .held : .heldOnGrounds } ?? .live
        let links = contents?.synopsis.links
        let placing = contents.map { Placing($0.synopsis).encoded }
        let record = contents.map { Record(synopsis: $0.synopsis, grounds: $0.grounds).encoded }
        if contents == nil { try removeText(of: finding.id) }
        try connection.run(
            "UPDATE files SET (state, date, own, alias, placing, imprint, record) = (?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
            [
                .integer(state.rawValue), .init(contents?.synopsis.date), .init(links?.name), .init(links?.alias),
                .init(placing), .blob(finding.imprint.encoded), .init(record), .integer(finding.id),
            ])
        return connection.changeCount > 0
    }

    /// False if that very text is there already.
    private func storeText(_ text: Finding.Text, id: Int) throws -> Bool {
        guard try self.text(of: id) != text.bytes else { return false }
        try removeText(of: id)
        try connection.run("INSERT INTO texts VALUES (?, ?)", [.integer(id), .blob(text.bytes)])
        if !text.provesTokens { try markUnproven(id) }
        return true
    }

    /// Its tokens stay, and from now on only make the row a candidate.
    private func removeText(of id: Int) throws {
        try connection.run("DELETE FROM texts WHERE id = ?", [.integer(id)])
        if connection.changeCount > 0 { try markUnproven(id) }
    }

    private func markUnproven(_ id: Int) throws {
        try connection.run("INSERT OR IGNORE INTO unproven VALUES (?)", [.integer(id)])
    }
}
