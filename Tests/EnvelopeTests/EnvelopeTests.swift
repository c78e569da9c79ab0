import Crypto
import Model
import Support

@testable import Envelope

@Suite struct EnvelopeTests {
    @Test func everyLengthComesBackPadded() throws {
        let (alice, bob) = (try Party(), try Party())
        var random = Seeded(3)
        for length in Array(0...40) + Array(65_428...65_438) + [65_535, 65_536, 65_537, 131_072, (1 << 20) + 1] {
            let mail = random.bytes(length)
            let envelope = try alice.seal(mail, to: bob)
            #expect(try Bytes(bob.open(envelope).mail.read()) == mail)
            let chunks = envelope.count - (10 + 329 + 32)
            let payload = chunks - 16 * ((chunks + 65_551) / 65_552)
            #expect(payload == Format.paddedLength(payload))
        }
    }

    @Test func noChangedOrMissingByteGoesUnnoticed() throws {
        let (alice, bob) = (try Party(), try Party())
        let envelope = try alice.seal(to: bob)
        for index in envelope.indices {
            var altered = envelope
            altered[index] ^= 1
            #expect(try bob.outcome(altered) != "ok")
            #expect(try bob.outcome(Bytes(envelope[..<index])) == "damaged")
        }
    }

    @Test func aRecipientNamedTwiceGetsOneStanza() throws {
        let (alice, bob, carol) = (try Party(), try Party(), try Party())
        let envelope = try alice.seal(to: bob, carol, bob)
        #expect(envelope[8...9] == [0, 2])
        #expect(try [bob, carol, alice].map { try $0.outcome(envelope) } == ["ok", "ok", "no-key"])
    }

    @Test func textThatStartsWithTheNameIsNoEnvelope() {
        #expect(!EnvelopeStart.isEnvelope("mayfly is nice".chunk))
        #expect(!EnvelopeStart.isEnvelope("mayfly\n\n".chunk))
        #expect(EnvelopeStart.isEnvelope("mayfly\u{2}\u{1}".chunk))
    }

    @Test func puncturingDestroysOneLeafAndNoOther() throws {
        let (store, root) = (MemoryStore(), try Secret.random())
        let tree = PuncturableTree(store: store, group: [], name: [])
        try tree.buildTrees(root: root)
        var random = Seeded(4)
        // Neighbours too, which fork only at the bottom.
        let slots =
            ((0..<60).map { _ in UInt32.random(in: 0 ... .max, using: &random) }.flatMap { [$0, $0 ^ 1, $0 ^ 256] } + [
                0, .max,
            ]).shuffled(using: &random)
        for (index, slot) in slots.enumerated() {
            #expect(try tree.puncture(slot)?.exposed == PuncturableTree.leaf(slot, under: root).exposed)
            #expect(try tree.puncture(slot) == nil)
            #expect(try tree.leaf(slots[random.below(index + 1)]) == nil)
        }
        #expect(store.records.values.joined().count < slots.count * 1100)
    }
}
