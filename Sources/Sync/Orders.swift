import Keys
import Maildir
import Model
import Octets
import Platform
internal import Store

/// What other commands ask of the next sync.
extension SyncState {
    /// Has the provider's copy deleted. Call it before the file goes: one that is merely missing is fetched again.
    public static func orderDeletion(of entries: [Entry]) throws {
        try withStates(of: entries) { state, entry, message in
            try state.run(
                "INSERT INTO deletions VALUES (?, ?, ?, ?)", message, entry.stem, state.path(of: entry.folder),
                Clock.now)
        }
    }

    /// Has the provider's copy take the place of a file that does not open.
    public static func reportDamage(of entries: [Entry]) throws {
        try withStates(of: entries) { state, _, message in
            try state.run("INSERT OR IGNORE INTO damaged VALUES (?)", message)
        }
    }

    /// Has a reader's changed copy take the place of its original, so that deleting that one deletes nothing at the
    /// provider. Returns whether the original stands for any mail there.
    public static func note(_ copy: Delivery, standsFor original: Entry) throws -> Bool {
        guard let state = try SyncState(holding: original.folder), let message = try state.message(of: original) else {
            return false
        }
        try state.run(
            "REPLACE INTO files VALUES (?, ?, ?)", copy.entry.stem, message,
            try state.identities.tag(of: try copy.written()))
        return true
    }

    /// Whether the file stands for mail at its account's provider.
    public static func isAtProvider(_ entry: Entry) throws -> Bool {
        guard let state = try SyncState(holding: entry.folder), let message = try state.message(of: entry) else {
            return false
        }
        return try state.hasPlace(message)
    }

    private static func withStates(of entries: [Entry], _ work: (SyncState, Entry, _ message: Int) throws -> Void)
        throws
    {
        for (folder, entries) in Dictionary(grouping: entries, by: \.folder) {
            guard let state = try SyncState(holding: folder) else { continue }
            try state.transaction {
                for entry in entries {
                    if let message = try state.message(of: entry) { try work(state, entry, message) }
                }
            }
        }
    }

    /// Finds a file's message by its name, or else as a copy of a known file.
    func message(of entry: Entry) throws -> Int? {
        if let known = try number("SELECT message FROM files WHERE stem = ?", entry.stem) { return known }
        guard let bytes = try? File(withoutWaiting: entry.path).blob(), let tag = try? identities.tag(of: bytes) else {
            return nil
        }
        return try number("SELECT message FROM files WHERE tag = ? AND message NOT NULL", tag)
    }

    func hasPlace(_ message: Int) throws -> Bool {
        try number("SELECT 1 FROM places WHERE message = ? AND \(Self.isExcluded) LIMIT 1", message) != nil
    }

    /// Whether the provider has this very mail, in any folder.
    public func has(_ mail: Blob) throws -> Bool { try hasPlace(try resolved(try identities.message(mail))) }

    /// `has` as of now, for any thread.
    public func knownMail() throws -> @Sendable (Blob) throws -> Bool {
        let placed = "SELECT message FROM places WHERE message NOT NULL"
        let known = Set(
            try rows("\(placed) UNION SELECT alias FROM aliases WHERE message IN (\(placed))") { $0.integer(0) })
        return { [identities] in known.contains(try identities.message($0)) }
    }

    func resolved(_ number: Int) throws -> Int {
        try self.number("SELECT message FROM aliases WHERE alias = ?", number) ?? number
    }

    public func deletionCount() throws -> Int { try number("SELECT count(DISTINCT message) FROM deletions") ?? 0 }
    public func cancelDeletions() throws { try run("DELETE FROM deletions") }

    // MARK: Sent mail

    func uploadPath(_ stem: String) -> String { "\(folder)/sent/\(stem)" }
    public var outbox: String { Self.outbox(in: tree) }
    public static func outbox(in tree: Maildir) -> String { "\(tree.path)/\(SyncNames.state)/outbox" }

    /// Lets the provider's own copies of a mail be known for what they are. Call it before the mail goes.
    /// - Parameters:
    ///   - messageIDs: those that it goes under.
    ///   - copy: the sender's own, which is yet to be committed. Nil hides the provider's.
    public func expectSent(_ messageIDs: [String], as copy: Delivery?) throws {
        try transaction {
            var message = Self.hidden
            if let copy {
                message = try identities.number(of: "copy", copy.entry.stem.bytes)
                try run(
                    "REPLACE INTO files VALUES (?, ?, ?)", copy.entry.stem, message,
                    try identities.tag(of: try copy.written()))
            }
            for id in messageIDs {
                try run(
                    "INSERT OR \(copy == nil ? "IGNORE" : "REPLACE") INTO aliases VALUES (?, ?)",
                    try identities.sent(id), message)
            }
        }
    }

    /// Has a mail go to the provider's Sent folder, unless that gets a copy by itself.
    /// - Parameter sealed: an archive of the mail as it went out.
    public func orderUpload(of sealed: Blob, for copy: Entry) throws {
        try Files.makeFolder(Files.parent(of: uploadPath(copy.stem)))
        let file = try File(creating: uploadPath(copy.stem))
        try sealed.copy(to: file)
        try file.sync()
        try run("REPLACE INTO uploads SELECT stem, message FROM files WHERE stem = ?", copy.stem)
    }

    public func cancelUpload(stem: String) throws {
        try run("DELETE FROM uploads WHERE stem = ?", stem)
        try Files.remove(uploadPath(stem))
    }
}
