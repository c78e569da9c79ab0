import Octets
internal import Store

/// For each token, the rows whose text has it. The FTS5 of SQLite 3.40 cannot serve: it keeps the words of a deleted
/// row.
///
/// Rows are grouped in blocks by their ids, so that a change touches the lists of one block however large the index is.
/// A list is the rows' places in their block, of two bytes each.
struct Postings {
    /// A token is made without an allocation, since there is one for each word of each message.
    private struct Token: Hashable {
        private var padded: (UInt64, UInt64, UInt64, UInt64) = (0, 0, 0, 0)
        private let count: Int

        init(_ token: UnsafeBufferPointer<UInt8>) {
            count = token.count
            withUnsafeMutableBytes(of: &padded) { $0.copyMemory(from: UnsafeRawBufferPointer(token)) }
        }

        var bytes: Bytes { withUnsafeBytes(of: padded) { Bytes($0.prefix(count)) } }

        static func == (left: Token, right: Token) -> Bool { left.padded == right.padded }

        func hash(into hasher: inout Hasher) {
            hasher.combine(padded.0)
            if count > 8 { hasher.combine(padded.1 ^ padded.2 ^ padded.3) }
        }
    }

    private struct List {
        let block: Int
        let token: Bytes
        var places = Bytes()

        var key: [Connection.Value] { [.integer(block), .blob(token)] }
        var isOfWord: Bool { token.first != Tokens.gramMark }
    }

    /// A row's id, and its text as `Tokens` has cut it up.
    typealias Text = (id: Int, tokens: Bytes)

    private static let blockBits = 14

    let connection: Connection

    /// Returns the words that no other text has.
    func add(_ texts: [Text]) throws -> [Bytes] {
        var newWords: [Bytes] = []
        for list in Self.lists(of: texts) {
            try connection.run(
                "UPDATE postings SET places = CAST(places || ?3 AS BLOB) WHERE block = ?1 AND token = ?2",
                list.key + [.blob(list.places)])
            guard connection.changeCount == 0 else { continue }
            try connection.run("INSERT INTO postings VALUES (?, ?, ?)", list.key + [.blob(list.places)])
            if list.isOfWord, try countBlocks(having: list.token, adding: 1) == 1 { newWords.append(list.token) }
        }
        return newWords
    }

    /// Returns the words that no text has any more.
    func remove(_ texts: [Text]) throws -> [Bytes] {
        var lostWords: [Bytes] = []
        for list in Self.lists(of: texts) {
            let gone = Set(Self.numbers(in: list.places))
            let rest = try places(of: list.token, in: list.block).filter { !gone.contains($0) }
            guard rest.isEmpty else {
                let places = rest.flatMap { UInt16($0).bigEndianBytes }
                try connection.run(
                    "UPDATE postings SET places = ?3 WHERE block = ?1 AND token = ?2", list.key + [.blob(places)])
                continue
            }
            try connection.run("DELETE FROM postings WHERE block = ? AND token = ?", list.key)
            guard list.isOfWord, try countBlocks(having: list.token, adding: -1) <= 0 else { continue }
            try connection.run("DELETE FROM words WHERE word = ?", [.blob(list.token)])
            lostWords.append(list.token)
        }
        return lostWords
    }

    func rows(withAny tokens: [Bytes]) throws -> Set<Int> {
        let sorted = tokens.sorted { $0.lexicographicallyPrecedes($1) }
        var rows: Set<Int> = []
        for block in try blocks() {
            for token in sorted {
                rows.formUnion(try places(of: token, in: block).lazy.map { block << Self.blockBits | $0 })
            }
        }
        return rows
    }

    func rows(withAll tokens: [Bytes]) throws -> Set<Int> {
        var rows: Set<Int> = []
        for block in try blocks() {
            var shared: Set<Int>?
            for token in tokens where shared?.isEmpty != true {
                let places = try places(of: token, in: block)
                shared = shared?.intersection(places) ?? Set(places)
            }
            rows.formUnion((shared ?? []).lazy.map { block << Self.blockBits | $0 })
        }
        return rows
    }

    private func blocks() throws -> [Int] {
        var blocks: [Int] = []
        while true {
            let count = blocks.count
            try connection.run(
                "SELECT block FROM postings WHERE block > ? ORDER BY block LIMIT 1", [.integer(blocks.last ?? -1)]
            ) { blocks.append($0.integer(0)) }
            if blocks.count == count { return blocks }
        }
    }

    private func places(of token: Bytes, in block: Int) throws -> [Int] {
        var places: [Int] = []
        try connection.run(
            "SELECT places FROM postings WHERE block = ? AND token = ?", [.integer(block), .blob(token)]
        ) {
            places = Self.numbers(in: $0.bytes(0))
        }
        return places
    }

    /// Returns in how many blocks the word is now.
    private func countBlocks(having word: Bytes, adding change: Int) throws -> Int {
        var count = change
        try connection.run("SELECT blocks FROM words WHERE word = ?", [.blob(word)]) { count += $0.integer(0) }
        try connection.run("REPLACE INTO words VALUES (?, ?)", [.blob(word), .integer(count)])
        return count
    }

    private static func numbers(in places: Bytes) -> [Int] {
        stride(from: 1, to: places.count, by: 2).map { Int(places[$0 - 1]) << 8 | Int(places[$0]) }
    }

    /// The lists come in the order of the table, so that each of its pages is read once.
    private static func lists(of texts: [Text]) -> [List] {
        let blocks = Dictionary(grouping: texts) { $0.id >> blockBits }
        return blocks.sorted { $0.key < $1.key }.flatMap { block, texts in
            var numbers: [Token: Int] = [:]
            var lists: [List] = []
            var latestRows: [Int] = []
            for text in texts {
                let place = UInt16(text.id & (1 << blockBits - 1)).bigEndianBytes
                Tokens.each(in: text.tokens) { bytes in
                    let token = Token(bytes)
                    let number = numbers[token] ?? lists.count
                    if number == lists.count {
                        numbers[token] = number
                        lists.append(List(block: block, token: token.bytes))
                        latestRows.append(-1)
                    }
                    guard latestRows[number] != text.id else { return }
                    latestRows[number] = text.id
                    lists[number].places += place
                }
            }
            return lists.sorted { $0.token.lexicographicallyPrecedes($1.token) }
        }
    }
}
