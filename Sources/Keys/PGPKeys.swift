import KeyBlock
import Keys
import Model
import Octets
import OpenPGP
import Platform
import View

/// The throw-away GnuPG homes for a session's OpenPGP mail. Each is made when first needed, and they are used by one
/// thread at a time.
final class SessionKeyring {
    private final class Home {
        var gnupg: GnuPG?
        var added: Set<Bytes> = []
        var hasSecrets = false
    }

    private let lock = Lock()
    private let vault: Vault
    private let identity: Identity
    private let reading = Home()
    /// Apart from the other, so that no key that incoming mail made us load has a say in who can read ours.
    private let sending = Home()
    private var merged: [Bytes: CheckedKey] = [:]

    init(vault: Vault, identity: Identity) {
        self.vault = vault
        self.identity = identity
    }

    func use<Result>(with contacts: [Contact] = [], secrets: Bool = false, _ body: (GnuPG) throws -> Result) throws
        -> Result
    {
        try use(reading, adding: contacts.map(\.key.block), secrets: secrets, body)
    }

    /// With the user's secrets, and of each recipient only the subkey in the plan.
    func useForSending(to keys: [Recipient.Key], _ body: (GnuPG) throws -> Void) throws {
        let blocks = try keys.map { key in
            let isPrimary = key.subkey.fingerprint == key.contact.fingerprint
            return try KeyBlock(key.contact.key.block).keeping(subkey: isPrimary ? nil : key.subkey.fingerprint).bytes
        }
        try use(sending, adding: blocks, secrets: true, body)
    }

    /// Many letters carry the same key, and merging one takes several runs of GnuPG.
    func remembering(_ inputs: Bytes, _ merge: () throws -> CheckedKey) throws -> CheckedKey {
        try lock.holding {
            let key = try merged[inputs] ?? merge()
            merged[inputs] = key
            return key
        }
    }

    private func use<Result>(_ home: Home, adding blocks: [Bytes], secrets: Bool, _ body: (GnuPG) throws -> Result)
        throws -> Result
    {
        try lock.holding {
            let gnupg = try home.gnupg ?? GnuPG()
            home.gnupg = gnupg
            guard gnupg.isOpen else { throw Failure.viewWiped }
            if secrets, !home.hasSecrets {
                let own = try KeyBlock(try vault.ownContact().key.block)
                try gnupg.add(secret: try SecretKeyBlock.make(from: own, keys: identity))
                home.hasSecrets = true
            }
            for block in blocks where !home.added.contains(block) {
                try gnupg.add(block)
                home.added.insert(block)
            }
            return try body(gnupg)
        }
    }
}
