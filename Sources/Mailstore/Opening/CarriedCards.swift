import KeyBlock
import Keys
import Model
import Octets
import Platform
import Policy

/// Keeps contacts' cards in step with their letters and key files.
public struct CarriedCards: Sendable {
    private let addressBook: AddressBook
    private let tickets: TicketState
    private let adoptsTickets: Bool

    public init(_ vault: Vault) {
        (addressBook, tickets) = (vault.addressBook, vault.tickets)
        adoptsTickets = !vault.locked.isFromElsewhere
    }

    /// Considers a contact's letter. The card goes first, since the letter counts as considered once its tickets are
    /// in.
    public func consider(_ letter: Letter, from contact: Contact) throws {
        guard adoptsTickets, try tickets.isToBeConsidered(letter) else { return }
        if !contact.cards.isEmpty {
            let card = try letter.card.flatMap { try CardKeeping.isSound($0, from: contact) ? $0 : nil }
            let subkeys = letter.ownKeyBlock()?.packets.compactMap(\.encryptionPoint) ?? []
            try change(contact) { Cards.considering(card: card, subkeys: subkeys, from: $0, at: Clock.now) }
        }
        try tickets.consider(letter)
    }

    /// Takes those that are the contact's own, once their key is merged. Returns whether any was new.
    @discardableResult
    public func take(_ cards: [KeyCard], for contact: Contact) throws -> Bool {
        guard !addressBook.isOwn(contact) else { return false }
        let held = Set(contact.cards.map(\.subkey))
        let sound = try cards.filter { try !held.contains($0.subkey) && CardKeeping.isSound($0, from: contact) }
        return try !sound.isEmpty && change(contact) { sound.reduce($0) { Cards.adding($1, to: $0) } }
    }

    /// Most letters change nothing, and then the vault is not locked for writing.
    @discardableResult
    private func change(_ contact: Contact, to changed: (Contact) -> Contact) throws -> Bool {
        guard let stored = try addressBook.contact(fingerprint: contact.fingerprint), changed(stored) != stored else {
            return false
        }
        try addressBook.update(stored) { $0 = changed($0) }
        return true
    }
}
