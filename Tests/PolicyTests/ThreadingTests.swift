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

    /// Each is its name, a colon and its references, and then perhaps a Subject's letter, in capitals for a "Re:".
    /// They are given oldest first, a day apart.
    func drawn(_ messages: String..., sentInThreads: [Int] = []) -> [String] {
        let names = messages.reversed().map { Int($0.prefix(1))! }
        let links = messages.reversed().map { text in
            let ancestors = text.dropFirst(2).compactMap(\.wholeNumberValue)
            var links = message(Int(text.prefix(1))!, parent: ancestors.last, origin: ancestors.first)
            links.between = Array(ancestors.dropFirst().dropLast())
            if let letter = text.last, letter.isLetter {
                links.topic = ThreadLinks.Topic(
                    hash: 2 * Int(letter.lowercased().bytes[0]), isReply: letter.isUppercase)
            }
            return links
        }
        let forest = ThreadForest(links, dates: links.indices.map { -86400 * $0 }) { sentInThreads.contains(names[$0]) }
        return forest.nodes.indices.map { "\(forest.drawing(of: $0))\(names[forest.nodes[$0].place])" }
    }

    @Test func answersHangInOrderOfDateAndTheLiveliestTreeComesFirst() {
        #expect(drawn("1:", "2:1", "9:", "3:1", "4:12") == ["1", "├─>2", "│ └─>4", "└─>3", "9"])
    }

    @Test func missingMessagesAreBridged() {
        #expect(drawn("1:", "2:1", "5:1234") == ["1", "└─>2", "  └─>5"])
        #expect(drawn("2:1", "3:1") == ["2", "└─>3"])
        // Only the third knows that 7 answered 1.
        #expect(drawn("1:", "2:7", "3:17") == ["1", "├─>2", "└─>3"])
    }

    @Test func onlyAReplyWithNoReferencesJoinsByItsSubject() {
        #expect(drawn("1:a", "2:a", "3:A", "4:B", "5:9A") == ["5", "4", "2", "└─>3", "1"])
    }

    @Test func guestsShowOnlyBesideOthers() {
        #expect(drawn("1:", "2:1", "4:", "3:12", "5:", sentInThreads: [1, 3, 5]) == ["4", "1", "└─>2", "  └─>3"])
    }

    @Test func everyMessageIsDrawnOnceWhateverItClaims() {
        var random = Seeded(3)
        for _ in 0..<500 {
            let all = (0..<9).map { _ in
                var links = message(
                    random.below(9), parent: random.below(4) == 0 ? nil : random.below(14), origin: random.below(14))
                links.between = (0..<random.below(3)).map { _ in random.below(14) }
                links.topic = ThreadLinks.Topic(bits: 2 + random.below(4))
                return links
            }
            let forest = ThreadForest(all, dates: all.map { _ in random.below(5) })
            #expect(forest.nodes.map(\.place).sorted() == Array(all.indices))
        }
        let chain = (1...50_000).map { message($0, parent: $0 + 1) }
        #expect(ThreadForest(chain, dates: chain.map { _ in 0 }).nodes.last?.depth == 49_999)
    }

    @Test(arguments: [
        ("Roof", "Re: Roof"), ("RE: re:AW: Roof", "Re: Roof"), ("Re[2]: SV : Roof", "Re: Roof"),
        ("回复：Roof", "Re: Roof"),
        ("[roofers] Re: [roofers] Roof", "Re: [roofers] Roof"), ("Re: [a] [b] Roof", "Re: [a] [b] Roof"),
        ("Report: roof", "Re: Report: roof"), ("R2: roof", "Re: R2: roof"), ("Fwd: Re: Roof", "Re: Fwd: Re: Roof"),
        ("", "Re:"),
    ])
    func aReplyHasOneRe(subject: String, reply: String) { #expect(Subjects.reply(to: subject) == reply) }
}
