import Octets

/// What a letter says about itself. Times are in milliseconds since 1970.
public struct Terms: Equatable, Sendable {
    public let sent: Int
    public let expires: Int?
    public let burns: Bool
    /// Whether every recipient's stanza uses a ticket, so that the letter is gone once all have burned it.
    public package(set) var isFullyTicketed = false

    public var lifetime: Lifetime { Lifetime(burns: burns, expires: expires) }

    public init(sent: Int, expires: Int? = nil, burns: Bool) {
        self.sent = sent
        self.expires = expires
        self.burns = burns
    }

    public func hasExpired(at now: Int) -> Bool { expires.map { now > $0 } ?? false }
}

/// A letter whose every chunk and signature have checked out.
public struct Letter: Sendable {
    public let id: Bytes
    public let terms: Terms
    /// The sender's OpenPGP key as the letter carried it; not yet checked.
    public let keyBlock: Bytes?
    /// The sender's card, likewise.
    public let card: KeyCard?
    package let recipientInfo: RecipientInfo

    package init(id: Bytes, terms: Terms, keyBlock: Bytes?, card: KeyCard? = nil, recipientInfo: RecipientInfo) {
        self.card = card

        self.id = id
        self.terms = terms
        self.keyBlock = keyBlock
        self.recipientInfo = recipientInfo
    }

    /// The point of the key that signed it.
    public var sender: Bytes { recipientInfo.sender }
    /// Whether our own stanza uses a ticket.
    public var usesTicket: Bool { recipientInfo.ticket != nil }

    /// Whether it is in format 2.
    public var isPostQuantum: Bool { recipientInfo.hybrid != nil }

    /// Whether its burning would hold against a quantum computer too.
    public var usesHybridTicket: Bool { recipientInfo.ticket?.isHybrid == true }
}

/// The plaintext of a letter's stanza, less the key that ends it.
package struct RecipientInfo: Sendable {
    package struct Ticket: Sendable {
        /// The encapsulation of the holder's setup, which for a hybrid ticket is ticket ct ‖ ticket enc.
        package let enc: Bytes
        package let slot: UInt32
        package let isHybrid: Bool
    }

    /// What format 2 adds.
    package struct Hybrid: Sendable {
        package let replyTicket: Bytes
        package let ticketCiphertext: Bytes

        package init(replyTicket: Bytes, ticketCiphertext: Bytes) {
            self.replyTicket = replyTicket
            self.ticketCiphertext = ticketCiphertext
        }
    }

    package let sender: Bytes
    package let replyTicket: Bytes
    package let reset: UInt8
    package let ticketID: Bytes
    package let ticketEnc: Bytes
    package let slot: UInt32

    package var hybrid: Hybrid?

    package init(sender: Bytes, replyTicket: Bytes, reset: UInt8, ticketID: Bytes, ticketEnc: Bytes, slot: UInt32) {
        self.sender = sender
        self.replyTicket = replyTicket
        self.reset = reset
        self.ticketID = ticketID
        self.ticketEnc = ticketEnc
        self.slot = slot
    }

    package var ticket: Ticket? {
        guard !ticketEnc.isAllZero else { return nil }
        let ciphertext = hybrid.flatMap { $0.ticketCiphertext.isAllZero ? nil : $0.ticketCiphertext }
        return Ticket(enc: (ciphertext ?? []) + ticketEnc, slot: slot, isHybrid: ciphertext != nil)
    }
}

/// Why an envelope does not open.
public enum Unopenable: Error, Equatable, Sendable {
    case unsupported
    /// It is in format 2, and this system's libcrypto has no ML-KEM.
    case needsMLKEM
    case damaged
    /// The letter was burned here.
    case spent(sender: Bytes)
    /// No key that we hold opens any stanza.
    case notForUs
    /// A stanza opens, but its ticket is gone. The sender is only claimed: nothing has been verified.
    case ticketLost(sender: Bytes)
}
