import Model
import Octets

/// Which of a contact's cards are kept, and which may be used.
public enum Cards {
    /// The contact with a card whose signature is theirs. The first for a subkey stays.
    public static func adding(_ card: KeyCard, to contact: Contact) -> Contact {
        var contact = contact
        let subkey = contact.key.subkeys.first { $0.point == card.subkey }
        if let subkey, contact.card(for: subkey) == nil { contact.cards.append(card) }
        return contact
    }

    /// The contact once a letter of theirs is considered.
    /// - Parameters:
    ///   - card: the letter's, if its signature is theirs.
    ///   - subkeys: the points in the letter's key block.
    public static func considering(card: KeyCard?, subkeys: [Bytes], from contact: Contact, at now: Seconds) -> Contact
    {
        let key = contact.key
        let carried = key.subkeys.filter { $0.point.map(subkeys.contains) == true }
        let asCarried = CheckedKey(block: [], primary: key.primary, subkeys: carried, name: "", addresses: [])
        let current = asCarried.envelopeSubkey(at: now)?.point
        var contact = contact
        for (index, held) in contact.cards.enumerated() {
            if held.subkey == card?.subkey, held.hybridKey == card?.hybridKey {
                contact.cards[index].isSuspended = false
            } else if held.subkey == current, held.subkey != card?.subkey {
                contact.cards[index].isSuspended = true
            }
        }
        return contact
    }

    /// A restore must not bring back a card that its owner has stopped sending.
    static func restoring(_ saved: [KeyCard], over live: [KeyCard]) -> [KeyCard] {
        (live + saved).distinct(by: \.subkey)
    }
}
