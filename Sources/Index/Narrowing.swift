import Maildir
import Model
import Octets
internal import Store

/// Finding the indexed rows that may match a term. Each answer has all that do, and may have more. Nil stands for all.
extension MailIndex {
    /// The rows that may hold a text.
    public struct Holders {
        public let possible: Set<Int>
        /// The rows that do hold it, as their tokens show.
        public let proven: Set<Int>
    }

    /// Past this many words that hold a piece, reading every text is as quick as looking up each.
    private static let mostWords = 4096
    private static let mostNames = 20_000
    /// More of a long word's trigrams, or of a phrase's words, rule out hardly anything more.
    private static let mostGrams = 8
    private static let mostPieces = 8
    /// So few rows are read sooner than another word is looked up.
    private static let fewEnough = 64

    /// - Parameter needle: folded.
    public func holders(of needle: Bytes) throws -> Holders? {
        var pieces: [Range<Int>] = []
        needle.withUnsafeBufferPointer { Tokens.eachWord(in: $0) { pieces.append($0) } }
        return try reading {
            var holders: Holders?
            for piece in pieces.sorted(by: { $0.count > $1.count }).prefix(Self.mostPieces) {
                guard holders?.possible.count ?? .max > Self.fewEnough else { break }
                let startsWord = piece.lowerBound > 0
                let endsWord = piece.upperBound < needle.count
                guard let found = try rows(withPiece: Bytes(needle[piece]), startsWord, endsWord) else { continue }
                let possible = found.byWord.union(found.byGrams)
                let isWholeNeedle = !startsWord && !endsWord
                let proven = isWholeNeedle ? found.byWord.subtracting(try numbers("SELECT id FROM unproven")) : []
                holders = Holders(possible: holders?.possible.intersection(possible) ?? possible, proven: proven)
            }
            return holders
        }
    }

    public func candidates(dated range: Range<Seconds>) throws -> Set<Int> {
        let bounds: [Connection.Value] = [.integer(range.lowerBound), .integer(range.upperBound)]
        return Set(try guarded { try numbers("SELECT id FROM files WHERE date >= ? AND date < ?", bounds) })
    }

    public func candidates(in folder: FolderName) throws -> Set<Int> {
        let ids = parts.filter { $0.value.folder.name(in: maildir) == folder }.keys
        return Set(
            try guarded { try ids.flatMap { try numbers("SELECT id FROM files WHERE part = ?", [.integer($0)]) } })
    }

    /// Returns the rows with these hashes of a Message-ID, and those that have none. With very many, nearly every page
    /// would be read anyway.
    public func candidates(named names: [Int]) throws -> Set<Int>? {
        guard names.count <= Self.mostNames else { return nil }
        let query = "SELECT id FROM files WHERE own IS ?"
        return Set(try guarded { try (names.map { .integer($0) } + [.null]).flatMap { try numbers(query, [$0]) } })
    }

    public func unread() throws -> Set<Int> { Set(try guarded { try numbers("SELECT id FROM files WHERE unread") }) }

    public func flagged() throws -> Set<Int> { Set(try guarded { try numbers("SELECT id FROM files WHERE flagged") }) }

    private func rows(withPiece piece: Bytes, _ startsWord: Bool, _ endsWord: Bool) throws -> (
        byWord: Set<Int>, byGrams: Set<Int>
    )? {
        let isOrdinary = Tokens.isOrdinary(piece)
        if isOrdinary, startsWord, endsWord { return (try postings.rows(withAny: [piece]), []) }
        let words =
            isOrdinary
            ? try Vocabulary.words(
                holding: piece, startsWord: startsWord, endsWord: endsWord, limit: Self.mostWords, in: connection) : []
        guard let words else { return nil }
        let starts = piece.indices.dropLast(Tokens.gramSize - 1)
        let step = (starts.count + Self.mostGrams - 1) / Self.mostGrams
        let grams = stride(from: 0, to: starts.count, by: step).map {
            [Tokens.gramMark] + piece[$0..<$0 + Tokens.gramSize]
        }
        return (try postings.rows(withAny: words), try postings.rows(withAll: grams))
    }
}
