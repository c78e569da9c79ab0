import Crypto
import KeyBlock
import Model
import Support
import WorkerProtocol

@testable import OpenPGP

@Suite struct AnswerTests {
    static let sound = KeyListing.Validity(isBound: true, isRevoked: false)
    static let stranger = String(repeating: "A", count: 40)

    let key: Bytes
    /// Of the primary key and its subkey.
    let fingerprints: [String]

    init() throws {
        key = try contents("\(repository)/Tests/Data/subkeys/plain.pgp")
        fingerprints = try KeyBlock(key).packets.filter(\.isPublicKey).map { try $0.fingerprint() }
    }

    func listing(_ fingerprints: [String], created: Seconds = 1, name: String = "Quinn", address: String = "q@x.org")
        -> KeyListing
    {
        let parts = fingerprints.map {
            KeyListing.Part(fingerprint: $0, created: created, expires: nil, validity: Self.sound, canEncrypt: true)
        }
        let userID = KeyListing.UserID(name: name.bytes, address: address.bytes, validity: Self.sound)
        return KeyListing(parts: parts, userIDs: [userID])
    }

    @Test func aSoundListingGivesTheKey() throws {
        let checked = try CheckedKey(listing(fingerprints)) { _ in key }
        #expect(checked.block == key)
        #expect(checked.envelopeSubkey(at: 2)?.fingerprint == fingerprints[1])
    }

    @Test(arguments: ["", "0123456789ABCDEF", stranger.lowercased(), stranger + "A", stranger.dropLast() + "\n"])
    func aGoodSignatureNamesAWholeFingerprint(signer: String) {
        let answer = Signatures([PGPContent.Signature(signer: signer, verdict: .good)]).wireBytes
        #expect(throws: MalformedWire.self) { try Signatures(wireBytes: answer[...]) }
    }

    @Test(arguments: [-1, 1 << 34, Seconds.max])
    func aTimeThatNoKeyCanHaveIsRefused(time: Seconds) {
        let answer = listing(fingerprints, created: time).wireBytes
        #expect(throws: MalformedWire.self) { try KeyListing(wireBytes: answer[...]) }
    }

    @Test func theExportMustBeOfTheListedKey() {
        #expect(throws: MalformedWire.self) { try CheckedKey(listing([Self.stranger])) { _ in key } }
    }

    @Test(arguments: [5, 6, 7, 8] as Bytes)
    func theExportHoldsNoSecretAndNoSecondKey(tag: UInt8) {
        let export = key + Packet(tag: tag, body: [4]).encoded
        #expect(throws: MalformedWire.self) { try CheckedKey(listing(fingerprints)) { _ in export } }
    }

    @Test func aSubkeyCountsOnceAndOnlyWithItsPacket() throws {
        let checked = try CheckedKey(listing(fingerprints + fingerprints + [Self.stranger])) { _ in key }
        #expect(checked.subkeys.map(\.fingerprint) == [fingerprints[1]])
    }

    @Test func aSubkeyThatOnlyThisGnuPGCanReadIsNotStored() throws {
        let export = try contents("\(repository)/Tests/Data/subkeys/version-5.pgp")
        let checked = try CheckedKey(listing(fingerprints)) { _ in export }
        #expect(try KeyBlock(checked.block).packets == KeyBlock(key).packets)
    }

    @Test func namesAndAddressesAreFitToShow() throws {
        let hostile = listing(fingerprints, name: "\u{1B}[2J" + String(repeating: "x", count: 500), address: "\u{1B}@x")
        let checked = try CheckedKey(hostile) { _ in key }
        #expect(!checked.name.contains("\u{1B}"))
        #expect(checked.name.count == 120)
        #expect(checked.addresses == [])
    }

    @Test func whateverSurvivesMutationIsStillSound() throws {
        var random = Seeded(12)
        let signatures = Signatures([PGPContent.Signature(signer: Self.stranger, verdict: .good)]).wireBytes
        let listed = listing(fingerprints).wireBytes
        var survivors = 0
        for round in 0..<(isLongRun ? 50_000 : 500) {
            _ = try? GnuPGReply(wireBytes: mutated(GnuPGReply.refused(Refusal(.other)).wireBytes, &random)[...])
            let verdicts = try? Signatures(wireBytes: mutated(signatures, &random)[...])
            for signature in verdicts?.all ?? [] where signature.verdict == .good {
                #expect(Bytes(hex: signature.signer)?.count == 20)
            }
            let answer = round.isMultiple(of: 2) ? mutated(listed, &random) : listed
            let export = round.isMultiple(of: 2) ? key : mutated(key, &random)
            guard let checked = try? CheckedKey(KeyListing(wireBytes: answer[...]), export: { _ in export }) else {
                continue
            }
            survivors += 1
            try expectSound(checked)
        }
        #expect(survivors > 50)
    }

    func expectSound(_ checked: CheckedKey) throws {
        let block = try KeyBlock(checked.block)
        #expect(checked.fingerprint == fingerprints[0])
        #expect(checked.name == checked.name.safeLine)
        for part in checked.parts {
            let packet = try #require(try block.packet(ofKey: part.fingerprint))
            #expect(part.point == packet.signingPoint ?? packet.encryptionPoint)
            #expect((0...1 << 33).contains(part.created))
        }
    }

    func mutated(_ bytes: Bytes, _ random: inout Seeded) -> Bytes {
        var bytes = bytes
        let index = random.below(bytes.count)
        switch random.below(5) {
        case 0: bytes.removeSubrange(index...)
        case 1: bytes.insert(contentsOf: random.bytes(1 + random.below(4)), at: index)
        case 2: bytes[index] = 0xFF
        default: bytes[index] ^= 1 << random.below(8)
        }
        return bytes
    }
}
