import Crypto
import Model
import Octets
import Platform

extension Terms {
    static let size = 17

    init(decoding bytes: Chunk, recipientInfoUsesTicket: Bool) throws {
        var reader = ByteReader(bytes, shortfall: Unopenable.damaged)
        guard let sent = Int(exactly: try reader.number(UInt64.self)),
            let expires = Int(exactly: try reader.number(UInt64.self))
        else { throw Unopenable.damaged }
        let flags: UInt8 = try reader.number()
        self.init(sent: sent, expires: expires == 0 ? nil : expires, burns: flags & 1 != 0)
        isFullyTicketed = flags & 2 != 0
        guard recipientInfoUsesTicket || !isFullyTicketed else { throw Unopenable.damaged }
        guard flags < 4 else { throw Unopenable.unsupported }
    }

    var encoded: Bytes {
        sent.bigEndianBytes + (expires ?? 0).bigEndianBytes + [(burns ? 1 : 0) | (isFullyTicketed ? 2 : 0)]
    }
}

extension RecipientInfo {
    private static let classicalSize = 248
    static let ticketCiphertextSize = KEM.hybrid.encSize - PublicKey.size

    static func size(in suite: Suite) -> Int {
        classicalSize + (suite == .classical ? 0 : HybridPublicKey.size + ticketCiphertextSize)
    }

    func encoded(key: Secret) throws -> Secret {
        let added = hybrid.map { $0.replyTicket + $0.ticketCiphertext } ?? []
        return try Secret(sender, replyTicket, [reset], ticketID, ticketEnc, slot.bigEndianBytes, key, added)
    }

    /// - Parameter plaintext: of the size of either suite.
    static func decode(_ plaintext: Secret) throws -> (recipientInfo: RecipientInfo, key: Secret) {
        let keyStart = classicalSize - Format.keySize
        var reader = ByteReader(plaintext.reveal(0..<keyStart)[...], shortfall: Unopenable.damaged)
        var recipientInfo = RecipientInfo(
            sender: try reader.bytes(PublicKey.size), replyTicket: try reader.bytes(PublicKey.size),
            reset: try reader.number(), ticketID: try reader.bytes(Format.ticketIDSize),
            ticketEnc: try reader.bytes(PublicKey.size), slot: try reader.number())
        if plaintext.count > classicalSize {
            reader = ByteReader(plaintext.reveal(classicalSize..<plaintext.count)[...], shortfall: Unopenable.damaged)
            recipientInfo.hybrid = Hybrid(
                replyTicket: try reader.bytes(HybridPublicKey.size),
                ticketCiphertext: try reader.bytes(ticketCiphertextSize))
        }
        return (recipientInfo, try plaintext.slice(keyStart..<classicalSize))
    }

    /// The sender's key, once every field is found to be in range.
    func validatedSender() throws -> PublicKey {
        guard ticket == nil ? slot == 0 && reset <= 1 : reset == 0, try PublicKey(point: replyTicket) != nil,
            let sender = try PublicKey(point: sender)
        else { throw Unopenable.damaged }
        guard let hybrid else { return sender }
        guard ticket != nil || hybrid.ticketCiphertext.isAllZero, try HybridPublicKey(hybrid.replyTicket) != nil else {
            throw Unopenable.damaged
        }
        return sender
    }

    /// The valid ones, the P-256 one first.
    func replyTickets() throws -> [any KEMPublicKey] {
        let tickets: [(any KEMPublicKey)?] = [
            try PublicKey(point: replyTicket), try hybrid.flatMap { try HybridPublicKey($0.replyTicket) },
        ]
        return tickets.compactMap(\.self)
    }
}

extension RecipientInfo.Ticket {
    var kem: KEM { isHybrid ? .hybrid : .p256 }

    /// What the issuer keeps of the holder's setup. Its size tells the two kinds apart.
    func binding() throws -> Bytes { isHybrid ? try SHA256.hash(enc) : enc }
}
