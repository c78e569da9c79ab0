import Maildir
import Model
import Octets
internal import Store

/// Taking rows out.
extension MailIndex {
    /// Some rows, newest first, and the key that all the rest are below.
    public struct Page {
        public var ids: [Int] = []
        public var floor: Int = .min
    }

    /// Rows that have gone are left out.
    public func rows(_ ids: some Sequence<Int>) throws -> [IndexRow] {
        let finder = MessageFinder(maildir)
        let query = "SELECT part, name, inode, arrival, thread_key, state, version, record FROM files WHERE id = ?"
        var rows: [IndexRow] = []
        try reading {
            for id in ids {
                try connection.run(query, [.integer(id)]) { row in
                    guard let file = file(in: row) else { return }
                    let entry = Entry(file, arrival: row.integer(3), finder: finder)
                    rows.append(IndexRow(id: id, entry: entry, knowledge: try Self.knowledge(in: row)))
                }
            }
        }
        return rows
    }

    /// - Parameter folders: nil for all.
    public func table(in folders: Set<Maildir>? = nil) throws -> MessageTable {
        try reading {
            let count = try count()
            var table = MessageTable(capacity: count)
            let wanted = parts.filter { folders?.contains($0.value.folder) ?? true }
            try add(wanted, to: &table, files: PackedFiles(capacity: count))
            table.onlyFolders = folders
            return table
        }
    }

    /// Adds the folders that were left out. The places stay as they are.
    public func completing(_ partial: MessageTable) throws -> MessageTable {
        guard let present = partial.onlyFolders, case .index(let files, _) = partial.source else { return partial }
        var table = partial
        try reading { try add(parts.filter { !present.contains($0.value.folder) }, to: &table, files: files) }
        table.onlyFolders = nil
        return table
    }

    /// `by_part` gives the rows in long runs by arrival, which are quick to sort.
    private func add(_ parts: [Int: FolderTree.Part], to table: inout MessageTable, files: consuming PackedFiles) throws
    {
        let query = "SELECT count(visit(id, arrival, name, inode, thread_key, unread)) FROM files WHERE part = ?"
        var files = files
        for (id, part) in parts {
            let folder = table.number(of: part.folder)
            files.begin(part)
            try connection.scan(query, [.integer(id)]) { row in
                let inode = UInt64(truncatingIfNeeded: row.integer(3))
                files.append(name: row.buffer(2), inode: inode)
                table.append(
                    id: row.integer(0), arrival: row.integer(1), inode: inode, folder: folder,
                    isUnread: row.integer(5) != 0, threadKey: row.buffer(4))
            }
        }
        table.source = .index(files, MessageFinder(maildir, earlier: files))
    }

    public func text(of id: Int) throws -> Bytes? {
        var text: Bytes?
        try guarded { try connection.run("SELECT text FROM texts WHERE id = ?", [.integer(id)]) { text = $0.bytes(0) } }
        return text
    }

    /// Runs `body` on the index as it is at one moment, which is also quicker for many small reads.
    public func atOnce<Result>(_ body: () throws -> Result) throws -> Result { try reading(body) }

    public func count() throws -> Int { try guarded { try numbers("SELECT count(*) FROM files").first ?? 0 } }

    /// The rows that must be opened to know anything of them.
    public func unindexed() throws -> [Int] {
        try guarded { try numbers("SELECT id FROM files WHERE state != 2 AND state < 2") }
    }

    /// Returns the pending rows, newest first.
    public func pending() throws -> [Int] {
        try guarded { try numbers("SELECT id FROM files WHERE state != 2 AND state = 0 ORDER BY id DESC") }
    }

    /// About `count` rows, and all that tie with the last. By date, only indexed rows are among them.
    public func page(by order: Order, below ceiling: Int, count: Int) throws -> Page {
        let column = order == .arrival ? "arrival" : "date"
        return try reading {
            let values: [Connection.Value] = [.integer(ceiling), .integer(count - 1)]
            let last = try numbers(
                "SELECT \(column) FROM files WHERE \(column) < ? ORDER BY 1 DESC LIMIT 1 OFFSET ?", values)
            let floor = last.first ?? .min
            let ids = try numbers(
                "SELECT id FROM files WHERE \(column) < ? AND \(column) >= ?", [.integer(ceiling), .integer(floor)])
            return Page(ids: ids, floor: floor)
        }
    }

    /// Returns the links of the indexed messages that go by this name.
    public func links(named name: Int) throws -> [ThreadLinks] {
        var found: [ThreadLinks] = []
        try guarded {
            try connection.run("SELECT thread_key FROM files WHERE own = ?1 OR alias = ?1", [.integer(name)]) {
                if let threadKey = ThreadKey(decoding: $0.buffer(0)) { found.append(threadKey.links) }
            }
        }
        return found
    }

    /// Returns nil in a folder that another process has added since our `refresh`.
    private func file(in row: Connection.Row) -> MessageFile? {
        parts[row.integer(0)]?.file(named: row.systemString(1), inode: UInt64(truncatingIfNeeded: row.integer(2)))
    }

    private static func knowledge(in row: Connection.Row) throws -> IndexRow.Knowledge {
        let state = State(rawValue: row.integer(5))
        guard state != .excluded else { return .excluded }
        guard state != .pending, let fileVersion = FileVersion(decoding: row.buffer(6)),
            let threadKey = ThreadKey(decoding: row.buffer(4))
        else { return .pending }
        let record = try Record(decoding: row.bytes(7), threadKey: threadKey)
        return .indexed(fileVersion, record.metadata, record.dependencies)
    }
}
