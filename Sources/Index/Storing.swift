import Model
import Octets
import Platform
internal import Store

/// Putting in what opening has shown.
extension MailIndex {
    /// The index may share its disk with the maildir, and must never take the room that arriving mail needs.
    private static let reservedBytes = 32 << 20
    /// At most this many bytes of text are in memory together.
    private static let removedAtOnce = 8 << 20

    /// One whose file has changed since is passed over.
    /// - Parameter isCurrent: whether the contacts are still as they were before the opening.
    public func store(_ updates: [IndexUpdate], isCurrent: () throws -> Bool) throws {
        guard !updates.isEmpty else { return }
        // The text, its tokens, and as much again for the journal.
        let room = 4 * updates.reduce(0) { $0 + ($1.contents?.text.bytes.count ?? 0) }
        try requireRoom(for: room)
        try writing(isBatch: true) {
            guard try isCurrent() else { return }
            let sound = updates.filter { FileVersion(path: $0.path) == $0.fileVersion }.sorted { $0.id < $1.id }
            var outdated: [Int] = []
            var fresh: [(id: Int, text: IndexUpdate.Text)] = []
            for update in sound where try storeRow(update) {
                let text = update.contents?.text
                guard try self.text(of: update.id) != text?.bytes else { continue }
                outdated.append(update.id)
                if let text { fresh.append((update.id, text)) }
            }
            try removeTexts(of: outdated)
            for (id, text) in fresh {
                try connection.run(
                    "INSERT INTO texts VALUES (?, ?, ?)", [.integer(id), .blob(text.bytes), .blob(text.alsoFoundBy)])
                if !text.provesTokens { try connection.run("INSERT INTO unproven VALUES (?)", [.integer(id)]) }
            }
            let newWords = try postings.add(fresh.map { ($0.id, $0.text.tokens) })
            try requireRoom(for: room + Vocabulary.size(of: newWords))
            try Vocabulary.add(newWords, to: connection)
        }
    }

    /// Leaves no word that only these rows had.
    func removeTexts(of ids: [Int]) throws {
        var texts: [Postings.Text] = []
        var size = 0
        for (number, id) in ids.sorted().enumerated() {
            try connection.run("SELECT text, also_found_by FROM texts WHERE id = ?", [.integer(id)]) { row in
                texts.append((id, IndexUpdate.Text(row.bytes(0), alsoFoundBy: row.bytes(1)).tokens))
                size += row.buffer(0).count
            }
            for table in ["texts", "unproven"] {
                try connection.run("DELETE FROM \(table) WHERE id = ?", [.integer(id)])
            }
            guard size >= Self.removedAtOnce || number == ids.count - 1 else { continue }
            try Vocabulary.remove(try postings.remove(texts), from: connection)
            (texts, size) = ([], 0)
        }
    }

    func requireRoom(for size: Int) throws {
        let needed = size + Self.reservedBytes
        guard (try? File(folder: Files.parent(of: path)).freeBytes()) ?? 0 < needed else { return }
        throw IndexFault(isDamage: false, reason: "its disk is nearly full")
    }

    /// Returns false if the row has gone.
    private func storeRow(_ update: IndexUpdate) throws -> Bool {
        let contents = update.contents
        let state: State = contents.map { $0.dependencies.isEmpty ? .indexed : .indexedWithDependencies } ?? .excluded
        let links = contents?.metadata.links
        let threadKey = contents.map { ThreadKey($0.metadata).encoded }
        let record = contents.map { Record(metadata: $0.metadata, dependencies: $0.dependencies).encoded }

        try connection.run(
            "UPDATE files SET (state, date, own, alias, thread_key, version, record) = (?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
            [
                .integer(state.rawValue), .init(contents?.metadata.date), .init(links?.name), .init(links?.alias),
                .init(threadKey), .blob(update.fileVersion.encoded), .init(record), .integer(update.id),
            ])
        return connection.changeCount > 0
    }
}
