import Crypto
import Octets
import Platform

/// What a letter says about itself. Times are in milliseconds since 1970.
public struct Terms: Equatable, Sendable {
    public let sent: Int
    public let expires: Int?
    public let burns: Bool
    /// Whether every recipient's stanza uses a ticket, so that the letter is gone once all have burned it.
    public internal(set) var isFullyTicketed = false

    static let size = 17

    public init(sent: Int, expires: Int? = nil, burns: Bool) {
        self.sent = sent
        self.expires = expires
        self.burns = burns
    }

    init(decoding bytes: Chunk, slipUsesTicket: Bool) throws {
        var reader = ByteReader(bytes, shortfall: Unopenable.damaged)
        guard let sent = Int(exactly: try reader.number(UInt64.self)),
            let expires = Int(exactly: try reader.number(UInt64.self))
        else { throw Unopenable.damaged }
        let flags: UInt8 = try reader.number()
        self.init(sent: sent, expires: expires == 0 ? nil : expires, burns: flags & 1 != 0)
        isFullyTicketed = flags & 2 != 0
        guard slipUsesTicket || !isFullyTicketed else { throw Unopenable.damaged }
        guard flags < 4 else { throw Unopenable.unsupported }
    }

    var encoded: Bytes {
        sent.bigEndianBytes + (expires ?? 0).bigEndianBytes + [(burns ? 1 : 0) | (isFullyTicketed ? 2 : 0)]
    }

    public func hasExpired(at now: Int) -> Bool { expires.map { now > $0 } ?? false }
}

/// A letter whose every chunk and signature have checked out.
public struct Letter: Sendable {
    public let id: Bytes
    public let terms: Terms
    /// The sender's OpenPGP key as the letter carried it; not yet checked.
    public let keyBlock: Bytes?
    let slip: Slip

    /// The point of the key that signed it.
    public var sender: Bytes { slip.sender }
    /// Whether our own stanza uses a ticket.
    public var usesTicket: Bool { slip.ticket != nil }
}

/// The plaintext of a letter's stanza, less the key that ends it.
struct Slip: Sendable {
    struct Ticket: Sendable {
        let enc: Bytes
        let slot: UInt32
    }

    static let size = 248

    let sender: Bytes
    let replyTicket: Bytes
    let reset: UInt8
    let ticketID: Bytes
    let ticketEnc: Bytes
    let slot: UInt32

    var ticket: Ticket? { ticketEnc.isAllZero ? nil : Ticket(enc: ticketEnc, slot: slot) }

    func encoded(key: Secret) throws -> Secret {
        try Secret(sender, replyTicket, [reset], ticketID, ticketEnc, slot.bigEndianBytes, key)
    }

    static func decode(_ plaintext: Secret) throws -> (slip: Slip, key: Secret) {
        let keyStart = size - Format.keySize
        var reader = ByteReader(plaintext.reveal(0..<keyStart)[...], shortfall: Unopenable.damaged)
        let slip = Slip(
            sender: try reader.bytes(PublicKey.size), replyTicket: try reader.bytes(PublicKey.size),
            reset: try reader.number(), ticketID: try reader.bytes(Format.ticketIDSize),
            ticketEnc: try reader.bytes(PublicKey.size), slot: try reader.number())
        return (slip, try plaintext.slice(keyStart..<size))
    }

    /// The sender's key, once every field is found to be in range.
    func validatedSender() throws -> PublicKey {
        guard ticket == nil ? slot == 0 && reset <= 1 : reset == 0, try PublicKey(point: replyTicket) != nil,
            let sender = try PublicKey(point: sender)
        else { throw Unopenable.damaged }
        return sender
    }
}
