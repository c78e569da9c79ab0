import Envelope
import KeyBlock
import OpenPGP
import Platform
import Settings
import Vault
import View

/// An account with its vault open. Threads may share it.
public final class Session {
    public let account: Account
    public let vault: Vault
    let identity: Identity
    let tickets: Tickets
    let reader: EnvelopeReader
    let keyring: SessionKeyring

    public convenience init(_ account: Account, _ vault: Vault) throws {
        try self.init(account, vault, identity: vault.identity)
    }

    /// With other keys than the vault's, it shows what those would still open.
    init(_ account: Account, _ vault: Vault, identity: Identity) throws {
        self.account = account
        self.vault = vault
        self.identity = identity
        tickets = Tickets(store: vault.state, ownID: identity.id, isEnabled: account.settings.usesTickets)
        reader = try EnvelopeReader(subkeys: identity.subkeys, archiveKey: identity.archiveKey, tickets: tickets)
        keyring = SessionKeyring {
            try SecretKeyBlock.make(from: try KeyBlock(try vault.ownContact().key.block), keys: identity)
        }
    }

    var settings: Settings { account.settings }
    var person: any Person { account.person }
    var addressBook: AddressBook { vault.addressBook }

    public func isOwn(_ contact: Contact) -> Bool { contact.fingerprint == identity.fingerprint }
}

extension SecretKeyBlock {
    /// Never with the archive key, which is no part of the OpenPGP key.
    static func make(from block: KeyBlock, keys identity: Identity) throws -> Secret {
        try make(from: block, keys: [identity.signingKey] + identity.subkeys)
    }
}

/// One throw-away GnuPG home for all of a session's OpenPGP mail. It is made when first needed, and used by one
/// thread at a time.
final class SessionKeyring {
    private let lock = Lock()
    private let ownSecrets: () throws -> Secret
    private var gnupg: GnuPG?
    private var added: Set<Bytes> = []
    private var hasSecrets = false

    init(ownSecrets: @escaping () throws -> Secret) { self.ownSecrets = ownSecrets }

    func use<Result>(with contacts: [Contact] = [], secrets: Bool = false, _ body: (GnuPG) throws -> Result) throws
        -> Result
    {
        try lock.holding {
            let gnupg = try gnupg ?? GnuPG()
            self.gnupg = gnupg
            guard gnupg.isOpen else { throw Failure.viewWiped }
            if secrets, !hasSecrets {
                try gnupg.add(secret: try ownSecrets())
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
