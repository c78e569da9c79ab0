import Keys
import Maildir
import Model
import Octets
import Platform
internal import Store

/// What is known of one account's mail at its provider, and of the files that stand for it. It is kept in the maildir,
/// so that a backup has both, and holds no address, subject or Message-ID. mayfly-files(5) describes it.
public final class SyncState {
    private static let version = 1
    /// Another mayfly's turns at writing are far shorter.
    private static let patienceMilliseconds: Int32 = 30_000
    private static let schema = [
        "CREATE TABLE notes (name PRIMARY KEY, value) WITHOUT ROWID",
        "CREATE TABLE mailboxes (id INTEGER PRIMARY KEY AUTOINCREMENT, name UNIQUE, validity, next, count, modseq)",
        "CREATE TABLE folders (id INTEGER PRIMARY KEY AUTOINCREMENT, path UNIQUE, name, mailbox, label, is_leaving, times)",
        """
        CREATE TABLE places (id INTEGER PRIMARY KEY, folder, mailbox, uid, flags, agreed, message, date, stamp,
            failures DEFAULT 0, target, is_copy, answer, hint)
        """,
        "CREATE INDEX by_uid ON places (mailbox, uid)",
        "CREATE INDEX by_folder ON places (folder)",
        "CREATE INDEX by_message ON places (message) WHERE message NOT NULL",
        "CREATE INDEX to_fetch ON places (folder, failures, uid) WHERE \(toFetch)",
        "CREATE INDEX unsettled ON places (message) WHERE \(unsettled)",
        "CREATE TABLE files (stem PRIMARY KEY, message, tag) WITHOUT ROWID",
        "CREATE INDEX files_by_message ON files (message)",
        "CREATE INDEX files_by_tag ON files (tag)",
        "CREATE TABLE aliases (alias INTEGER PRIMARY KEY, message)",
        "CREATE TABLE deletions (message, stem, path, time)",
        "CREATE TABLE damaged (message INTEGER PRIMARY KEY)",
        "CREATE TABLE uploads (stem PRIMARY KEY, message) WITHOUT ROWID",
        "CREATE TABLE gone (stem PRIMARY KEY, message, path, name, expires) WITHOUT ROWID",
        "PRAGMA user_version = \(version)",
    ]

    /// Conditions on a place. One that is marked deleted counts as absent.
    static let isExcluded = "uid NOT NULL AND flags < \(MailFlags.deleted.rawValue)"
    static let toFetch = "message IS NULL AND \(isExcluded)"
    static let unsettled =
        "message != 0 AND (target NOT NULL OR agreed IS NOT CASE WHEN \(isExcluded) THEN flags END OR uid IS NULL)"
    /// The message of a place that gets no file: the provider's copy of a letter that the user has sent and not kept.
    static let hidden = 0

    /// The account's INBOX, or the folder that holds it.
    public let tree: Maildir
    public let folder: String
    private let connection: Connection
    public private(set) var identities = Identities(salt: [])

    /// Returns nil if the folder is no account's.
    public convenience init?(holding folder: Maildir) throws {
        guard let tree = folder.accountTree else { return nil }
        try self.init(of: tree)
    }

    public convenience init(creatingIn tree: Maildir) throws {
        let folder = "\(tree.path)/\(SyncNames.state)"
        try Files.makeFolder(folder)
        if !Files.exists("\(folder)/state.db") { _ = try File(creating: "\(folder)/state.db") }
        try self.init(of: tree)
    }

    public init(of tree: Maildir) throws {
        self.tree = tree
        folder = "\(tree.path)/\(SyncNames.state)"
        guard Files.exists("\(folder)/state.db") else {
            throw Failure(
                .notSetUp, "\(tree.path) has no record of its provider",
                hint: "check that its disk is there, or run 'mayfly setup account' again")
        }
        do {
            connection = try Connection(
                plainPath: "\(folder)/state.db", patienceMilliseconds: Self.patienceMilliseconds)
        } catch let fault as Connection.Fault {
            throw Self.failure(fault, in: folder)
        }
        if try number("PRAGMA user_version") != Self.version { try transaction(prepare) }
        identities = Identities(
            salt: try rows("SELECT value FROM notes WHERE name = 'salt'") { $0.bytes(0) }.first ?? [])
    }

    private func prepare() throws {
        let stored = try number("PRAGMA user_version") ?? 0
        guard stored <= Self.version else {
            throw Failure(.notSetUp, "\(folder) is of a later release", hint: "upgrade mayfly")
        }
        guard stored == 0 else { return }
        for statement in Self.schema { try run(statement) }
        try run("INSERT INTO notes VALUES ('salt', ?)", try Bytes.random(32))
    }

    /// Tells this state from those of other accounts, and is the same in a copy of it.
    public func id() throws -> String { try identities.number(of: "state", []).bigEndianBytes.hex }

    public func note(_ name: String) throws -> Int? { try number("SELECT value FROM notes WHERE name = ?", name) }
    public func setNote(_ name: String, to value: Int) throws {
        try run("REPLACE INTO notes VALUES (?, ?)", name, value)
    }

    /// Waits for any other sync of the account to end, and keeps the next out while the result lives.
    public func takeTurn(announce: () -> Void = {}) throws -> File {
        let turn = try File(folder: folder)
        guard !turn.tryLock() else { return turn }
        announce()
        try turn.lock()
        return turn
    }

    func path(of folder: Maildir) -> String { Files.remainder(of: folder.path, below: tree.path) ?? "" }

    // MARK: SQL

    func run(_ query: String, _ values: (any Storable)?...) throws { try run(query, values) { _ in } }

    func each(_ query: String, _ values: (any Storable)?..., row: (Connection.Row) throws -> Void) throws {
        try run(query, values, row)
    }

    func rows<Value>(_ query: String, _ values: (any Storable)?..., as make: (Connection.Row) throws -> Value) throws
        -> [Value]
    {
        var all: [Value] = []
        try run(query, values) { all.append(try make($0)) }
        return all
    }

    func number(_ query: String, _ values: (any Storable)?...) throws -> Int? {
        var first: Int?
        try run(query, values) { first = first ?? $0.optionalInteger(0) }
        return first
    }

    /// It must not wait for the network, since `shred` and `sendmail` write here too.
    func transaction<Result>(_ body: () throws -> Result) throws -> Result {
        guard !connection.isInTransaction else { return try body() }
        do { return try connection.transaction(body) } catch let fault as Connection.Fault {
            throw Self.failure(fault, in: folder)
        }
    }

    private func run(_ query: String, _ values: [(any Storable)?], _ row: (Connection.Row) throws -> Void) throws {
        do { try connection.run(query, values.map { $0?.stored ?? .null }, eachRow: row) } catch let fault
            as Connection.Fault
        {
            throw Self.failure(fault, in: folder)
        }
    }

    private static func failure(_ fault: Connection.Fault, in folder: String) -> Failure {
        let hint =
            fault.kind == .damaged
            ? "remove it and run 'mayfly setup account' again, which matches your mail anew"
            : "check the disk, and try again"
        return Failure(.tryAgain, "cannot use \(folder)/state.db: \(fault.message)", hint: hint)
    }
}

protocol Storable { var stored: Connection.Value { get } }

extension Int: Storable { var stored: Connection.Value { .integer(self) } }
extension Bool: Storable { var stored: Connection.Value { .init(self) } }
extension Bytes: Storable { var stored: Connection.Value { .blob(self) } }
extension String: Storable { var stored: Connection.Value { .text(systemBytes) } }
extension MailFlags: Storable { var stored: Connection.Value { .integer(rawValue) } }
