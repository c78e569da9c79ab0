import Crypto
import KeyBlock
import Model
import Store
import Support

@testable import Envelope
@testable import Keys

/// Someone with a real vault and real ticket state on a disk.
struct Owner {
    let scratch: Scratch
    let vault: Vault

    init() throws {
        scratch = try Scratch()
        var identity = Identity(
            fingerprint: try Bytes.random(20).hex, signingKey: try PrivateKey(), archiveKey: try PrivateKey(),
            subkeys: [try PrivateKey()])
        _ = try identity.drawSeed(for: identity.subkeys[0])
        vault = try Vault.create(
            Backup(identity: identity, contacts: []), from: .newIdentity, passphrase: nil,
            at: Locations(home: scratch.disk))
    }

    var tickets: Tickets { Tickets(store: vault.state, ownID: vault.identity.id) }
    var stateFile: String { vault.locked.locations.stateFile(vault: vault.locked.id) }

    func seal(_ text: String, to other: Owner, suite: Suite = .classical) throws -> Bytes {
        let (output, them) = (Buffer(), other.vault.identity)
        let key: any KEMPublicKey =
            suite == .classical
            ? them.subkeys[0].publicKey : try #require(them.letterKeys.last as? HybridPrivateKey).publicKey()
        let addressees = try tickets.use(for: [(them.id, key)], burns: true)
        let writer = try EnvelopeWriter(
            letterFrom: vault.identity.signingKey, to: addressees, terms: Terms(sent: 1, burns: true), keyBlock: nil,
            output: output)
        try writer.write(text)
        try writer.finish()
        return output.bytes
    }

    @discardableResult
    func receive(_ envelope: Bytes) throws -> Letter {
        let reader = try EnvelopeReader(
            letterKeys: vault.identity.letterKeys, archiveKeys: vault.identity.archiveKeys, tickets: tickets)
        let letter = try #require(try reader.open(Blob(envelope).source(), keeping: 0).letter)
        try tickets.consider(letter)
        return letter
    }

    /// The sealed records of a file.
    static func rows(_ path: String) throws -> [(key: Bytes, value: Bytes)] {
        try Database(vaultPath: path).rows(from: [], through: Bytes(repeating: 0xFF, count: 64)).filter {
            $0.key.count == 32
        }
    }

    /// Every record of the vault and of the state, in the clear.
    func seize() throws -> [Bytes] {
        let records = vault.records
        return try (Self.rows(vault.locked.locations.vaultFile) + Self.rows(stateFile)).map {
            try records.open($0.value, row: $0.key).exposed
        }
    }
}

func makeContact(_ number: Int) -> Contact {
    let part = CheckedKey.Part(
        fingerprint: (Bytes(zeros: 12) + number.bigEndianBytes).hex.uppercased(), created: 1, expires: 5,
        isRevoked: false,
        canEncrypt: true, point: number.bigEndianBytes, readsEnvelopes: true)
    let key = CheckedKey(
        block: "the key block".bytes, primary: part, subkeys: [part], name: "Keyname", addresses: ["key@example.org"])
    return Contact(key: key, name: "Person \(number)", addresses: ["person\(number)@example.org"])
}
