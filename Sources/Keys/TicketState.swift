internal import Crypto
internal import Envelope
import KeyBlock
import Model
import Octets

/// Every change to the tickets. Each is durable when it returns.
public struct TicketState: Sendable {
    /// The tickets of one letter, used up and ready for `Vault.writeLetter`.
    public struct Used {
        let addressees: [Addressee]
    }

    let state: any RecordStore
    let cards: CardKeeping

    private var tickets: Tickets { Tickets(store: state, ownID: cards.identity.id) }

    /// Makes several changes one.
    public func transaction<Result>(_ body: () throws -> Result) throws -> Result { try state.transaction(body) }

    /// Issues a reply ticket to each recipient and, for a burn letter, uses up a slot of the ticket held from them.
    /// - Parameters:
    ///   - isPostQuantum: only if each of them has a card.
    ///   - isEnabled: false for an identity that is used on several machines.
    ///   - approve: given those who go without a ticket. If it throws, nothing has changed.
    public func use(
        for keys: [Recipient.Key], burns: Bool, isPostQuantum: Bool, isEnabled: Bool,
        approve: ([Contact]) throws -> Void
    ) throws
        -> Used
    {
        guard keys.count <= Format.maximumRecipients else {
            throw Failure(
                .pastLimit, "a letter is limited to \(Format.maximumRecipients) recipients", hint: "send it in several")
        }
        let points = try keys.map { key in
            let publicKey: (any KEMPublicKey)? =
                isPostQuantum
                ? try cards.hybridKey(for: key.subkey, of: key.contact)
                : try key.subkey.point.flatMap(PublicKey.init(point:))
            guard let id = key.contact.id, let publicKey else { throw Failure.damagedRecord }
            return (id: id, key: publicKey)
        }
        let tickets = Tickets(store: state, ownID: cards.identity.id, isEnabled: isEnabled)
        let addressees = try tickets.use(for: points, burns: burns) { addressees in
            let ticketed = Set(addressees.filter(\.usesTicket).map(\.id))
            try approve(keys.map(\.contact).filter { !ticketed.contains($0.id ?? []) })
        }
        return Used(addressees: addressees)
    }

    /// Whether the next burn letter to them can use a ticket.
    public func holdsTicket(from contact: Contact) throws -> Bool { try contact.id.map(tickets.canUseTicket) ?? false }

    public func isToBeConsidered(_ letter: Letter) throws -> Bool { try tickets.isToBeConsidered(letter) }

    /// Takes note of a contact's letter, once, and adopts its reply ticket where the rules allow.
    public func consider(_ letter: Letter) throws { try tickets.consider(letter) }

    public func isSpent(_ letterID: Bytes) throws -> Bool { try tickets.sender(ofSpent: letterID) != nil }

    /// Destroys their keys, and those of the drafts that quote them, with one commit.
    public func burn(_ letters: [Letter]) throws {
        guard !letters.isEmpty else { return }
        try transaction {
            for letter in letters {
                try tickets.burn(letter)
                try state.remove(QuotationKeys.record(for: letter.id))
            }
        }
    }

    /// Makes our letters ask them to drop the ticket that they hold.
    public func restart(with contact: Contact) throws { try contact.id.map(tickets.restart) }

    /// Destroys every ticket and text key shared with them.
    public func forget(_ contact: Contact) throws { try contact.id.map(tickets.forget) }
}

extension Vault {
    /// Writes the envelope of a letter, signed, with the user's public key and card in it.
    public func writeLetter(
        _ mail: any ByteSource, using tickets: TicketState.Used, terms: Terms, to output: any ByteSink
    ) throws {
        let contact = try addressBook.ownContact()
        let own = contact.key
        let block = own.block.count <= Format.maximumKeyBlockSize ? own.block : try own.compactBlock().bytes
        let envelope = try EnvelopeWriter(
            letterFrom: identity.signingKey, to: tickets.addressees, terms: terms, keyBlock: block,
            card: cards.currentCard(of: contact), output: output)
        try mail.copy(to: envelope)
        try envelope.finish()
    }
}
