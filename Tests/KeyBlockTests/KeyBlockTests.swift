import Crypto
import Model
import OpenPGP
import Support

@testable import KeyBlock

@Suite struct KeyBlockTests {
    func key(_ tag: UInt8 = 6, version: UInt8 = 4) -> Bytes {
        Packet(tag: tag, body: [version, 0, 0, 0, 1, 1]).encoded
    }

    @Test(arguments: [0, 191, 192, 8383, 8384, 70_000])
    func framingComesBack(length: Int) throws {
        let packet = Packet(tag: 13, body: Bytes(zeros: length)[...])
        #expect(try Packet.all(in: packet.encoded) == [packet])
    }

    @Test func eachKeyIsJudgedByItself() {
        let results = KeyBlock.split(key() + key(version: 6) + key(5) + key() + key(8) + key() + key().dropLast())
        let reasons = results.map { result in if case .failure(let failure) = result { failure.what } else { "ok" } }
        #expect(
            zip(reasons, ["ok", "version 6", "secret key", "compressed", "ok", "cut short"]).filter { $0.contains($1) }
                .count == 6)
    }

    @Test(
        arguments: [
            [5, 0, 0, 0, 1, 1], [6, 0, 0, 0, 1, 1], [4, 0, 0, 0, 1, 25], [4, 0, 0, 0, 1, 18, 1, 9], [4], [],
        ] as [Bytes])
    func anUnknownSubkeyGoesWithItsSignaturesAndNothingElse(body: Bytes) throws {
        let unknown = Packet(tag: 14, body: body[...]).encoded
        let binding = Packet(tag: 2, body: [4, 0x18]).encoded
        let revocation = Packet(tag: 2, body: [4, 0x20]).encoded
        let userID = Packet(tag: 13, body: [65]).encoded
        let known = key(14) + binding
        let pieces = [key(), unknown, binding, userID, unknown, binding, known, unknown, binding, revocation]
        let block = try #require(KeyBlock.split(pieces.flatMap { $0 }).first).get()
        #expect(block.bytes == [key(), revocation, userID, known].flatMap { $0 })
    }

    @Test func aSignatureOfALaterVersionIsLeftOut() throws {
        let certification = Packet(tag: 2, body: [6, 0x10]).encoded
        #expect(try KeyBlock.split(key() + certification).first?.get().bytes == key())
    }

    @Test func aNotationCountsOnlyInTheHashedArea() {
        let notation = [0x80, 0, 0, 0, 0, 23, 0, 5] + Packet.notationName.bytes + "x,1,2".bytes
        let area = [0, UInt8(notation.count + 2), UInt8(notation.count + 1), 20] + notation
        let signature = { (areas: Bytes) in Packet(tag: 2, body: [4, 0x18, 19, 8] + areas[...]) }
        #expect(signature(area + [0, 0]).envelopeFormats == ["x", "1", "2"])
        #expect(signature([0, 0] + area).envelopeFormats == [])
    }

    @Test func aScalarWithLeadingZerosComesBack() throws {
        let secret = try #require(try PrivateKey(scalar: Secret([0, 0] + Bytes(repeating: 7, count: 30))))
        let body = [4, 0, 0, 0, 1, 19, 8, 0x2A, 0x86, 0x48, 0xCE, 0x3D, 3, 1, 7, 2, 3] + secret.publicKey.point
        let block = try SecretKeyBlock.make(from: KeyBlock(Packet(tag: 6, body: body[...]).encoded), keys: [secret])
        #expect(block.count == 2 + body.count + 5 + 30)
        #expect(try SecretKeyBlock.keys(in: block).map(\.publicKey) == [secret.publicKey])
    }

    @Test func theNewestValidSubkeyDecides() {
        func part(_ created: Int, expires: Int? = nil, isRevoked: Bool = false, reads: Bool = true) -> CheckedKey.Part {
            CheckedKey.Part(
                fingerprint: "\(created)", created: created, expires: expires, isRevoked: isRevoked,
                canEncrypt: created > 0, point: [4], readsEnvelopes: reads)
        }
        let chosen = { (subkeys: [CheckedKey.Part]) in
            CheckedKey(block: [], primary: part(0), subkeys: subkeys, name: "", addresses: []).envelopeSubkey(at: 100)?
                .created
        }
        #expect(chosen([part(2), part(1), part(3, isRevoked: true), part(4, expires: 99), part(101)]) == 2)
        #expect(chosen([part(1), part(2, reads: false)]) == nil)
    }
}
