import Maildir
import Model
import Octets
import Platform
internal import Store

/// Keeping the rows in step with the folders. No message is opened here.
extension MailIndex {
    /// How far a refresh looks.
    public enum Depth: Sendable {
        /// Looks at the names in each folder that has changed. That will do for a caller who checks each row that it
        /// shows.
        case names
        /// Looks at the files in those folders too, as a search must, which never sees the rows that do not match.
        case files
        /// This depth also finds a file that was written to in place, which leaves its folder as it was.
        case everyFile
    }

    private struct StoredPart {
        let id: Int
        let fileVersion: FileVersion?
        /// Whether its files have been looked at since it was listed.
        let isChecked: Bool
    }

    private struct StoredFile {
        let id: Int
        let name: String
        let inode: UInt64
        let state: State?
        let fileVersion: FileVersion?
    }

    /// What the listings of the changed parts have shown.
    private struct Changes {
        var gone: [StoredFile] = []
        var come: [(part: Int, file: MessageFile)] = []
    }

    /// - Parameter start: in milliseconds, from before `tree` was made.
    /// - Returns: why each folder that it passed over could not be listed.
    public func refresh(_ tree: FolderTree, start: Int, to depth: Depth) throws -> [Failure] {
        let stored = try reading(storedParts)
        parts = [:]
        for part in tree.parts {
            guard let known = stored[key(of: part)], known.fileVersion == FileVersion(part.info) else { break }
            guard known.isChecked || depth == .names else { break }
            parts[known.id] = part
        }
        let isCurrent = parts.count == tree.parts.count && parts.count == stored.count
        guard depth == .everyFile || !isCurrent else { return [] }
        return try writing { try update(tree, start: start, to: depth) }
    }

    /// Use this in place of `refresh`, for a caller who knows which files it wants, and opens those that have no row.
    public func assumeCurrent(_ tree: FolderTree) throws {
        let stored = try reading(storedParts)
        parts = [:]
        for part in tree.parts {
            if let known = stored[key(of: part)] { parts[known.id] = part }
        }
    }

    private func update(_ tree: FolderTree, start: Int, to depth: Depth) throws -> [Failure] {
        var stored = try storedParts()
        var changes = Changes()
        var skipped: [Failure] = []
        var unchecked: [(id: Int, part: FolderTree.Part)] = []
        parts = [:]
        for part in tree.parts {
            let known = try stored.removeValue(forKey: key(of: part)) ?? add(part)
            parts[known.id] = part
            let fileVersion = FileVersion(part.info)
            let needsListing = depth == .everyFile || known.fileVersion != fileVersion
            if needsListing || !known.isChecked { unchecked.append((known.id, part)) }
            guard needsListing else { continue }
            let listing = Result(catching: part.files)
            if let failure = listing.failure { skipped.append(failure) }
            try compare((try? listing.get()) ?? [], inPart: known.id, into: &changes)
            let isTrusted = listing.failure == nil && fileVersion.isSettled(at: start)
            try connection.run(
                "UPDATE parts SET version = ?, checked = 0 WHERE id = ?",
                [isTrusted ? .blob(fileVersion.encoded) : .null, .integer(known.id)])
        }
        for lost in stored.values {
            try compare([], inPart: lost.id, into: &changes)
            try connection.run("DELETE FROM parts WHERE id = ?", [.integer(lost.id)])
        }
        try apply(changes)
        for (id, part) in unchecked where depth != .names { try checkFiles(of: part, id: id) }
        return skipped
    }

    private func key(of part: FolderTree.Part) -> Bytes { part.path.systemBytes }

    private func storedParts() throws -> [Bytes: StoredPart] {
        var stored: [Bytes: StoredPart] = [:]
        try connection.run("SELECT path, id, version, checked FROM parts") {
            stored[$0.bytes(0)] = StoredPart(
                id: $0.integer(1), fileVersion: FileVersion(decoding: $0.buffer(2)), isChecked: $0.integer(3) != 0)
        }
        return stored
    }

    private func add(_ part: FolderTree.Part) throws -> StoredPart {
        try connection.run("INSERT INTO parts (path) VALUES (?)", [.blob(key(of: part))])
        return StoredPart(id: try numbers("SELECT last_insert_rowid()").first ?? 0, fileVersion: nil, isChecked: false)
    }

    private func compare(_ listing: [MessageFile], inPart part: Int, into changes: inout Changes) throws {
        // Of two names that differ only in how an accent is spelled, one is taken to have gone and come again.
        let places = Dictionary(listing.indices.lazy.map { (listing[$0].name, $0) }) { first, _ in first }
        var isKept = [Bool](repeating: false, count: listing.count)
        var gone: [Int] = []
        var retimed: [(id: Int, arrival: Int)] = []
        try connection.run("SELECT id, name, inode, arrival FROM files WHERE part = ?", [.integer(part)]) { row in
            let name = row.systemString(1)
            guard let place = places[name], case let file = listing[place], file.name.isSameName(as: name),
                file.inode == UInt64(truncatingIfNeeded: row.integer(2))
            else { return gone.append(row.integer(0)) }
            isKept[place] = true
            if file.arrivesByFileTime, file.arrival != row.integer(3) { retimed.append((row.integer(0), file.arrival)) }
        }
        for (id, arrival) in retimed {
            try connection.run("UPDATE files SET arrival = ? WHERE id = ?", [.integer(arrival), .integer(id)])
        }
        for id in gone { try noteGone(id, in: &changes) }
        changes.come += listing.indices.filter { !isKept[$0] }.map { (part, listing[$0]) }
    }

    private func noteGone(_ id: Int, in changes: inout Changes) throws {
        try connection.run("SELECT name, inode, state, version FROM files WHERE id = ?", [.integer(id)]) { row in
            let file = StoredFile(
                id: id, name: row.systemString(0), inode: UInt64(truncatingIfNeeded: row.integer(1)),
                state: State(rawValue: row.integer(2)), fileVersion: FileVersion(decoding: row.buffer(3)))
            changes.gone.append(file)
        }
    }

    /// A listing cannot tell a new file that has the name and the inode of an old one.
    private func checkFiles(of part: FolderTree.Part, id: Int) throws {
        var files: [(id: Int, name: String, fileVersion: FileVersion?)] = []
        try connection.run("SELECT id, name, version FROM files WHERE part = ? AND version NOT NULL", [.integer(id)]) {
            files.append(($0.integer(0), $0.systemString(1), FileVersion(decoding: $0.buffer(2))))
        }
        let altered = Array(files.indices).batches(of: 1024).parallelMap { [files] places in
            let folder = try? File(folder: part.path)
            return places.filter { folder?.info(of: files[$0].name).map(FileVersion.init) != files[$0].fileVersion }
        }
        for place in try altered.flatMap({ try $0.get() }) { try forget(files[place].id) }
        try connection.run("UPDATE parts SET checked = 1 WHERE id = ?", [.integer(id)])
    }

    private func apply(_ changes: Changes) throws {
        if !changes.come.isEmpty { try requireRoom(for: 256 * changes.come.count) }
        var gone = Dictionary(grouping: changes.gone) { MessageIdentity(fileName: $0.name, inode: $0.inode) }
        let come = changes.come.map { (part: $0.part, file: $0.file, arrival: $0.file.arrival) }
        // The rows are added in order, so that the messages of one listing are on few pages.
        for index in come.indices.sorted(by: { come[$0].arrival < come[$1].arrival }) {
            let (part, file, arrival) = come[index]
            let values: [Connection.Value] = [
                .integer(part), .blob(file.name.systemBytes), .integer(Int(truncatingIfNeeded: file.inode)),
                .integer(arrival),
                .init(!file.hasFlag(Entry.seenFlag)), .init(file.hasFlag(Entry.flaggedFlag)),
            ]
            guard !gone.isEmpty, let earlier = gone[file.identity]?.popLast() else {
                try connection.run(
                    "INSERT INTO files (part, name, inode, arrival, unread, flagged, state) VALUES (?, ?, ?, ?, ?, ?, 0)",
                    values)
                continue
            }
            try connection.run(
                "UPDATE files SET (part, name, inode, arrival, unread, flagged) = (?, ?, ?, ?, ?, ?) WHERE id = ?",
                values + [.integer(earlier.id)])
            try carryOver(earlier, to: file)
        }
        let lost = gone.values.joined().map(\.id)
        for id in lost { try connection.run("DELETE FROM files WHERE id = ?", [.integer(id)]) }
        try removeTexts(of: lost)
    }

    /// A rename cannot be told from a write whose time was set back, so a signer never counts across one.
    private func carryOver(_ earlier: StoredFile, to file: MessageFile) throws {
        guard earlier.state == .indexed, !file.isDraft, let now = FileVersion(path: file.path),
            earlier.fileVersion?.mayBeRenamed(to: now) == true
        else { return try forget(earlier.id) }
        try connection.run("UPDATE files SET version = ? WHERE id = ?", [.blob(now.encoded), .integer(earlier.id)])
    }

    /// The row's text stays, so that the same text need not be cut up again.
    func forget(_ id: Int) throws {
        try connection.run(
            """
            UPDATE files SET (state, date, own, alias, thread_key, version, record)
                = (0, NULL, NULL, NULL, NULL, NULL, NULL) WHERE id = ?
            """, [.integer(id)])
    }

    /// Forgets the metadata whose dependencies have given way, unless the vault is as it was when that was last done.
    public func reconsider(forRevision revision: Bytes, stillHold: (Dependencies) throws -> Bool) throws {
        var stored: Bytes?
        try reading { try connection.run("SELECT vault FROM revision") { stored = $0.bytes(0) } }
        guard stored != revision else { return }
        try writing {
            for row in try rows(try numbers("SELECT id FROM files WHERE state != 2 AND state = 3")) {
                guard case .indexed(_, _, let dependencies) = row.knowledge, let id = row.id else { continue }
                if try !stillHold(dependencies) { try forget(id) }
            }
            try connection.run("DELETE FROM revision")
            try connection.run("INSERT INTO revision VALUES (?)", [.blob(revision)])
        }
    }
}
