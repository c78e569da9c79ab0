import KeyBlock
import Model
import OpenPGP
import Platform
import Vault
import View

/// One throw-away GnuPG home for all of a session's OpenPGP mail. It is made when first needed, and used by one
/// thread at a time.
final class SessionKeyring {
    private let lock = Lock()
    private let vault: Vault
    private let identity: Identity
    private var gnupg: GnuPG?
    private var added: Set<Bytes> = []
    private var hasSecrets = false

    init(vault: Vault, identity: Identity) {
        self.vault = vault
        self.identity = identity
    }

    func use<Result>(with contacts: [Contact] = [], secrets: Bool = false, _ body: (GnuPG) throws -> Result) throws
        -> Result
    {
        try lock.holding {
            let gnupg = try gnupg ?? GnuPG()
            self.gnupg = gnupg
            guard gnupg.isOpen else { throw Failure.viewWiped }
            if secrets, !hasSecrets {
                try gnupg.add(
                    secret: try SecretKeyBlock.make(
                        from: try KeyBlock(try vault.ownContact().key.block), keys: identity))
                hasSecrets = true
            }
            for block in contacts.map(\.key.block) where !added.contains(block) {
                try gnupg.add(block)
                added.insert(block)
            }
            return try body(gnupg)
        }
    }
}
