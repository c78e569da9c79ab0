import Crypto
import Model
import Support

@testable import Envelope

@Suite struct VectorTests {
    @Test(arguments: try vectors().cases.items.compactMap(\.name.string))
    func envelope(name: String) throws {
        let all = try vectors()
        let vector = try #require(all.cases.items.first { $0.name.string == name })
        let reader = try Party(
            key(all.reader.primary_secret), subkey: key(all.reader.subkey_secret),
            archiveKey: key(all.reader.archive_secret))
        let ticket = Peer.Issued(epoch: 0, half: .unused(try key(all.reader.ticket_secret)))
        try Peer(all.sender.id.hex, in: reader.store).save(ticket, as: all.reader.ticket_id.hex)
        let (envelope, before) = (Base64.decode((vector.envelope.string ?? "").chunk), reader.store.records)

        // That case is older than format 2, in which its header is too short.
        let expected = name == "version 2" && KEM.hybrid.isAvailable ? "damaged" : vector.outcome.string
        #expect(try reader.outcome(envelope) == expected)
        #expect(reader.store.records == before)
        guard vector.outcome.string == "ok" else { return }
        let opened = try reader.open(envelope)
        #expect(try SHA256.hash(Bytes(opened.mail.read())) == vector.mail_sha256.hex)
        #expect(opened.mail.count == vector.mail_bytes.int)
        guard vector.sender.string != nil else { return #expect(opened.letter == nil) }
        let letter = try #require(opened.letter)
        #expect(letter.id == vector.id.hex)
        #expect(letter.sender == vector.sender.hex)
        #expect(letter.terms.sent == vector.sent.int)
        #expect(letter.terms.expires ?? 0 == vector.expires.int)
        #expect(letter.terms.encoded.last.map(Int.init) == vector.flags.int)
        #expect(letter.recipientInfo.ticket.map { Int($0.slot) } == vector.slot.int)
        guard letter.usesTicket else { return }
        #expect(try reader.tickets.leaf(for: letter.recipientInfo)?.exposed == vector.leaf.hex)
        try reader.tickets.burn(letter)
        #expect(try reader.outcome(envelope) == "spent")
        #expect(try reader.outcome(envelope, pastSpentList: true) == "no-key")
    }

    @Test func everyCaseHasANameAndEveryOutcomeACase() throws {
        let cases = try vectors().cases.items
        #expect(Set(cases.compactMap(\.name.string)).count == cases.count)
        #expect(Set(cases.map(\.outcome.string)).isSuperset(of: ["ok", "damaged", "unsupported", "no-key"]))
    }

    @Test func padme() throws {
        let table = try vectors().padme
        try #require(!table.keys.isEmpty)
        #expect(table.keys.map { Format.paddedLength(Int($0) ?? -1) } == table.keys.map { table[$0].int })
    }
}
