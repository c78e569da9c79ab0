import Octets
internal import Store

/// Every word that is a token, once in a table to tell new ones by, and once in sheets that are quick to look through.
struct Vocabulary {
    /// Without an allocation, since there is one for each word of each message.
    private struct Word: Hashable {
        private var padded: (UInt64, UInt64, UInt64, UInt64) = (0, 0, 0, 0)

        init(_ word: UnsafeBufferPointer<UInt8>) {
            withUnsafeMutableBytes(of: &padded) { $0.copyMemory(from: UnsafeRawBufferPointer(word)) }
        }

        static func == (left: Word, right: Word) -> Bool { left.padded == right.padded }

        func hash(into hasher: inout Hasher) {
            hasher.combine(padded.0)
            hasher.combine(padded.1)
            if padded.2 != 0 { hasher.combine(padded.2 ^ padded.3) }
        }
    }

    /// Stands before and after each word of a sheet.
    static let gap = ASCII.space
    private static let sheetSize = 60 << 10
    /// It bounds the memory of a build.
    private static let mostRemembered = 500_000

    /// Words that the table has. Only good while every transaction commits.
    private var remembered: Set<Word> = []

    /// - Parameter texts: as `Tokens` has cut them up.
    mutating func add(_ texts: [Bytes], to connection: Connection) throws {
        var fresh: [Bytes] = []
        for word in unremembered(in: texts) {
            try connection.run("INSERT OR IGNORE INTO known VALUES (?)", [.blob(word)])
            if connection.changeCount > 0 { fresh.append(word) }
        }
        guard !fresh.isEmpty else { return }
        var (number, sheet) = (1, [Self.gap])
        try connection.run("SELECT id, words FROM sheets ORDER BY id DESC LIMIT 1") {
            (number, sheet) = ($0.integer(0), $0.bytes(1))
        }
        func save() throws {
            try connection.run("REPLACE INTO sheets VALUES (?, ?)", [.integer(number), .blob(sheet)])
        }
        for word in fresh {
            if sheet.count >= Self.sheetSize {
                try save()
                (number, sheet) = (number + 1, [Self.gap])
            }
            sheet += word
            sheet.append(Self.gap)
        }
        try save()
    }

    /// The words in which `pattern` stands, gaps and all. Nil if there are more than `limit`.
    static func words(holding pattern: Bytes, limit: Int, in connection: Connection) throws -> [Bytes]? {
        var words: [Bytes] = []
        try connection.run("SELECT words FROM sheets") { row in
            let sheet = row.bytes(0)[...]
            var from = 0
            while words.count <= limit, let hit = sheet.find(pattern, from: from) {
                let start = (sheet[...hit].lastIndex(of: gap) ?? 0) + 1
                from = sheet.find(gap, from: start) ?? sheet.endIndex
                words.append(Bytes(sheet[start..<from]))
            }
        }
        return words.count <= limit ? words : nil
    }

    private mutating func unremembered(in texts: [Bytes]) -> [Bytes] {
        if remembered.count > Self.mostRemembered { remembered = [] }
        var words: [Bytes] = []
        for text in texts {
            text.withUnsafeBufferPointer { text in
                Tokens.eachWord(in: text) { range in
                    guard range.lowerBound == 0 || text[range.lowerBound - 1] != Tokens.gramMark else { return }
                    let word = UnsafeBufferPointer(rebasing: text[range])
                    if remembered.insert(Word(word)).inserted { words.append(Bytes(word)) }
                }
            }
        }
        return words
    }
}
