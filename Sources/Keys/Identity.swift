internal import Crypto
internal import Envelope
import KeyBlock
import Model
import Octets
internal import OpenPGP
import Platform

/// The user's private keys.
struct Identity: Sendable {
    /// Of the OpenPGP key, under which the user is also a contact.
    let fingerprint: String
    let signingKey: PrivateKey
    let archiveKey: PrivateKey
    /// Newest first.
    var subkeys: [PrivateKey]

    private static let fingerprintLength = 40

    init(fingerprint: String, signingKey: PrivateKey, archiveKey: PrivateKey, subkeys: [PrivateKey]) {
        precondition(fingerprint.utf8.count == Self.fingerprintLength)
        self.fingerprint = fingerprint
        self.signingKey = signingKey
        self.archiveKey = archiveKey
        self.subkeys = subkeys
    }

    init(decoding record: Secret) throws {
        var reader = SecretReader(record)
        fingerprint = try reader.bytes(Self.fingerprintLength).text
        var keys: [PrivateKey] = []
        while !reader.isAtEnd { keys.append(try PrivateKey(stored: try reader.secret(PrivateKey.storedSize))) }
        guard keys.count >= 2 else { throw Failure.damagedRecord }
        (signingKey, archiveKey, subkeys) = (keys[0], keys[1], Array(keys[2...]))
    }

    func encoded() throws -> Secret {
        try Secret(joining: [fingerprint.bytes] + (try ([signingKey, archiveKey] + subkeys).map { try $0.stored() }))
    }

    var id: Bytes { signingKey.publicKey.point }

    /// For GnuPG. Never with the archive key, which is no part of the OpenPGP key.
    func secretBlock(of key: CheckedKey) throws -> Secret {
        try SecretKeyBlock.make(from: try KeyBlock(key.block), keys: [signingKey] + subkeys)
    }
}
