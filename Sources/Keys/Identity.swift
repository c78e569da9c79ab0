import Crypto
import Envelope
import Octets
import Platform

/// The user's private keys.
public struct Identity: Sendable {
    /// Of the OpenPGP key, under which the user is also a contact.
    public let fingerprint: String
    public let signingKey: PrivateKey
    public let archiveKey: PrivateKey
    /// Newest first.
    public var subkeys: [PrivateKey]

    private static let fingerprintLength = 40

    public init(fingerprint: String, signingKey: PrivateKey, archiveKey: PrivateKey, subkeys: [PrivateKey]) {
        precondition(fingerprint.utf8.count == Self.fingerprintLength)
        (self.fingerprint, self.signingKey, self.archiveKey, self.subkeys) = (
            fingerprint, signingKey, archiveKey, subkeys
        )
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

    public var id: Bytes { signingKey.publicKey.point }
}
