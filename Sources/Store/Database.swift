internal import CSQLite
import Octets
import Platform

/// One SQLite file as a table of byte keys and values. Threads may share it.
public final class Database: @unchecked Sendable {
    /// The version of the table and of the records in it. A change to either needs a new one, and a migration here.
    public static let formatVersion: Int = 1
    /// Longer than any queue of writers; a holder that is stopped ends in "try again", not in a hang.
    private static let patienceMilliseconds: Int32 = 120_000

    public let path: String
    /// What to do if it is damaged.
    public let remedy: String
    private let lock = Lock()
    private var connection: OpaquePointer?
    private var statements: [String: OpaquePointer] = [:]
    private var hasTable = false
    private var isPreparedForWriting = false

    /// The file is made by the first transaction. Until then it reads as empty.
    public init(path: String, remedy: String) {
        self.path = path
        self.remedy = remedy
    }

    deinit {
        for statement in statements.values { sqlite3_finalize(statement) }
        sqlite3_close(connection)
    }

    public var damaged: Failure { Failure(.badInput, "\(path) is damaged", hint: remedy) }

    public func value(for key: Bytes) throws -> Bytes? {
        try rows("SELECT key, value FROM records WHERE key = ?", [key]).first?.value
    }

    public func rows(from low: Bytes, through high: Bytes) throws -> [(key: Bytes, value: Bytes)] {
        try rows("SELECT key, value FROM records WHERE key BETWEEN ? AND ?", [low, high])
    }

    public func allRows() throws -> [(key: Bytes, value: Bytes)] { try rows("SELECT key, value FROM records", []) }

    public func isEmpty() throws -> Bool { try rows("SELECT key, value FROM records LIMIT 1", []).isEmpty }

    /// Throws unless SQLite finds the file whole, and could write to it. It writes nothing.
    public func check() throws {
        guard try Files.isPresent(path), FileInfo(path)?.size != 0 else { return }
        try reading {
            var verdict = Bytes()
            try run("PRAGMA integrity_check(1)") { verdict = Self.column(0, of: $0) }
            guard verdict == "ok".bytes, try findTable() else { throw damaged }
            // The names of the table and its columns can be damaged too.
            _ = try isEmpty()
            guard sqlite3_db_readonly(connection, "main") == 0 else {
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

    public func transaction<Result>(_ body: () throws -> Result) throws -> Result {
        try lock.holding {
            if let connection, sqlite3_get_autocommit(connection) == 0 { return try body() }
            try prepareForWriting()
            try run("BEGIN IMMEDIATE")
            do {
                if try !findTable() {
                    try run("CREATE TABLE records (key BLOB PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID")
                    try run("PRAGMA user_version = \(Self.formatVersion)")
                }
                let result = try body()
                try run("COMMIT")
                return result
            } catch {
                // Fails harmlessly where SQLite has rolled back by itself.
                try? run("ROLLBACK")
                hasTable = false
                throw error
            }
        }
    }

    /// Keeps writers out while `body` reads, and changes nothing.
    public func reading<Result>(_ body: () throws -> Result) throws -> Result {
        try lock.holding {
            guard try Files.isPresent(path) else { return try body() }
            try connect()
            guard sqlite3_get_autocommit(connection) != 0 else { return try body() }
            try run("BEGIN")
            defer { try? run("ROLLBACK") }
            return try body()
        }
    }

    private func prepareForWriting() throws {
        guard !isPreparedForWriting else { return }
        if !Files.exists(path) {
            // SQLite would make the file readable to others, and would not sync its name.
            do { _ = try File(creating: path) } catch let failure as Failure where failure.isExistingFile {}
            try Files.syncFolder(Files.parent(of: path))
        }
        try connect()
        // The journal holds the pages as they were, so it is emptied at each commit; a write-ahead log would keep them.
        for setting in ["secure_delete = ON", "journal_mode = TRUNCATE", "synchronous = FULL", "temp_store = MEMORY"] {
            try run("PRAGMA \(setting)")
        }
        try turnOffAutoVacuum()
        isPreparedForWriting = true
    }

    /// Some builds of SQLite turn it on. Its pointer-map pages can start like b-tree pages, and would be scrubbed.
    private func turnOffAutoVacuum() throws {
        var mode: Int32 = 0
        try run("PRAGMA auto_vacuum") { mode = sqlite3_column_int($0, 0) }
        guard mode != 0 else { return }
        try run("PRAGMA auto_vacuum = NONE")
        try run("VACUUM")
    }

    private func connect() throws {
        guard connection == nil else { return }
        let result = sqlite3_open_v2(path, &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, ScrubbingVFS.name)
        guard result == SQLITE_OK, sqlite3_busy_timeout(connection, Self.patienceMilliseconds) == SQLITE_OK else {
            defer {
                sqlite3_close(connection)
                connection = nil
            }
            throw failure()
        }
    }

    private func findTable() throws -> Bool {
        if hasTable { return true }
        var version = 0
        try run("PRAGMA user_version") { version = Int(sqlite3_column_int($0, 0)) }
        guard version <= Self.formatVersion else {
            throw Failure(.badInput, "\(path) is in format \(version), from a later mayfly", hint: "upgrade mayfly")
        }
        hasTable = version > 0
        return hasTable
    }

    private func rows(_ query: String, _ values: [Bytes]) throws -> [(key: Bytes, value: Bytes)] {
        try lock.holding {
            guard try connection != nil || Files.isPresent(path) else { return [] }
            try connect()
            guard try findTable() else { return [] }
            var rows: [(key: Bytes, value: Bytes)] = []
            try run(query, values) { rows.append((Self.column(0, of: $0), Self.column(1, of: $0))) }
            return rows
        }
    }

    private static func column(_ index: Int32, of statement: OpaquePointer) -> Bytes {
        let start = sqlite3_column_blob(statement, index)
        return Bytes(
            UnsafeRawBufferPointer(start: start, count: start == nil ? 0 : Int(sqlite3_column_bytes(statement, index))))
    }

    private func run(_ query: String, _ values: [Bytes] = [], eachRow: (OpaquePointer) -> Void = { _ in }) throws {
        var prepared = statements[query]
        guard prepared != nil || sqlite3_prepare_v2(connection, query, -1, &prepared, nil) == SQLITE_OK,
            let statement = prepared
        else { throw failure() }
        statements[query] = statement
        defer { sqlite3_reset(statement) }
        for (index, value) in values.enumerated() {
            guard mf_bind_copy(statement, Int32(index + 1), value, Int32(clamping: value.count)) == SQLITE_OK else {
                throw failure()
            }
        }
        while case let result = sqlite3_step(statement), result != SQLITE_DONE {
            guard result == SQLITE_ROW else { throw failure() }
            eachRow(statement)
        }
    }

    private func failure() -> Failure {
        let what = "cannot use \(path): \(String(cString: sqlite3_errmsg(connection)))"
        switch sqlite3_errcode(connection) {
        case SQLITE_CORRUPT, SQLITE_NOTADB: return Failure(.badInput, what, hint: remedy)
        case SQLITE_BUSY: return Failure(.busy, what, hint: "look for a stopped mayfly process, and try again")
        default: return Failure(.tryAgain, what, hint: "check the free space and the permissions there, and try again")
        }
    }
}
