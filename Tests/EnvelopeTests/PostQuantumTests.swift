import Crypto
import Model
import Support

@testable import Envelope

@Suite struct PostQuantumTests {
    static func vectors() throws -> Parsed { try Parsed(file: "\(repository)/Tests/Data/envelope-2.json") }

    @Test(.enabled(if: Environment["MAYFLY_TEST_EXPECT_MLKEM"] != nil)) func theseTestsAreNotSkipped() {
        #expect(KEM.hybrid.isAvailable)
    }

    @Test(withMLKEM) func theKEM() throws {
        let vector = try Self.vectors().kem
        let key = try HybridPrivateKey(seed: Secret(vector.seed.hex))
        #expect(try key.publicKey().encoded == vector.hybrid_key.hex)
        #expect(try key.decapsulate(vector.enc.hex)?.exposed == vector.shared_secret.hex)
        #expect(try key.decapsulate(vector.enc.hex.dropLast()) == nil)
        let (enc, shared) = try #require(try HybridPublicKey(vector.hybrid_key.hex)).encapsulate()
        #expect(try key.decapsulate(enc)?.exposed == shared.exposed)
    }

    @Test func cards() throws {
        let all = try Self.vectors()
        let (valid, id) = (try #require(KeyCard(all.cards.valid.hex)), all.reader.id.hex)
        #expect(try valid.isSound(from: id))
        #expect(try !valid.isSound(from: all.sender.id.hex))
        #expect(try KeyCard(all.cards.signed_by_another_key.hex)?.isSound(from: id) == false)
        guard KEM.hybrid.isAvailable else { return }
        let body = valid.subkey + [0xFF, 0xFF] + valid.hybridKey.dropFirst(2)
        let signature = try key(all.reader.primary_secret).sign(id + body + "mayfly/2 card".utf8)
        #expect(try KeyCard(body + signature)?.isSound(from: id) == false)
    }

    @Test(arguments: try vectors().cases.items.compactMap(\.name.string))
    func envelope(name: String) throws {
        let all = try Self.vectors()
        let vector = try #require(all.cases.items.first { $0.name.string == name })
        let reader = try Party(key(all.reader.primary_secret), subkey: key(all.reader.subkey_secret))
        reader.hybridKey = try HybridPrivateKey(seed: Secret(all.reader.seed.hex))
        let peer = try Peer(all.sender.id.hex, in: reader.store)
        try peer.save(Peer.Issued(epoch: 0, half: .unused(key(all.reader.ticket_secret))), as: all.reader.ticket_id.hex)
        let hybridTicket = try HybridPrivateKey(seed: Secret(all.reader.hybrid_ticket_seed.hex))
        try peer.save(Peer.Issued(epoch: 0, half: .unused(hybridTicket)), as: all.reader.hybrid_ticket_id.hex)

        let (envelope, before) = (Base64.decode((vector.envelope.string ?? "").chunk), reader.store.records)
        let expected = envelope[6] == 2 && !KEM.hybrid.isAvailable ? "unsupported" : vector.outcome.string
        #expect(try reader.outcome(envelope) == expected)
        #expect(reader.store.records == before)
        guard expected == "ok" else { return }

        let opened = try reader.open(envelope)
        let letter = try #require(opened.letter)
        #expect(try SHA256.hash(Bytes(opened.mail.read())) == vector.mail_sha256.hex)
        #expect(letter.id == vector.id.hex)
        #expect(letter.isPostQuantum == (envelope[6] == 2))
        #expect(letter.terms.encoded.last.map(Int.init) == vector.flags.int)
        #expect(letter.recipientInfo.ticket.map { Int($0.slot) } == vector.slot.int)
        if name.contains("card") {
            #expect(try (letter.card?.isSound(from: letter.sender) == true) == !name.contains("bad"))
        }
        guard letter.usesTicket else { return }
        #expect(letter.recipientInfo.ticketID == vector.ticket_id.hex)
        #expect(try reader.tickets.leaf(for: letter.recipientInfo)?.exposed == vector.leaf.hex)
        try reader.tickets.burn(letter)
        #expect(try reader.outcome(envelope, pastSpentList: true) == "no-key")
    }

    @Test(withMLKEM) func eachFormatUsesTheBestTicketThatItCanAndAFormat1LetterDropsTheHybridOne() throws {
        let (alice, bob) = (try Party(), try Party())
        try alice.receive(bob.seal(to: alice))
        let first = try bob.receive(alice.seal(to: bob))
        #expect(first.usesTicket)
        #expect([alice, bob].map(\.store.version) == [.classical, .classical])

        let underP256 = try alice.receive(bob.seal(to: alice, suite: .postQuantum))
        #expect(underP256.usesTicket && !underP256.usesHybridTicket)
        #expect([alice, bob].map(\.store.version) == [.postQuantum, .postQuantum])
        let (hybrid, classical) = (try alice.seal(to: bob, suite: .postQuantum), try alice.seal(to: bob))
        #expect(try bob.receive(hybrid).usesHybridTicket)
        #expect(try bob.receive(classical).usesTicket)
        #expect(try !alice.receive(bob.seal(to: alice, suite: .postQuantum)).usesHybridTicket)
        #expect(try Header(reading: BufferedSource(Blob(hybrid).source())).stanzas.map(\.count) == [3754])
    }

    @Test(arguments: [[1378, 1378], [1377, 1378], [1379]])
    func onlyTheFirstCardRecordCounts(sizes: [Int]) throws {
        let party = try Party()
        let header = try Header(reading: BufferedSource(Blob(party.seal(to: party)).source()))
        var payload = [1, 0, 0, 0, 17] + Bytes(zeros: 17)
        for (index, size) in sizes.enumerated() {
            payload += [128] + UInt32(size).bigEndianBytes + Bytes(repeating: UInt8(index), count: size)
        }
        payload +=
            try [5, 0, 0, 0, 64] + party.key.sign(Format.signedBytes(digest: SHA256.hash(header.bytes + payload)))
        let signer = PayloadReader.Signer(
            recipientInfo: try RecipientInfo.decode(Secret(Bytes(zeros: 248))).recipientInfo, key: party.key.publicKey)
        var reader = try PayloadReader(Blob(payload).source(), header: header, signer: signer)
        #expect(try #require(try reader.read { _ in }).card?.bytes == (sizes[0] == 1378 ? Bytes(zeros: 1378) : nil))
    }

    /// OpenSSL 3.6 keeps ML-KEM keys in its locked heap.
    @Test(.enabled(if: KEM.hybrid.isAvailable)) func aVaultMayHoldMoreKeysThanTheLockedHeap() throws {
        let keys = try (0..<200).map { _ in try HybridPrivateKey() }
        for key in keys {
            let (enc, shared) = try key.publicKey().encapsulate()
            #expect(try key.decapsulate(enc)?.exposed == shared.exposed)
        }
        withExtendedLifetime(keys) {}
    }
}
