import Octets

/// What a letter says about itself. Times are in milliseconds since 1970.
public struct Terms: Equatable, Sendable {
    public let sent: Int
    public let expires: Int?
    public let burns: Bool
    /// Whether every recipient's stanza uses a ticket, so that the letter is gone once all have burned it.
    public package(set) var isFullyTicketed = false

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
    package let slip: Slip

    package init(id: Bytes, terms: Terms, keyBlock: Bytes?, slip: Slip) {
        self.id = id
        self.terms = terms
        self.keyBlock = keyBlock
        self.slip = slip
    }

    /// The point of the key that signed it.
    public var sender: Bytes { slip.sender }
    /// Whether our own stanza uses a ticket.
    public var usesTicket: Bool { slip.ticket != nil }
}

/// The plaintext of a letter's stanza, less the key that ends it.
package struct Slip: Sendable {
    package struct Ticket: Sendable {
        package let enc: Bytes
        package let slot: UInt32
    }

    package let sender: Bytes
    package let replyTicket: Bytes
    package let reset: UInt8
    package let ticketID: Bytes
    package let ticketEnc: Bytes
    package let slot: UInt32

    package init(sender: Bytes, replyTicket: Bytes, reset: UInt8, ticketID: Bytes, ticketEnc: Bytes, slot: UInt32) {
        self.sender = sender
        self.replyTicket = replyTicket
        self.reset = reset
        self.ticketID = ticketID
        self.ticketEnc = ticketEnc
        self.slot = slot
    }

    package var ticket: Ticket? { ticketEnc.isAllZero ? nil : Ticket(enc: ticketEnc, slot: slot) }
}

/// Why an envelope does not open.
public enum Unopenable: Error, Equatable, Sendable {
    case unsupported
    case damaged
    /// The letter was burned here.
    case spent(sender: Bytes)
    /// No key that we hold opens any stanza.
    case notForUs
    /// A stanza opens, but its ticket is gone. The sender is only claimed: nothing has been verified.
    case ticketLost(sender: Bytes)
}
