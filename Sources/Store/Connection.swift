internal import CSQLite
import Octets

/// One open SQLite file, for one thread at a time. Statements are the program's own text, and all else is bound.
public final class Connection {
    public enum Value {
        case null
        case integer(Int)
        case blob(Bytes)
        case text(Bytes)

        public init(_ number: Int?) { self = number.map(Value.integer) ?? .null }
        public init(_ bytes: Bytes?) { self = bytes.map(Value.blob) ?? .null }
        public init(_ flag: Bool) { self = .integer(flag ? 1 : 0) }
    }

    /// A row is good only until the next row.
    public struct Row {
        fileprivate let statement: OpaquePointer

        public func integer(_ column: Int32) -> Int { Int(sqlite3_column_int64(statement, column)) }

        public func optionalInteger(_ column: Int32) -> Int? {
            sqlite3_column_type(statement, column) == SQLITE_NULL ? nil : integer(column)
        }

        /// A blob that holds a file's name.
        public func systemString(_ column: Int32) -> String { String(system: buffer(column)) }

        public func bytes(_ column: Int32) -> Bytes { Bytes(buffer(column)) }

        /// SQLite's own memory, and so as short-lived as the row.
        public func buffer(_ column: Int32) -> UnsafeRawBufferPointer {
            let start = sqlite3_column_blob(statement, column)
            let count = start == nil ? 0 : sqlite3_column_bytes(statement, column)
            return UnsafeRawBufferPointer(start: start, count: Int(count))
        }
    }

    public struct Fault: Error {
        public enum Kind: Sendable { case damaged, busy, other }

        public let kind: Kind
        public let message: String

        public static func damaged(_ message: String) -> Fault { Fault(kind: .damaged, message: message) }
    }

    private var handle: OpaquePointer?
    private var statements: [String: OpaquePointer] = [:]
    /// These must outlive the handle.
    private let sealing: SealingVFS?
    private let visitor = Visitor()

    /// The file must be there.
    init(path: String, vfs: String, sealing: SealingVFS? = nil, patienceMilliseconds: Int32) throws {
        self.sealing = sealing
        let result = sqlite3_open_v2(path.system, &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, vfs)
        try check(result)
        try check(sqlite3_busy_timeout(handle, patienceMilliseconds))
    }

    /// This connection is for a file that holds no secret.
    public convenience init(plainPath: String, patienceMilliseconds: Int32) throws {
        try self.init(path: plainPath, vfs: "unix", patienceMilliseconds: patienceMilliseconds)
    }

    /// Opens a file with every page, and every page of its journal, encrypted.
    public convenience init(path: String, sealedBy sealing: SealingVFS, patienceMilliseconds: Int32) throws {
        try self.init(path: path, vfs: sealing.name, sealing: sealing, patienceMilliseconds: patienceMilliseconds)
        try check(visitor.install(in: handle))
    }

    deinit {
        for statement in statements.values { sqlite3_finalize(statement) }
        sqlite3_close(handle)
    }

    public var isInTransaction: Bool { sqlite3_get_autocommit(handle) == 0 }
    var isReadOnly: Bool { sqlite3_db_readonly(handle, "main") != 0 }
    /// How many rows the latest statement has changed.
    public var changeCount: Int { Int(sqlite3_changes(handle)) }

    public func run(_ query: String, _ values: [Value] = [], eachRow: (Row) throws -> Void = { _ in }) throws {
        let statement = try prepared(query)
        defer { sqlite3_reset(statement) }
        for (offset, value) in values.enumerated() { try bind(value, at: Int32(offset + 1), of: statement) }
        while case let result = sqlite3_step(statement), result != SQLITE_DONE {
            guard result == SQLITE_ROW else { throw fault() }
            try eachRow(Row(statement: statement))
        }
    }

    /// For a query that calls `visit`, on a sealed file.
    public func scan(_ query: String, _ values: [Value], eachVisit: (Visitor.Arguments) -> Void) throws {
        try withoutActuallyEscaping(eachVisit) { body in
            visitor.body = body
            defer { visitor.body = nil }
            try run(query, values)
        }
    }

    /// Keeps other writers out. The changes are undone if `body` throws.
    public func transaction<Result>(_ body: () throws -> Result) throws -> Result {
        try run("BEGIN IMMEDIATE")
        do {
            let result = try body()
            try run("COMMIT")
            return result
        } catch {
            // Fails harmlessly where SQLite has rolled back by itself.
            try? run("ROLLBACK")
            throw error
        }
    }

    /// Keeps writers out while `body` reads.
    public func reading<Result>(_ body: () throws -> Result) throws -> Result {
        guard !isInTransaction else { return try body() }
        try run("BEGIN")
        defer { try? run("ROLLBACK") }
        return try body()
    }

    private func prepared(_ query: String) throws -> OpaquePointer {
        if let known = statements[query] { return known }
        var statement: OpaquePointer?
        try check(sqlite3_prepare_v2(handle, query, -1, &statement, nil))
        guard let statement else { throw fault() }
        statements[query] = statement
        return statement
    }

    private func bind(_ value: Value, at index: Int32, of statement: OpaquePointer) throws {
        switch value {
        case .null: try check(sqlite3_bind_null(statement, index))
        case .integer(let number): try check(sqlite3_bind_int64(statement, index, Int64(number)))
        case .blob(let bytes): try check(mf_bind_copy(statement, index, bytes, Int32(clamping: bytes.count)))
        case .text(let bytes): try check(mf_bind_text_copy(statement, index, bytes, Int32(clamping: bytes.count)))
        }
    }

    private func check(_ result: Int32) throws {
        if result != SQLITE_OK { throw fault() }
    }

    private func fault() -> Fault {
        let message = String(cString: sqlite3_errmsg(handle))
        // SQLite reports a block that does not open in several ways, depending on what it was doing.
        if sealing?.sawDamage == true { return Fault(kind: .damaged, message: message) }
        switch sqlite3_errcode(handle) {
        case SQLITE_CORRUPT, SQLITE_NOTADB: return Fault(kind: .damaged, message: message)
        case SQLITE_BUSY: return Fault(kind: .busy, message: message)
        default: return Fault(kind: .other, message: message)
        }
    }
}
