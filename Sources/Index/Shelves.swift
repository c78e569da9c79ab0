import Octets
internal import Store

/// The vocabulary, laid out so that a search looks through a small part of it for the words that hold its own.
///
/// Each trigram belongs to a shelf, and a word stands on the shelves of all its trigrams. A shelf is a row of sheets.
enum Shelves {
    /// Stands before and after each word of a sheet.
    static let gap = ASCII.space
    private static let shelfBits = 8
    /// A longer word would stand on too many shelves. Those have one of their own, where every search looks.
    private static let longestSpread = 12
    private static let longShelf = 1 << shelfBits
    /// With SQLite's own bytes, it fits a page.
    private static let sheetSize = 4000
    /// It bounds the memory that the copies take.
    private static let batchSize = 50_000

    /// The most that adding them takes.
    static func size(of words: [Bytes]) -> Int { words.reduce(0) { $0 + shelves(of: $1).count * ($1.count + 1) } }

    static func add(_ words: [Bytes], to connection: Connection) throws {
        for batch in words.batches(of: batchSize) {
            var byShelf = [[Bytes]](repeating: [], count: longShelf + 1)
            for word in batch {
                for shelf in shelves(of: word) { byShelf[shelf].append(word) }
            }
            for (shelf, words) in byShelf.enumerated() where !words.isEmpty {
                try add(words, toShelf: shelf, in: connection)
            }
        }
    }

    static func remove(_ words: [Bytes], from connection: Connection) throws {
        let gone = Set(words.map { $0[...] })
        for shelf in Set(words.flatMap(shelves)) {
            var changed: [(id: Int, sheet: Bytes)] = []
            try connection.run("SELECT id, words FROM sheets WHERE id BETWEEN ? AND ?", bounds(of: shelf)) { row in
                let all = row.bytes(1).split(separator: gap)
                guard all.contains(where: gone.contains) else { return }
                changed.append((row.integer(0), [gap] + all.filter { !gone.contains($0) }.flatMap { $0 + [gap] }))
            }
            for (id, sheet) in changed {
                try connection.run("REPLACE INTO sheets VALUES (?, ?)", [.integer(id), .blob(sheet)])
            }
        }
    }

    /// The words in which `piece` stands. Nil if there are more than `limit`.
    static func words(holding piece: Bytes, startsWord: Bool, endsWord: Bool, limit: Int, in connection: Connection)
        throws -> [Bytes]?
    {
        let pattern = (startsWord ? [gap] : []) + piece + (endsWord ? [gap] : [])
        // Beginnings and endings are shared by the most words.
        let middle = shelf(ofGramAt: (piece.count - Tokens.gramSize) / 2, in: piece)
        var words: [Bytes] = []
        for shelf in [middle, longShelf] {
            try connection.run("SELECT words FROM sheets WHERE id BETWEEN ? AND ?", bounds(of: shelf)) { row in
                let sheet = row.bytes(0)[...]
                var from = 0
                while words.count <= limit, let hit = sheet.find(pattern, from: from) {
                    let start = (sheet[...hit].lastIndex(of: gap) ?? 0) + 1
                    from = sheet.find(gap, from: start) ?? sheet.endIndex
                    words.append(Bytes(sheet[start..<from]))
                }
            }
        }
        return words.count <= limit ? words : nil
    }

    private static func add(_ words: [Bytes], toShelf shelf: Int, in connection: Connection) throws {
        var (id, sheet) = (firstID(of: shelf), [gap])
        let last = "SELECT id, words FROM sheets WHERE id BETWEEN ? AND ? ORDER BY id DESC LIMIT 1"
        try connection.run(last, bounds(of: shelf)) { (id, sheet) = ($0.integer(0), $0.bytes(1)) }
        func save() throws { try connection.run("REPLACE INTO sheets VALUES (?, ?)", [.integer(id), .blob(sheet)]) }
        for word in words {
            if sheet.count + word.count >= sheetSize {
                try save()
                (id, sheet) = (id + 1, [gap])
            }
            sheet += word
            sheet.append(gap)
        }
        try save()
    }

    private static func shelves(of word: Bytes) -> Set<Int> {
        guard word.count <= longestSpread else { return [longShelf] }
        return Set(word.indices.dropLast(Tokens.gramSize - 1).map { shelf(ofGramAt: $0, in: word) })
    }

    /// By Knuth's multiplicative hash.
    private static func shelf(ofGramAt start: Int, in word: Bytes) -> Int {
        let gram = word[start..<start + Tokens.gramSize].reduce(UInt32(0)) { $0 << 8 | UInt32($1) }
        return Int((gram &* 2_654_435_761) >> (UInt32.bitWidth - shelfBits))
    }

    private static func firstID(of shelf: Int) -> Int { shelf << 32 }

    private static func bounds(of shelf: Int) -> [Connection.Value] {
        [.integer(firstID(of: shelf)), .integer(firstID(of: shelf + 1) - 1)]
    }
}
