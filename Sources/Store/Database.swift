import Octets
import Platform

/// One SQLite file as a table of byte keys and values. Threads may share it.
public final class Database: @unchecked Sendable {
    /// The latest version of the table and of the records in it. A file stays at 1 until a record needs more.
    public static let formatVersion: Int = 3
    /// Longer than any queue of writers; a holder that is stopped ends in "try again", not in a hang.
    private static let patienceMilliseconds: Int32 = 120_000

    public let path: String
    /// What to do if it is damaged.
    public let remedy: String
    private let lock = Lock()
    private var connection: Connection?
    private var hasTable = false
    private var isPreparedForWriting = false

    /// The file is made by the first transaction. Until then it reads as empty.
    public init(path: String, remedy: String) {
        self.path = path
        self.remedy = remedy
    }

    public var damaged: Failure { Failure(.badInput, "\(path) is damaged", hint: remedy) }

    public func value(for key: Bytes) throws -> Bytes? {
        try rows("SELECT key, value FROM records WHERE key = ?", [key]).first?.value
    }

    public func rows(from low: Bytes, through high: Bytes) throws -> [(key: Bytes, value: Bytes)] {
        try rows("SELECT key, value FROM records WHERE key BETWEEN ? AND ?", [low, high])
    }

    public func allRows() throws -> [(key: Bytes, value: Bytes)] { try rows("SELECT key, value FROM records", []) }

    /// Whether it has no row, other than that under `key`.
    public func isEmpty(apartFrom key: Bytes = []) throws -> Bool {
        try rows("SELECT key, value FROM records WHERE key != ? LIMIT 1", [key]).isEmpty
    }

    /// Throws unless SQLite finds the file whole, and could write to it. It writes nothing.
    public func check() throws {
        guard try Files.isPresent(path), FileInfo(path)?.size != 0 else { return }
        try reading {
            var verdict = Bytes()
            try run("PRAGMA integrity_check(1)") { verdict = $0.bytes(0) }
            guard verdict == "ok".bytes, try findTable() else { throw damaged }
            // The names of the table and its columns can be damaged too.
            _ = try isEmpty()
            guard try !connected().isReadOnly else {
                throw Failure(
                    .tryAgain, "\(path) cannot be written to",
                    hint: "check its permissions and its disk; if they are sound, run 'mayfly restore FILE'")
            }
        }
    }

    public func set(_ value: Bytes, for key: Bytes) throws {
        try transaction { try run("INSERT OR REPLACE INTO records VALUES (?, ?)", [key, value]) }
    }

    public func remove(from low: Bytes, through high: Bytes) throws {
        try transaction { try run("DELETE FROM records WHERE key BETWEEN ? AND ?", [low, high]) }
    }

    /// Whether this thread is inside `transaction` or `reading`.
    public var isInTransaction: Bool { lock.holding { connection?.isInTransaction == true } }

    public func transaction<Result>(_ body: () throws -> Result) throws -> Result {
        try lock.holding {
            if isInTransaction { return try body() }
            try prepareForWriting()
            do {
                return try explaining {
                    try connected().transaction {
                        try makeTableIfMissing()
                        return try body()
                    }
                }
            } catch {
                hasTable = false
                throw error
            }
        }
    }

    private func makeTableIfMissing() throws {
        guard try !findTable() else { return }
        try run("CREATE TABLE records (key BLOB PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID")
        try run("PRAGMA user_version = 1")
    }

    public func raiseVersion(to version: Int) throws {
        try transaction {
            var present = 0
            try run("PRAGMA user_version") { present = $0.integer(0) }
            if present < version { try run("PRAGMA user_version = \(version)") }
        }
    }

    /// Keeps writers out while `body` reads, and changes nothing.
    public func reading<Result>(_ body: () throws -> Result) throws -> Result {
        try lock.holding {
            guard try Files.isPresent(path) else { return try body() }
            return try explaining { try connected().reading(body) }
        }
    }

    private func prepareForWriting() throws {
        guard !isPreparedForWriting else { return }
        if !Files.exists(path) {
            // SQLite would make the file readable to others, and would not sync its name.
            do { _ = try File(creating: path) } catch let failure as Failure where failure.isExistingFile {}
            try Files.syncFolder(Files.parent(of: path))
        }
        // The journal holds the pages as they were, so it is emptied at each commit; a write-ahead log would keep them.
        for setting in ["secure_delete = ON", "journal_mode = TRUNCATE", "synchronous = FULL", "temp_store = MEMORY"] {
            try run("PRAGMA \(setting)")
        }
        try turnOffAutoVacuum()
        isPreparedForWriting = true
    }

    /// Some builds of SQLite turn it on. Its pointer-map pages can start like b-tree pages, and would be scrubbed.
    private func turnOffAutoVacuum() throws {
        var mode = 0
        try run("PRAGMA auto_vacuum") { mode = $0.integer(0) }
        guard mode != 0 else { return }
        try run("PRAGMA auto_vacuum = NONE")
        try run("VACUUM")
    }

    private func connected() throws -> Connection {
        let opened =
            try connection
            ?? Connection(path: path, vfs: ScrubbingVFS.name, patienceMilliseconds: Self.patienceMilliseconds)
        connection = opened
        return opened
    }

    private func findTable() throws -> Bool {
        if hasTable { return true }
        var version = 0
        try run("PRAGMA user_version") { version = $0.integer(0) }
        guard version <= Self.formatVersion else {
            throw Failure(.badInput, "\(path) is in format \(version), from a later mayfly", hint: "upgrade mayfly")
        }
        hasTable = version > 0
        return hasTable
    }

    private func rows(_ query: String, _ values: [Bytes]) throws -> [(key: Bytes, value: Bytes)] {
        try lock.holding {
            guard try connection != nil || Files.isPresent(path) else { return [] }
            guard try findTable() else { return [] }
            var rows: [(key: Bytes, value: Bytes)] = []
            try run(query, values) { rows.append(($0.bytes(0), $0.bytes(1))) }
            return rows
        }
    }

    private func run(_ query: String, _ values: [Bytes] = [], eachRow: (Connection.Row) -> Void = { _ in }) throws {
        try explaining { try connected().run(query, values.map { .blob($0) }, eachRow: eachRow) }
    }

    private func explaining<Result>(_ body: () throws -> Result) throws -> Result {
        do {
            return try body()
        } catch let fault as Connection.Fault {
            let what = "cannot use \(path): \(fault.message)"
            throw switch fault.kind {
            case .damaged: Failure(.badInput, what, hint: remedy)
            case .busy: Failure(.busy, what, hint: "look for a stopped mayfly process, and try again")
            case .other: Failure(.tryAgain, what, hint: "check the free space and the permissions there, and try again")
            }
        }
    }
}
