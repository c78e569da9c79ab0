import Crypto
import Model
import Store
import Support

@testable import Envelope
@testable import Keys

@Suite struct SeizureTests {
    /// Tries to open a recorded letter with nothing but seized records. It consults no spent list and trusts no
    /// record's layout: any 32 bytes may be a private key, a seed, or a node at any depth of a tree.
    func attack(_ envelope: Bytes, recipient: Bytes, records: [Bytes]) throws -> String? {
        let input = BufferedSource(Blob(envelope).source())
        let header = try Header(reading: input)
        let stanza = header.stanzas[0]
        let enc = Bytes(stanza.prefix(header.suite.kem.encSize))
        let windows = records.flatMap { record in
            // Long records hold nothing but a slot and nodes, or else a public ciphertext.
            stride(from: record.count > 500 ? 4 : 0, to: record.count - 31, by: record.count > 500 ? 32 : 1).map {
                record[$0..<$0 + 32]
            }
        }
        let secrets = try windows.distinct.map { try Secret($0) }
        func contexts(_ enc: Bytes, _ info: HPKE.Info, _ kem: KEM) throws -> [HPKE] {
            let keys: [any KEMPrivateKey] =
                kem == .p256
                ? try secrets.compactMap(PrivateKey.init(scalar:)) : try secrets.map(HybridPrivateKey.init(seed:))
            return try keys.compactMap { try HPKE(from: enc, to: $0, info: info) }
        }
        let openers = try contexts(enc, header.suite.letterInfo(recipient: recipient), header.suite.kem)
        let (recipientInfo, masked) = try RecipientInfo.decode(
            try #require(try openers.compactMap { try $0.open(stanza.dropFirst(enc.count)) }.first))
        let ticket = try #require(recipientInfo.ticket)
        let ticketInfo = try Suite(ticket.kem).ticketInfo(holder: recipientInfo.sender, issuer: recipient)
        let roots = try contexts(ticket.enc, ticketInfo, ticket.kem).map { try $0.export("mayfly/1 tree".bytes) }
        for (node, depth) in roots.map({ ($0, 0) }) + secrets.flatMap({ node in (0...32).map { (node, $0) } }) {
            let fileKey = try Format.mask(
                masked, leaf: PuncturableTree.leaf(recipientInfo.slot, under: node, at: depth), stanzaEnc: enc)
            guard try Format.mac(fileKey: fileKey, over: header.bytes.dropLast(32)).matches(header.bytes.suffix(32))
            else { continue }
            return try ChunkReader(cipher: Format.payloadCipher(fileKey: fileKey, id: header.id), input: input).next()?
                .text
        }
        return nil
    }

    /// The format of the letter that brings the tickets, and that of the letters which use them.
    static let formats: [(Suite, Suite)] =
        !KEM.hybrid.isAvailable
        ? [(.classical, .classical)]
        : [(.postQuantum, .postQuantum)]
            + (isLongRun ? [(.postQuantum, .classical), (.classical, .postQuantum), (.classical, .classical)] : [])

    /// One at a time, since libcrypto's locked heap has room for only so many keys.
    @Test(.serialized, arguments: formats) func bothVaultsTogetherDoNotOpenALetterThatWasRead(
        offered: Suite, used: Suite
    ) throws {
        let (alice, bob) = (try Owner(), try Owner())
        try alice.receive(bob.seal("first", to: alice, suite: offered))
        let (recorded, unread) = (
            try alice.seal("Noon at the bridge.", to: bob, suite: used),
            try alice.seal("still unread", to: bob, suite: used)
        )
        func seized(_ envelope: Bytes) throws -> String? {
            try attack(envelope, recipient: bob.vault.identity.id, records: bob.seize() + alice.seize())
        }
        #expect(try seized(recorded)?.contains("Noon at the bridge.") == true)
        var earlier = try Owner.rows(bob.stateFile)
        let letter = try bob.receive(recorded)
        earlier += try Owner.rows(bob.stateFile)
        try bob.tickets.burn(letter)

        #expect(try seized(recorded) == nil)
        #expect(try seized(unread)?.contains("still unread") == true)
        let living = Set(try Owner.rows(bob.stateFile).map(\.value))
        let destroyed = earlier.map(\.value).filter { !living.contains($0) }
        #expect(destroyed.count >= 2)
        for path in files(under: bob.vault.locked.locations.state) {
            let file = try contents(path)[...]
            #expect(destroyed.allSatisfy { file.find(Bytes($0[12..<28])) == nil }, "in \(path)")
        }
    }
}
