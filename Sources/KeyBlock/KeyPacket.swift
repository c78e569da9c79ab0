internal import Crypto
import Octets

/// What mayfly reads for itself from key and signature packets.
extension Packet {
    public static let notationName: String = "envelope@mayfly.invalid"

    static let ecdh: UInt8 = 18
    static let ecdsa: UInt8 = 19
    /// The curve's OID with its length, and the bit count of an uncompressed point.
    private static let p256: Bytes = [8, 0x2A, 0x86, 0x48, 0xCE, 0x3D, 3, 1, 7, 2, 3]
    private static let pointOffset = 17

    /// A version 4 key's fingerprint, in upper case.
    public func fingerprint() throws -> String {
        try openPGPFingerprintHash([0x99] + UInt16(clamping: body.count).bigEndianBytes + body).hex.uppercased()
    }

    /// The point of an ECDSA P-256 key, not yet checked to be on the curve.
    public var signingPoint: Bytes? { point(algorithm: Self.ecdsa) }
    /// The point of an ECDH P-256 key, likewise.
    public var encryptionPoint: Bytes? { point(algorithm: Self.ecdh) }

    private func point(algorithm: UInt8) -> Bytes? {
        guard body.first == 4, body.dropFirst(5).starts(with: [algorithm] + Self.p256),
            body.count >= Self.pointOffset + PublicKey.size
        else { return nil }
        return Bytes(body.dropFirst(Self.pointOffset).prefix(PublicKey.size))
    }

    /// The length of a P-256 key's public fields, given at least those of them that end with the point.
    package var p256PublicLength: Int? {
        let end = Self.pointOffset + PublicKey.size
        return signingPoint != nil ? end : encryptionPoint != nil ? end + 4 : nil
    }

    /// A version 4 signature's type (RFC 9580 5.2.1).
    var signatureType: UInt8? { tag == Tag.signature && body.first == 4 ? body.dropFirst().first : nil }

    var isKeyRevocation: Bool { signatureType == 0x20 }
    var isSubkeyBinding: Bool { signatureType == 0x18 }

    /// The key ID, in upper case, that a signature names as its maker. It is only a hint for finding the key.
    public var issuer: String? {
        if tag == Tag.signature, body.first == 3 { return body.dropFirst(7).prefix(8).hex.uppercased() }
        let subpackets = subpackets(hashed: true) + subpackets(hashed: false)
        return subpackets.first { $0.type == 33 || $0.type == 16 }?.data.suffix(8).hex.uppercased()
    }

    /// The envelope formats that a signature's notation lists. Only the hashed area counts: anybody can add to the
    /// other one.
    var envelopeFormats: [String] {
        subpackets(hashed: true).filter { $0.type == 20 }.flatMap { notation -> [String] in
            var reader = ByteReader(notation.data.dropFirst(4), shortfall: Self.malformed)
            guard let nameLength = try? reader.number(UInt16.self), let valueLength = try? reader.number(UInt16.self),
                (try? reader.bytes(Int(nameLength))) == Self.notationName.bytes
            else { return [] }
            return (try? reader.take(Int(valueLength)).text.words) ?? []
        }
    }

    private func subpackets(hashed: Bool) -> [(type: UInt8, data: Chunk)] {
        func read() throws -> [(type: UInt8, data: Chunk)] {
            var reader = ByteReader(body.dropFirst(4), shortfall: Self.malformed)
            var area = try reader.take(Int(try reader.number(UInt16.self)))
            if !hashed { area = try reader.take(Int(try reader.number(UInt16.self))) }
            reader = ByteReader(area, shortfall: Self.malformed)
            var found: [(type: UInt8, data: Chunk)] = []
            while !reader.isAtEnd {
                var length = Int(try reader.number(UInt8.self))
                if length == 255 {
                    length = Int(try reader.number(UInt32.self))
                } else if length >= 192 {
                    length = (length - 192) << 8 + Int(try reader.number(UInt8.self)) + 192
                }
                found.append((try reader.number(UInt8.self) & 0x7F, try reader.take(length - 1)))
            }
            return found
        }
        return signatureType == nil ? [] : (try? read()) ?? []
    }
}
