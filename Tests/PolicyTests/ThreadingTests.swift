import Model
import Policy
import Support

@Suite struct ThreadingTests {
    func message(_ name: Int, parent: Int? = nil, origin: Int? = nil) -> ThreadLinks {
        ThreadLinks(name: name, alias: nil, parent: parent, origin: origin ?? parent ?? name)
    }

    func threads(_ all: [ThreadLinks]) throws -> [Int] {
        var threading = Threading(among: all)
        return try all.map { try threading.thread(of: $0).number }
    }

    @Test func answersJoinThroughParentsAndThroughAncestorsThatAreGone() throws {
        let chain = [message(3, parent: 2), message(2, parent: 1), message(1), message(4)]
        #expect(try threads(chain) == [1, 1, 1, 4])
        let orphans = [message(6, parent: 5), message(8, parent: 7, origin: 5), message(9, parent: 8, origin: 7)]
        #expect(try threads(orphans) == [5, 5, 5])
    }

    @Test func aLongChainCostsNoStack() throws {
        #expect(Set(try threads((1...20_000).reversed().map { message($0, parent: $0 - 1) })) == [0])
    }

    @Test func theOrderOfAskingNeverMattersEvenWithCirclesAndTwins() throws {
        var random = Seeded(2)
        for _ in 0..<300 {
            let all = (0..<8).map { _ in message(random.below(8), parent: random.below(4) == 0 ? nil : random.below(10))
            }
            let order = all.indices.shuffled(using: &random)
            let expected = try threads(all)
            #expect(try threads(order.map { all[$0] }) == order.map { expected[$0] })
        }
    }
}
