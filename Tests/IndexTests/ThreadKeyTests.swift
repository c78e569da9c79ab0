import Model
import Support
import Testing

@testable import Index

@Suite struct ThreadKeyTests {
    @Test func anyLinksComeBackAsTheyWereStored() throws {
        var random = Seeded(1)
        func number() -> Int { [0, -1, .min, .max, Int(truncatingIfNeeded: random.next())][random.below(5)] }
        func optional() -> Int? { random.below(2) == 0 ? nil : number() }
        for _ in 0..<500 {
            var links = ThreadLinks(name: optional(), alias: optional(), parent: optional(), origin: number())
            links.topic = ThreadLinks.Topic(bits: number())
            links.between = (0..<random.below(4)).map { _ in number() }
            let date = number()
            let stored = ThreadKey(date: date, links: links).encoded
            let decoded = try #require(stored.withUnsafeBytes(ThreadKey.init(decoding:)))
            #expect(decoded.links == links)
            #expect(decoded.date == date)
        }
    }

    @Test func whatIsCutShortIsNoPlacing() {
        let whole = ThreadKey(date: 1, links: ThreadLinks(name: 2, alias: 3, parent: 4, origin: 5)).encoded
        for count in whole.indices {
            #expect(whole.prefix(count).withUnsafeBytes(ThreadKey.init(decoding:)) == nil)
        }
    }
}
