internal import Crypto
import Model
import Octets
internal import OpenPGP
import Platform

/// Changes to the user's own key. Open the vault again to use the result.
public struct OwnKey {
    private let vault: Vault

    public init(_ vault: Vault) { self.vault = vault }

    public func holdsSecret(of subkey: CheckedKey.Part) -> Bool {
        vault.identity.subkeys.contains { $0.publicKey.point == subkey.point }
    }

    /// Makes a new subkey and a new archive key. The secrets of earlier ones stay, so old mail still opens.
    /// - Parameter retiring: given the key as it is under the vault's lock, returns the subkeys to revoke.
    public func rotate(retiring: (CheckedKey) throws -> [CheckedKey.Part]) throws {
        try change { gnupg, identity, own in
            let key = own.key
            let retired = try retiring(key)
            try gnupg.addSubkey(to: key.fingerprint)
            for subkey in retired { try gnupg.retire(subkey, of: key) }
            let held = try gnupg.ownKey(key.fingerprint).secrets.subkeys
            let known = Set(identity.subkeys.map(\.publicKey))
            for made in held where !known.contains(made.publicKey) {
                own.cards += try identity.drawSeed(for: made).map { [$0] } ?? []
            }
            identity.subkeys = (held + identity.subkeys).distinct(by: \.publicKey)
            try identity.replaceArchiveKey()
        }
    }

    public func retire(_ subkey: CheckedKey.Part) throws {
        try change { gnupg, _, own in try gnupg.retire(subkey, of: own.key) }
    }

    public func destroySecret(of subkey: CheckedKey.Part) throws {
        try vault.updateIdentity { identity, own in
            identity.subkeys.removeAll { $0.publicKey.point == subkey.point }
            own.cards.removeAll { $0.subkey == subkey.point }
        }
    }

    public func revoke() throws {
        try change { gnupg, _, own in try gnupg.revoke(subkey: nil, of: own.key.fingerprint, isSuperseded: false) }
    }

    /// Gives the key a user ID for each of these addresses.
    /// - Parameter first: the address that contacts are to write to.
    public func publish(_ addresses: [String], first: String?, name: String) throws {
        try change { gnupg, _, own in try gnupg.publish(addresses, first: first, name: name, in: own.key) }
    }

    /// Changes the key under the vault's lock throughout, so that two changes at once cannot undo each other.
    private func change(_ change: (GnuPG, inout Identity, inout Contact) throws -> Void) throws {
        try vault.updateIdentity { identity, own in
            guard own.key.primary.created <= Clock.now else {
                throw Failure(
                    .tryAgain, "your key is dated in the future, \(Clock.minute(own.key.primary.created))",
                    hint: "check the clock; if it is right, wait until then")
            }
            let gnupg = try GnuPG()
            try gnupg.add(secret: try identity.secretBlock(of: own.key))
            try change(gnupg, &identity, &own)
            guard let changed = try gnupg.examine(own.fingerprint), changed != own.key else {
                throw Failure(.tryAgain, "GnuPG did not change the key", hint: "check the clock, and try again")
            }
            own.key = changed
        }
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

    func publish(_ addresses: [String], first: String?, name: String, in key: CheckedKey) throws {
        for address in addresses {
            // A key with no name goes by an address, which has no place beside another.
            try addUserID(name.contains("@") ? address : "\(name) <\(address)>", to: key.fingerprint)
        }
        if let first { try putFirst(address: first, in: key.fingerprint) }
    }

    /// To some programs, "superseded" means nothing for a subkey that is dated after the revocation.
    fileprivate func retire(_ subkey: CheckedKey.Part, of key: CheckedKey) throws {
        try revoke(subkey: subkey.fingerprint, of: key.fingerprint, isSuperseded: subkey.created <= Clock.now)
    }
}
