import Maildir
import Store
import Support

@testable import Index

@Suite struct VocabularyTests {
    @Test(arguments: 0..<3) func theyHaveEveryWordThatHoldsAPiece(seed: Int) throws {
        let scratch = try Scratch()
        let index = try MailIndex(of: Maildir(scratch.memory), path: "\(scratch.memory)/db", key: try Secret.random())
        var random = Seeded(seed)
        // Few letters, so that a bucket needs several segments.
        let words = (0..<6000).map { _ in (0..<3 + random.below(14)).map { _ in UInt8(97 + random.below(3)) } }.distinct
        for batch in words.batches(of: 700) { try Vocabulary.add(batch, to: index.connection) }
        #expect(try index.numbers("SELECT id FROM segments WHERE id & 0xFFFF > 0").count > 20)
        for _ in 0..<30 {
            let word = words[random.below(words.count)]
            let piece = Bytes(word.dropFirst(random.below(word.count - 2)).prefix(3 + random.below(12)))
            let (starts, ends) = (random.below(3) == 0, random.below(3) == 0)
            let pattern = (starts ? [32] : []) + piece + (ends ? [32] : [])
            let expected = words.filter { ([32] + $0 + [32])[...].find(pattern) != nil }
            func found(limit: Int) throws -> [String]? {
                try Vocabulary.words(
                    holding: piece, startsWord: starts, endsWord: ends, limit: limit, in: index.connection)?
                    .map(\.text).sorted()
            }
            #expect(try found(limit: expected.count) == expected.map(\.text).sorted())
            #expect(try found(limit: expected.count - 1) == nil)
        }
    }
}
