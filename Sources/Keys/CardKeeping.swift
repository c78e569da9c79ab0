internal import Crypto
internal import Envelope
import Model
import Octets
import Platform

/// What the cards in a vault allow on this system.
public struct CardKeeping: Sendable {
    /// Whether libcrypto has ML-KEM.
    public static var isPostQuantumAvailable: Bool { KEM.hybrid.isAvailable }

    let identity: Identity

    /// The card that goes with their key in an export, and the user's own in a letter.
    public func currentCard(of contact: Contact) -> KeyCard? {
        contact.key.envelopeSubkey(at: Clock.now).flatMap { card(for: $0, of: contact) }
    }

    /// Whether a letter to them alone would be post-quantum.
    public func isPostQuantum(_ contact: Contact) throws -> Bool {
        try contact.key.envelopeSubkey(at: Clock.now).flatMap { try hybridKey(for: $0, of: contact) } != nil
    }

    public static func isSound(_ card: KeyCard, from contact: Contact) throws -> Bool {
        try contact.id.map(card.isSound) ?? false
    }

    func hybridKey(for subkey: CheckedKey.Part, of contact: Contact) throws -> HybridPublicKey? {
        guard let card = card(for: subkey, of: contact), KEM.hybrid.isAvailable else { return nil }
        return try HybridPublicKey(card.hybridKey)
    }

    private func card(for subkey: CheckedKey.Part, of contact: Contact) -> KeyCard? {
        guard let card = contact.card(for: subkey), !card.isSuspended else { return nil }
        let isUsable = contact.id != identity.id || (identity.holdsSeed(of: card.subkey) && KEM.hybrid.isAvailable)
        return isUsable ? card : nil
    }
}

extension Vault {
    public var cards: CardKeeping { CardKeeping(identity: identity) }
}
