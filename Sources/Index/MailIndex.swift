import Maildir
import Model
import Octets
import Platform
internal import Store

/// Why the index cannot be used. Whoever asked does without it.
public struct IndexFault: Error {
    /// Whether only a new index will do.
    public let isDamage: Bool
    public let reason: String

    public init(isDamage: Bool, reason: String) {
        self.isDamage = isDamage
        self.reason = reason
    }
}

/// The sealed index of one maildir, for one thread at a time. It is only a cache; see mayfly-files(5).
public final class MailIndex {
    /// How a row's state is stored.
    enum State: Int {
        case pending, excluded, indexed
        /// Held, with dependencies that can change while the file does not.
        case indexedWithDependencies
    }

    /// Changes with the tables, and with whatever goes into metadata or a searchable text.
    private static let version = 8
    /// A build's turns at writing are far shorter.
    private static let patienceMilliseconds: Int32 = 3000
    /// A search reads most pages once, and fresh memory for each would cost as much as decrypting it.
    private static let smallCache = "cache_size = 32"
    /// Otherwise some pages would be written many times in one transaction.
    private static let largeCache = "cache_size = -32768"
    private static let schema = [
        "CREATE TABLE revision (vault BLOB)",
        "CREATE TABLE parts (id INTEGER PRIMARY KEY, path BLOB NOT NULL, version BLOB, checked)",
        """
        CREATE TABLE files (id INTEGER PRIMARY KEY AUTOINCREMENT, part, name, inode, arrival, unread, flagged, state,
            date, own, alias, thread_key, version, record)
        """,
        // This index has all that a row of the table needs, in a quarter of the table's pages.
        "CREATE INDEX by_part ON files (part, arrival, name, inode, thread_key, unread)",
        "CREATE INDEX by_version ON files (part, name, version) WHERE version NOT NULL",
        "CREATE INDEX by_arrival ON files (arrival)",
        "CREATE INDEX by_date ON files (date) WHERE date NOT NULL",
        "CREATE INDEX by_state ON files (state) WHERE state != 2",
        "CREATE INDEX by_unread ON files (unread) WHERE unread",
        "CREATE INDEX by_flagged ON files (flagged) WHERE flagged",
        "CREATE INDEX by_own ON files (own)",
        "CREATE INDEX by_alias ON files (alias) WHERE alias NOT NULL",
        "CREATE TABLE texts (id INTEGER PRIMARY KEY, text BLOB NOT NULL, also_found_by BLOB)",
        // The rows that have a token which their text may lack.
        "CREATE TABLE unproven (id INTEGER PRIMARY KEY)",
        "CREATE TABLE postings (block, token, places, PRIMARY KEY (block, token)) WITHOUT ROWID",
        "CREATE TABLE words (word BLOB PRIMARY KEY, blocks) WITHOUT ROWID",
        "CREATE TABLE segments (id INTEGER PRIMARY KEY, words BLOB NOT NULL)",

        "PRAGMA user_version = \(version)",
    ]

    public let path: String
    let maildir: Maildir
    let connection: Connection
    /// The folders' new and cur, as of the latest `refresh`, by id.
    var parts: [Int: FolderTree.Part] = [:]
    var postings: Postings { Postings(connection: connection) }

    /// Makes the file if there is none.
    public init(of maildir: Maildir, path: String, key: Secret) throws {
        self.maildir = maildir
        self.path = path
        do {
            if !Files.exists(path) { try Self.makeFile(at: path) }
            let sealing = try SealingVFS(key: key)
            connection = try Connection(path: path, sealedBy: sealing, patienceMilliseconds: Self.patienceMilliseconds)
        } catch let fault as Connection.Fault {
            throw IndexFault(fault)
        } catch {
            throw IndexFault(isDamage: false, reason: Failure(error).what)
        }
        try guarded(prepare)
    }

    public static func discard(at path: String) {
        for file in [path + "-journal", path] { try? Files.remove(file) }
    }

    private static func makeFile(at path: String) throws {
        try Files.makeFolder(Files.parent(of: path))
        do { _ = try File(creating: path) } catch let failure as Failure where failure.isExistingFile {}
    }

    private func prepare() throws {
        for setting in [Self.smallCache, "temp_store = MEMORY", "secure_delete = ON", "synchronous = NORMAL"] {
            try connection.run("PRAGMA \(setting)")
        }
        guard try storedVersion() != Self.version else { return }
        try connection.run("PRAGMA page_size = \(SealingVFS.pageSize)")
        try connection.transaction {
            switch try storedVersion() {
            case 0: for statement in Self.schema { try connection.run(statement) }
            case Self.version: break
            default: throw Connection.Fault.damaged("it is of another version")
            }
        }
    }

    private func storedVersion() throws -> Int { try numbers("PRAGMA user_version").first ?? 0 }

    func numbers(_ query: String, _ values: [Connection.Value] = []) throws -> [Int] {
        var numbers: [Int] = []
        try connection.run(query, values) { numbers.append($0.integer(0)) }
        return numbers
    }

    /// Every public call goes through one of these three.
    func guarded<Result>(_ body: () throws -> Result) throws -> Result {
        do { return try body() } catch let fault as Connection.Fault { throw IndexFault(fault) }
    }

    func reading<Result>(_ body: () throws -> Result) throws -> Result { try guarded { try connection.reading(body) } }

    /// - Parameter isBatch: whether more like it may follow, which will need the same pages.
    func writing<Result>(isBatch: Bool = false, _ body: () throws -> Result) throws -> Result {
        try guarded { try connection.run("PRAGMA \(Self.largeCache)") }
        defer { if !isBatch { try? connection.run("PRAGMA \(Self.smallCache)") } }
        return try guarded { try connection.transaction(body) }
    }
}

extension IndexFault {
    init(_ fault: Connection.Fault) { self.init(isDamage: fault.kind == .damaged, reason: fault.message) }
}
