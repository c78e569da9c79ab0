import Octets

/// The framing of one OpenPGP packet (RFC 9580 4.2). Whether its contents are valid is GnuPG's to say.
public struct Packet: Hashable, Sendable {
    package enum Tag {
        package static let signature: UInt8 = 2
        package static let secretKey: UInt8 = 5
        package static let publicKey: UInt8 = 6
        package static let secretSubkey: UInt8 = 7
        package static let compressed: UInt8 = 8
        package static let userID: UInt8 = 13
        package static let publicSubkey: UInt8 = 14
        package static let userAttribute: UInt8 = 17
    }

    public let tag: UInt8
    public let body: Chunk

    public static let malformed = Failure(
        .badInput, "the key is cut short or damaged", hint: "copy it again, whole, or ask for it as an attachment")

    public init(tag: UInt8, body: Chunk) {
        self.tag = tag
        self.body = body
    }

    init(reading reader: inout ByteReader) throws {
        let (tag, length) = try Self.header { try reader.number() }
        self.init(tag: tag, body: try length.map { try reader.take($0) } ?? reader.take(reader.rest.count))
    }

    /// The tag and the length, which is nil if the packet runs to the end.
    package static func header(next: () throws -> UInt8) throws -> (tag: UInt8, length: Int?) {
        func number(_ count: Int) throws -> Int {
            try (0..<count).reduce(0) { value, _ in value << 8 | Int(try next()) }
        }
        let first = try next()
        guard first & 0x80 != 0 else { throw malformed }
        guard first & 0x40 != 0 else {
            return (first >> 2 & 0x0F, first & 3 == 3 ? nil : try number(1 << Int(first & 3)))
        }
        switch try number(1) {
        case let short where short < 192: return (first & 0x3F, short)
        case let high where high < 224: return (first & 0x3F, (high - 192) << 8 + (try number(1)) + 192)
        case 255: return (first & 0x3F, try number(4))
        // Partial lengths are for data, never for keys.
        default: throw malformed
        }
    }

    public static func all(in bytes: Bytes) throws -> [Packet] {
        var reader = ByteReader(bytes[...], shortfall: malformed)
        var packets: [Packet] = []
        while !reader.isAtEnd { packets.append(try Packet(reading: &reader)) }
        return packets
    }

    package static func header(tag: UInt8, length: Int) -> Bytes {
        if length < 192 { return [0xC0 | tag, UInt8(length)] }
        if length < 8384 { return [0xC0 | tag] + UInt16(length - 192 + 192 << 8).bigEndianBytes }
        return [0xC0 | tag, 255] + UInt32(length).bigEndianBytes
    }

    public var encoded: Bytes { Self.header(tag: tag, length: body.count) + body }
    /// Whether binary OpenPGP data starts with a session key packet.
    public static func startsEncryptedMessage(_ message: Chunk) -> Bool {
        guard let first = message.first, first & 0x80 != 0 else { return false }
        // 10 is the marker packet that old programs put first.
        return [1, 3, 10].contains(first & 0x40 != 0 ? first & 0x3F : first >> 2 & 0x0F)
    }

    /// Whether it starts with a session key in the format of RFC 9580, which GnuPG does not read.
    public static func startsVersion6Message(_ message: Chunk) -> Bool {
        var reader = ByteReader(message, shortfall: malformed)
        return startsEncryptedMessage(message) && (try? Packet(reading: &reader))?.version == 6
    }

    /// The name of a version 4 signature's hash (RFC 9580 9.5).
    public var hashName: String? {
        body.dropFirst(3).first.flatMap { [2: "sha1", 8: "sha256", 9: "sha384", 10: "sha512", 11: "sha224"][$0] }
    }

    package var isPublicKey: Bool { tag == Tag.publicKey || tag == Tag.publicSubkey }

    /// The version of a key or a signature.
    var version: UInt8 { body.first ?? 0 }

    /// Whether the signatures that follow are about this packet.
    var startsComponent: Bool { isPublicKey || tag == Tag.userID || tag == Tag.userAttribute }
}
