import Store
import Support

@Suite struct SealingTests {
    static let block = 4096 + 28

    let scratch: Scratch
    let key: Secret
    var path: String { "\(scratch.memory)/sealed.db" }

    init() throws {
        scratch = try Scratch()
        key = try Secret.random()
        try put("", at: path)
        let connection = try open()
        try connection.run("CREATE TABLE notes (text)")
        for _ in 0..<8 {
            try connection.run("INSERT INTO notes VALUES (?)", [.text(Bytes(repeating: 65, count: 3000))])
        }
    }

    func open(key other: Secret? = nil) throws -> Connection {
        try Connection(path: path, sealedBy: try SealingVFS(key: other ?? key), patienceMilliseconds: 0)
    }

    func fault(_ connection: @autoclosure () throws -> Connection) -> Connection.Fault.Kind? {
        #expect(throws: Connection.Fault.self) { try connection().run("SELECT max(text) FROM notes") }?.kind
    }

    @Test func neitherTheFileNorItsJournalShowsAnythingAndARollbackWorks() throws {
        let connection = try open()
        try connection.run("PRAGMA cache_size = 1")
        try connection.run("BEGIN")
        try connection.run("UPDATE notes SET text = 'B' || text")
        #expect(try contents(path + "-journal").count > 8 * Self.block)
        for mark in ["AAAAAAAA", "SQLite", "notes", "\0\0\0\0\0\0\0\0"] {
            #expect(files(under: scratch.memory, holding: mark) == [])
        }
        try connection.run("ROLLBACK")
        try connection.run("SELECT sum(length(text)) FROM notes") { #expect($0.integer(0) == 24_000) }
    }

    @Test func everyWriteHasAFreshNonce() throws {
        let nonces = { try contents(path).batches(of: Self.block).map { $0.prefix(12) } }
        let before = try nonces()
        try open().run("UPDATE notes SET text = replace(text, 'A', 'B')")
        // That of the tree's root is not written again.
        #expect(Set(try before + nonces()).count == 2 * before.count - 1)
    }

    @Test func aPageOpensOnlyInItsPlaceAndUnderItsKey() throws {
        #expect(fault(try open(key: try Secret.random())) == .damaged)
        var blocks = try contents(path).batches(of: Self.block)
        blocks.swapAt(3, 4)
        try put(Bytes(blocks.joined()), at: path)
        #expect(fault(try open()) == .damaged)
    }

    @Test func noTemporaryFileCanBeMade() throws {
        let connection = try open()
        try connection.run("PRAGMA temp_store = FILE")
        try connection.run("PRAGMA temp.cache_size = 1")
        #expect(throws: Connection.Fault.self) {
            try connection.run("CREATE TEMP TABLE copy AS SELECT a.text FROM notes a, notes b")
        }
    }
}
