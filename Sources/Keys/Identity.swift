internal import Crypto
internal import Envelope
import KeyBlock
import Model
import Octets
internal import OpenPGP
import Platform

/// The user's private keys.
struct Identity: Sendable {
    /// The fingerprint of the OpenPGP key, under which the user is also a contact.
    let fingerprint: String
    let signingKey: PrivateKey
    /// The archive keys are newest first. New mail is sealed to the first, and the others open older mail.
    private(set) var archiveKeys: [PrivateKey]
    /// The subkeys are newest first.
    var subkeys: [PrivateKey]

    /// The seeds go by the points of the subkeys that have one. A seed lasts only as long as its subkey.
    private var seeds: [Bytes: HybridPrivateKey] = [:]

    private static let fingerprintLength = 40
    /// Starts a record with seeds. One without starts with a digit.
    private static let seedsMark: UInt8 = 2
    /// Starts a record with earlier archive keys, which come before any seeds.
    private static let archiveKeysMark: UInt8 = 3

    init(fingerprint: String, signingKey: PrivateKey, archiveKey: PrivateKey, subkeys: [PrivateKey]) {
        precondition(fingerprint.utf8.count == Self.fingerprintLength)
        self.fingerprint = fingerprint
        self.signingKey = signingKey
        archiveKeys = [archiveKey]
        self.subkeys = subkeys
    }

    init(decoding record: Secret) throws {
        var reader = SecretReader(record)
        var earlier: [PrivateKey] = []
        if reader.skip(Self.archiveKeysMark) {
            for _ in 0..<(try reader.number(UInt32.self)) {
                earlier.append(try PrivateKey(stored: try reader.secret(PrivateKey.storedSize)))
            }
        }
        if reader.skip(Self.seedsMark) {
            for _ in 0..<(try reader.number(UInt32.self)) {
                let point = try reader.bytes(PublicKey.size)
                seeds[point] = try HybridPrivateKey(seed: try reader.secret(HybridPrivateKey.seedSize))
            }
        }
        fingerprint = try reader.bytes(Self.fingerprintLength).text
        var keys: [PrivateKey] = []
        while !reader.isAtEnd { keys.append(try PrivateKey(stored: try reader.secret(PrivateKey.storedSize))) }
        guard keys.count >= 2 else { throw Failure.damagedRecord }
        (signingKey, archiveKeys, subkeys) = (keys[0], [keys[1]] + earlier, Array(keys[2...]))
    }

    func encoded() throws -> Secret {
        let (earlier, held) = (archiveKeys.dropFirst(), heldSeeds)
        var pieces: [any SecretPiece] = []
        if !earlier.isEmpty { pieces.append([Self.archiveKeysMark] + UInt32(earlier.count).bigEndianBytes) }
        pieces += try earlier.map { try $0.stored() }
        if !held.isEmpty { pieces.append([Self.seedsMark] + UInt32(held.count).bigEndianBytes) }
        for (point, seed) in held { pieces += [point, seed.stored()] }
        pieces.append(fingerprint.bytes)
        pieces += try ([signingKey, archiveKey] + subkeys).map { try $0.stored() }
        return try Secret(joining: pieces)
    }

    var suite: Suite { heldSeeds.isEmpty ? .classical : .postQuantum }

    /// The version that a vault or a backup of it must have.
    var version: Int { archiveKeys.count > 1 ? FormatVersion.replacedKeys : Int(suite.rawValue) }

    var archiveKey: PrivateKey { archiveKeys[0] }

    /// The longer history of the two comes first, since only a rotation adds a key.
    mutating func takeArchiveKeys(of other: Identity) {
        let histories =
            other.archiveKeys.count >= archiveKeys.count
            ? other.archiveKeys + archiveKeys : archiveKeys + other.archiveKeys
        archiveKeys = histories.distinct(by: \.publicKey)
    }

    mutating func replaceArchiveKey() throws { archiveKeys.insert(try PrivateKey(), at: 0) }

    var letterKeys: [any KEMPrivateKey] { subkeys + heldSeeds.map(\.seed) }

    func holdsSeed(of subkey: Bytes) -> Bool { heldSeeds.contains { $0.point == subkey } }

    /// Draw a seed only for a subkey that has just been made, so that no backup holds it without its seed. Nil without
    /// ML-KEM.
    mutating func drawSeed(for subkey: PrivateKey) throws -> KeyCard? {
        guard KEM.hybrid.isAvailable else { return nil }
        let seed = try HybridPrivateKey()
        seeds[subkey.publicKey.point] = seed
        return try KeyCard(for: subkey.publicKey, hybridKey: try seed.publicKey(), signedBy: signingKey)
    }

    private var heldSeeds: [(point: Bytes, seed: HybridPrivateKey)] {
        subkeys.map(\.publicKey.point).compactMap { point in seeds[point].map { (point, $0) } }
    }

    var id: Bytes { signingKey.publicKey.point }

    /// Returns the secret keys for GnuPG. Never with the archive key, which is no part of the OpenPGP key.
    func secretBlock(of key: CheckedKey) throws -> Secret {
        try SecretKeyBlock.make(from: try KeyBlock(key.block), keys: [signingKey] + subkeys)
    }
}
