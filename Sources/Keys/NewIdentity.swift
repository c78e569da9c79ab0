internal import Crypto
import Model
import Octets
internal import OpenPGP
import Platform

/// An identity that is made and not yet stored.
public struct NewIdentity {
    private let contents: Backup

    /// With neither a name nor an address, the user ID is a random word.
    public init(name: String?, addresses: [String]) throws {
        let userIDs = addresses.map { address in name.map { "\($0) <\(address)>" } ?? address }
        let gnupg = try GnuPG()
        let fingerprint = try gnupg.makeKey(userID: try userIDs.first ?? name ?? "anonymous " + Bytes.random(8).hex)
        for userID in userIDs.dropFirst() { try gnupg.addUserID(userID, to: fingerprint) }
        if addresses.count > 1 { try gnupg.putFirst(address: addresses[0], in: fingerprint) }
        try gnupg.addSubkey(to: fingerprint)
        try self.init(gnupg, fingerprint, name: name, addresses: addresses, adopted: [])
    }

    /// Adopts the user's own GnuPG secret key. It gets a subkey that reads envelopes, if it has none.
    /// - Parameters:
    ///   - addressesIn: gives the well-formed addresses in a key.
    ///   - passphrase: asked for if the key is protected.
    public init(
        adopting path: String, name: String?, addresses: [String], addressesIn: (CheckedKey) -> [String],
        passphrase: () throws -> Secret
    ) throws {
        let gnupg = try GnuPG()
        try gnupg.add(secret: try Self.secretKey(at: path))
        let found = try gnupg.secretFingerprints()
        guard found.count == 1, let key = try gnupg.examine(found[0]) else {
            throw Failure(
                .badInput, "\(path) holds \(found.count.counting("secret key")), and one is needed",
                hint: "use 'gpg --export-secret-keys FINGERPRINT | mayfly init --from-key -'")
        }
        guard key.primary.point != nil else {
            throw Failure(
                .badInput, "the key is not on NIST P-256, which envelopes need; nothing was changed",
                hint:
                    "run 'mayfly init' without --from-key: the OpenPGP bridge will read mail to this key from your GnuPG keyring"
            )
        }
        guard !key.isWithdrawn(at: Clock.now) else {
            throw Failure(
                .badInput, "the key is revoked or has expired",
                hint: "extend it with GnuPG, or run 'mayfly init' without --from-key")
        }
        if (try? gnupg.privateKeys(of: key.fingerprint))?.first?.publicKey.point != key.primary.point {
            guard try gnupg.unprotect(key.fingerprint, passphrase: try passphrase()) else {
                throw Failure(
                    .locked, "wrong passphrase for the GnuPG key, or its primary secret is not in the file",
                    hint: "try again")
            }
        }
        let points = try gnupg.privateKeys(of: key.fingerprint).map(\.publicKey.point)
        if !points.contains(key.envelopeSubkey(at: Clock.now)?.point ?? []) { try gnupg.addSubkey(to: key.fingerprint) }
        let known = addressesIn(key)
        let all = (known + addresses).distinct
        let missing = all.filter { !known.contains($0) }
        if !missing.isEmpty { try gnupg.publish(missing, first: all.first, name: name ?? key.name, in: key) }
        try self.init(gnupg, key.fingerprint, name: name, addresses: all, adopted: points)
    }

    /// - Parameter adopted: the points of the keys that mayfly did not make.
    private init(_ gnupg: GnuPG, _ fingerprint: String, name: String?, addresses: [String], adopted: [Bytes]) throws {
        let (key, secrets) = try gnupg.ownKey(fingerprint)
        var identity = Identity(
            fingerprint: fingerprint, signingKey: secrets.primary, archiveKey: try PrivateKey(),
            subkeys: secrets.subkeys)
        var own = Contact(key: key, name: name ?? key.name, addresses: addresses)
        let made = secrets.subkeys.filter { !adopted.contains($0.publicKey.point) }
        own.cards = try made.compactMap { try identity.drawSeed(for: $0) }
        contents = Backup(identity: identity, contacts: [own])
    }

    public func makeVault(at locations: Locations, passphrase: Secret?) throws -> Vault {
        try Vault.create(contents, from: .newIdentity, passphrase: passphrase, at: locations)
    }

    /// Reads the key as binary, or as armor that GnuPG is left to read, so that the secret stays in locked memory.
    private static func secretKey(at path: String) throws -> Secret {
        let file = try (path == "-" ? File.standardInput : File(reading: path)).readSecret(limit: 1 << 20)
        guard file.count < 1 << 20 else {
            throw Failure(.badInput, "\(path) is past the limit of 1 MiB for a secret key", hint: "export only one key")
        }
        return try file.withoutByteOrderMark()
    }
}
