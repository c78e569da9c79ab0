import CSQLite
import Support

@testable import Store

@Suite struct ScrubbingTests {
    /// Enough traffic that SQLite splits and merges pages, which leaves copies that `secure_delete` misses.
    @Test(arguments: 0..<(isLongRun ? 20 : 2))
    func noPieceOfADestroyedRecordStaysInAnyFile(seed: Int) throws {
        let scratch = try Scratch()
        let database = Database(path: "\(scratch.memory)/state.db", remedy: "")
        var random = Seeded(seed)
        // Each value repeats a mark and its own number, so that any piece of it can be told.
        let mark = "MARK".bytes
        var living: [(key: Bytes, number: UInt32)] = []
        try database.transaction {
            for number in 0..<UInt32(20_000) {
                if random.below(5) < 2, !living.isEmpty {
                    living.swapAt(random.below(living.count), living.count - 1)
                    let key = living.removeLast().key
                    try database.remove(from: key, through: key)
                } else {
                    living.append(((0..<4).flatMap { _ in random.next().bigEndianBytes }, number))
                    let unit = mark + number.bigEndianBytes + mark + Bytes(zeros: 20)
                    let value = Bytes(repeatElement(unit, count: [2, 4, 10, 22, 33][random.below(5)]).joined())
                    try database.set(value, for: living[living.count - 1].key)
                }
            }
        }
        let stored = try files(under: scratch.memory).flatMap(contents)[...]
        let marks = sequence(first: 0) { stored.find(mark, from: $0 + 1) }.dropFirst()
        let found = marks.filter { stored[($0 + 8)...].starts(with: mark) }.map { Bytes(stored[$0 + 4..<$0 + 8]) }
        let (numbers, alive) = (Set(found), Set(living.map(\.number.bigEndianBytes)))
        #expect(numbers.subtracting(alive).count == 0)
        #expect(alive.subtracting(numbers).count == 0)
    }

    /// Runs statements, and returns the first column of the last row.
    @discardableResult
    func execute(_ statements: [String], at path: String, vfs: String? = nil) throws -> Int32 {
        var connection: OpaquePointer?
        defer { sqlite3_close(connection) }
        try #require(sqlite3_open_v2(path, &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, vfs) == SQLITE_OK)
        var last: Int32 = -1
        for text in statements {
            var statement: OpaquePointer?
            defer { sqlite3_finalize(statement) }
            try #require(sqlite3_prepare_v2(connection, text, -1, &statement, nil) == SQLITE_OK)
            while sqlite3_step(statement) == SQLITE_ROW { last = sqlite3_column_int(statement, 0) }
        }
        return last
    }

    @Test func aTableWithRowIDsIsScrubbedToo() throws {
        let scratch = try Scratch()
        let path = "\(scratch.memory)/table.db"
        try execute(["CREATE TABLE t (v)", "INSERT INTO t VALUES ('first')"], at: path)
        // As SQLite leaves a copy: in the middle of the leaf, which is the second page.
        var file = try contents(path)
        file.replaceSubrange(6000..<6005, with: "STALE".utf8)
        try put(file, at: path)
        try execute(["INSERT INTO t VALUES ('second')"], at: path, vfs: ScrubbingVFS.name)
        #expect(files(under: scratch.memory, holding: "STALE") == [])
        #expect(try execute(["SELECT count(*) FROM t"], at: path) == 2)
    }

    @Test func autoVacuumIsTurnedOffBeforeTheFirstWrite() throws {
        let scratch = try Scratch()
        let path = "\(scratch.memory)/state.db"
        try Database(path: path, remedy: "").set([1], for: [1])
        #expect(try execute(["PRAGMA auto_vacuum = FULL", "VACUUM", "PRAGMA auto_vacuum"], at: path) == 1)
        let database = Database(path: path, remedy: "")
        try database.set([2], for: [2])
        #expect(try execute(["PRAGMA auto_vacuum"], at: path) == 0)
        #expect(try database.allRows().count == 2)
    }
}
