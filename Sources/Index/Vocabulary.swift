import Octets
internal import Store

/// The vocabulary, laid out so that a search looks through a small part of it for the words that hold its own.
///
/// Each trigram belongs to a bucket, and a word stands on the buckets of all its trigrams. A bucket is a row of
/// segments.
enum Vocabulary {
    /// Stands before and after each word of a segment.
    static let gap = ASCII.space
    private static let bucketBits = 8
    /// A longer word would stand on too many buckets. Those have one of their own, where every search looks.
    private static let longestSpread = 12
    private static let longBucket = 1 << bucketBits
    /// With SQLite's own bytes, it fits a page.
    private static let segmentSize = 4000
    /// It bounds the memory that the copies take.
    private static let batchSize = 50_000

    /// The most that adding them takes.
    static func size(of words: [Bytes]) -> Int { words.reduce(0) { $0 + buckets(of: $1).count * ($1.count + 1) } }

    static func add(_ words: [Bytes], to connection: Connection) throws {
        for batch in words.batches(of: batchSize) {
            var byBucket = [[Bytes]](repeating: [], count: longBucket + 1)
            for word in batch {
                for bucket in buckets(of: word) { byBucket[bucket].append(word) }
            }
            for (bucket, words) in byBucket.enumerated() where !words.isEmpty {
                try add(words, toBucket: bucket, in: connection)
            }
        }
    }

    static func remove(_ words: [Bytes], from connection: Connection) throws {
        let gone = Set(words.map { $0[...] })
        for bucket in Set(words.flatMap(buckets)) {
            var changed: [(id: Int, segment: Bytes)] = []
            try connection.run("SELECT id, words FROM segments WHERE id BETWEEN ? AND ?", bounds(of: bucket)) { row in
                let all = row.bytes(1).split(separator: gap)
                guard all.contains(where: gone.contains) else { return }
                changed.append((row.integer(0), [gap] + all.filter { !gone.contains($0) }.flatMap { $0 + [gap] }))
            }
            for (id, segment) in changed {
                try connection.run("REPLACE INTO segments VALUES (?, ?)", [.integer(id), .blob(segment)])
            }
        }
    }

    /// The words in which `piece` stands. Nil if there are more than `limit`.
    static func words(holding piece: Bytes, startsWord: Bool, endsWord: Bool, limit: Int, in connection: Connection)
        throws -> [Bytes]?
    {
        let pattern = (startsWord ? [gap] : []) + piece + (endsWord ? [gap] : [])
        // Beginnings and endings are shared by the most words.
        let middle = bucket(ofGramAt: (piece.count - Tokens.gramSize) / 2, in: piece)
        var words: [Bytes] = []
        for bucket in [middle, longBucket] {
            try connection.run("SELECT words FROM segments WHERE id BETWEEN ? AND ?", bounds(of: bucket)) { row in
                let segment = row.bytes(0)[...]
                var from = 0
                while words.count <= limit, let hit = segment.find(pattern, from: from) {
                    let start = (segment[...hit].lastIndex(of: gap) ?? 0) + 1
                    from = segment.find(gap, from: start) ?? segment.endIndex
                    words.append(Bytes(segment[start..<from]))
                }
            }
        }
        return words.count <= limit ? words : nil
    }

    private static func add(_ words: [Bytes], toBucket bucket: Int, in connection: Connection) throws {
        var (id, segment) = (firstID(of: bucket), [gap])
        let last = "SELECT id, words FROM segments WHERE id BETWEEN ? AND ? ORDER BY id DESC LIMIT 1"
        try connection.run(last, bounds(of: bucket)) { (id, segment) = ($0.integer(0), $0.bytes(1)) }
        func save() throws {
            try connection.run("REPLACE INTO segments VALUES (?, ?)", [.integer(id), .blob(segment)])
        }
        for word in words {
            if segment.count + word.count >= segmentSize {
                try save()
                (id, segment) = (id + 1, [gap])
            }
            segment += word
            segment.append(gap)
        }
        try save()
    }

    private static func buckets(of word: Bytes) -> Set<Int> {
        guard word.count <= longestSpread else { return [longBucket] }
        return Set(word.indices.dropLast(Tokens.gramSize - 1).map { bucket(ofGramAt: $0, in: word) })
    }

    /// The bucket is chosen by Knuth's multiplicative hash.
    private static func bucket(ofGramAt start: Int, in word: Bytes) -> Int {
        let gram = word[start..<start + Tokens.gramSize].reduce(UInt32(0)) { $0 << 8 | UInt32($1) }
        return Int((gram &* 2_654_435_761) >> (UInt32.bitWidth - bucketBits))
    }

    private static func firstID(of bucket: Int) -> Int { bucket << 32 }

    private static func bounds(of bucket: Int) -> [Connection.Value] {
        [.integer(firstID(of: bucket)), .integer(firstID(of: bucket + 1) - 1)]
    }
}
