import Crypto
import Model
import Octets
import Platform

extension Terms {
    static let size = 17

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

}

extension Slip {
    static let size = 248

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
