import Crypto
import Keys
import Model
import Octets
import OpenPGP
import Platform
import Settings

/// An identity that is made and not yet stored.
public struct NewIdentity {
    private let contents: Backup

    /// With neither a name nor an address, the user ID is a random word.
    public init(name: String?, addresses: [String]) throws {
        let (name, addresses) = (try name.map(checkedName), try addresses.map(checkedAddress).distinct)
        let userIDs = addresses.map { address in name.map { "\($0) <\(address)>" } ?? address }
        let gnupg = try GnuPG()
        let fingerprint = try gnupg.makeKey(userID: try userIDs.first ?? name ?? "anonymous " + Bytes.random(8).hex)
        for userID in userIDs.dropFirst() { try gnupg.addUserID(userID, to: fingerprint) }
        if addresses.count > 1 { try gnupg.putFirst(address: addresses[0], in: fingerprint) }
        try gnupg.addSubkey(to: fingerprint)
        try self.init(gnupg, fingerprint, name: name, addresses: addresses)
    }

    /// Adopts the user's own GnuPG secret key. It gets a subkey that reads envelopes, if it has none.
    /// - Parameter passphrase: asked for if the key is protected.
    public init(adopting path: String, name: String?, addresses: [String], passphrase: () throws -> Secret) throws {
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
        let name = try name.map(checkedName)
        let known = KeyImport.addresses(in: key)
        let all = (known + (try addresses.map(checkedAddress))).distinct
        if !all.allSatisfy(known.contains) { try gnupg.publish(all, first: all.first, name: name ?? key.name, in: key) }
        try self.init(gnupg, key.fingerprint, name: name, addresses: all)
    }

    private init(_ gnupg: GnuPG, _ fingerprint: String, name: String?, addresses: [String]) throws {
        let (key, secrets) = try gnupg.ownKey(fingerprint)
        let identity = Identity(
            fingerprint: fingerprint, signingKey: secrets.primary, archiveKey: try PrivateKey(),
            subkeys: secrets.subkeys)
        contents = Backup(
            identity: identity, contacts: [Contact(key: key, name: name ?? key.name, addresses: addresses)])
    }

    /// Makes the vault, and leaves it unlocked.
    public func store(in account: Account, passphrase: Secret?) throws -> Session {
        try Session(
            account, try Vault.create(contents, from: .newIdentity, passphrase: passphrase, at: account.locations)
        ).leftUnlocked()
    }

    /// As binary, or as armor that GnuPG is left to read, so that the secret stays in locked memory.
    private static func secretKey(at path: String) throws -> Secret {
        let file = try (path == "-" ? File.standardInput : File(reading: path)).readSecret(limit: 1 << 20)
        guard file.count < 1 << 20 else {
            throw Failure(.badInput, "\(path) is past the limit of 1 MiB for a secret key", hint: "export only one key")
        }
        let hasByteOrderMark = file.count > 3 && file.reveal(0..<3) == [0xEF, 0xBB, 0xBF]
        return hasByteOrderMark ? try file.slice(3..<file.count) : file
    }
}

extension GnuPG {
    /// The public key, with its secrets: the subkeys newest first.
    func ownKey(_ fingerprint: String) throws -> (
        key: CheckedKey, secrets: (primary: PrivateKey, subkeys: [PrivateKey])
    ) {
        let secrets = try privateKeys(of: fingerprint)
        guard let key = try examine(fingerprint), let primary = secrets.first,
            primary.publicKey.point == key.primary.point,
            secrets.contains(where: { $0.publicKey.point == key.envelopeSubkey(at: Clock.now)?.point })
        else {
            throw Failure(
                .tryAgain, "GnuPG did not make a usable key", hint: "check the clock, and run 'mayfly doctor'")
        }
        return (key, (primary, secrets.dropFirst().reversed()))
    }
}

extension Session {
    func leftUnlocked() throws -> Session {
        if try vault.locked.hasPassphrase() { try vault.remember(seconds: settings.unlockSeconds) }
        return self
    }
}
