import Envelope
import KeyBlock
import Keys
import Model
import OpenPGP
import Platform
import Settings

/// An account with its vault open, and its keys as they were then; see `LastingSession`. Threads may share it.
public final class Session {
    public let account: Account
    public let vault: Vault
    let identity: Identity
    let tickets: Tickets
    let reader: EnvelopeReader
    let keyring: SessionKeyring
    /// Whether the vault was opened for this command alone.
    let wasGivenPassphrase: Bool

    public convenience init(_ account: Account, _ vault: Vault) throws {
        try self.init(account, vault, identity: vault.identity)
    }

    /// With other keys than the vault's, it shows what those would still open.
    init(_ account: Account, _ vault: Vault, identity: Identity, wasGivenPassphrase: Bool = false) throws {
        self.wasGivenPassphrase = wasGivenPassphrase
        self.account = account
        self.vault = vault
        self.identity = identity
        tickets = Tickets(store: vault.state, ownID: identity.id, isEnabled: account.settings.usesTickets)
        reader = try EnvelopeReader(subkeys: identity.subkeys, archiveKey: identity.archiveKey, tickets: tickets)
        keyring = SessionKeyring(vault: vault, identity: identity)
    }

    var settings: Settings { account.settings }
    var person: any Person { account.person }
    var addressBook: AddressBook { vault.addressBook }

    func isOwn(_ contact: Contact) -> Bool { contact.fingerprint == identity.fingerprint }
}

extension SecretKeyBlock {
    /// Never with the archive key, which is no part of the OpenPGP key.
    static func make(from block: KeyBlock, keys identity: Identity) throws -> Secret {
        try make(from: block, keys: [identity.signingKey] + identity.subkeys)
    }
}
