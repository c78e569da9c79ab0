import Octets
internal import Store

/// Every word that is a token, in a table to tell new ones by. `Shelves` has them again, for searching.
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

    /// It bounds the memory of a build.
    private static let mostRemembered = 500_000

    /// Words that the table has. Only good while every transaction commits.
    private var remembered: Set<Word> = []

    /// Returns the words that are new.
    /// - Parameter texts: as `Tokens` has cut them up.
    mutating func add(_ texts: [Bytes], to connection: Connection) throws -> [Bytes] {
        try unremembered(in: texts).filter { word in
            try connection.run("INSERT OR IGNORE INTO known VALUES (?)", [.blob(word)])
            return connection.changeCount > 0
        }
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
