import Maildir
import Store
import Support

@testable import Index

@Suite struct PostingsTests {
    @Test(arguments: 0..<3) func theyFollowTextsThatComeAndGo(seed: Int) throws {
        let scratch = try Scratch()
        let index = try MailIndex(of: Maildir(scratch.memory), path: "\(scratch.memory)/db", key: try Secret.random())
        var random = Seeded(seed)
        let words = (0..<40).map { "word\(UnicodeScalar(UInt8(97 + $0 % 26)))\($0 < 26 ? "" : "x")".bytes }
        var texts: [Int: [Bytes]] = [:]
        var known: Set<Bytes> = []
        let asTexts = { (ids: [Int]) in
            ids.map { (id: $0, tokens: Tokens.of(texts[$0, default: []].flatMap { $0 + [32] })) }
        }
        for _ in 0..<30 {
            // In three blocks, and with zeros among the bytes of their places.
            let ids = (0..<6).map { _ in random.below(40) << 10 }.distinct
            let (going, coming) = (ids.filter { texts[$0] != nil }, ids.filter { texts[$0] == nil })
            known.subtract(try index.postings.remove(asTexts(going)))
            for id in going { texts[id] = nil }
            for id in coming { texts[id] = (0..<4).map { _ in words[random.below(words.count)] } }
            for word in try index.postings.add(asTexts(coming)) { #expect(known.insert(word).inserted) }

            #expect(known == Set(texts.values.joined()))
            let pair = (0..<2).map { _ in words[random.below(words.count)] }
            #expect(
                try index.postings.rows(withAny: pair) == Set(texts.filter { pair.contains(where: $1.contains) }.keys))
            #expect(try index.postings.rows(withAll: pair) == Set(texts.filter { pair.allSatisfy($1.contains) }.keys))
        }
    }
}
