import Crypto
import KeyBlock
import Octets
import Platform

/// Unprotected OpenPGP secret keys on P-256. The vault keeps only scalars, and builds a block when GnuPG needs one.
public enum SecretKeyBlock {
    /// The P-256 keys, in order, whose secrets a block holds in the clear.
    public static func keys(in block: Secret) throws -> [PrivateKey] {
        var keys: [PrivateKey] = []
        var offset = 0
        while offset < block.count {
            let (tag, length) = try Packet.header {
                guard offset < block.count else { throw Packet.malformed }
                offset += 1
                return block[offset - 1]
            }
            guard let length, length <= block.count - offset else { throw Packet.malformed }
            if tag == Packet.Tag.secretKey || tag == Packet.Tag.secretSubkey,
                let key = try key(in: try block.slice(offset..<offset + length))
            {
                keys.append(key)
            }
            offset += length
        }
        return keys
    }

    private static func key(in body: Secret) throws -> PrivateKey? {
        let visible = Packet(tag: Packet.Tag.publicKey, body: body.reveal(0..<min(body.count, 82))[...])
        // These come after the public fields: 0 for "not protected", a bit count, the scalar and a checksum.
        guard let start = visible.p256PublicLength, body.count > start + 5, body[start] == 0,
            let key = try PrivateKey(scalar: try body.slice(start + 3..<body.count - 2))
        else { return nil }
        guard key.publicKey.point == visible.signingPoint ?? visible.encryptionPoint else { throw Packet.malformed }
        return key
    }

    /// `block` with the secret of each of `keys` put beside its public half.
    public static func make(from block: KeyBlock, keys: [PrivateKey]) throws -> Secret {
        try Secret(
            joining: try block.packets.flatMap { packet -> [any SecretPiece] in
                let point = packet.isPublicKey ? packet.signingPoint ?? packet.encryptionPoint : nil
                guard let key = keys.first(where: { $0.publicKey.point == point }) else { return [packet.encoded] }
                let padded = try key.scalar()
                let scalar = try padded.slice(((0..<32).first { padded[$0] != 0 } ?? 31)..<32)
                let bits = UInt16(scalar.count * 8 - scalar[0].leadingZeroBitCount).bigEndianBytes
                let checksum = (0..<scalar.count).reduce(UInt16(bits[0]) + UInt16(bits[1])) { $0 &+ UInt16(scalar[$1]) }
                let tag = packet.tag == Packet.Tag.publicKey ? Packet.Tag.secretKey : Packet.Tag.secretSubkey
                let header = Packet.header(tag: tag, length: packet.body.count + scalar.count + 5)
                return [header, packet.body, [0] + bits, scalar, checksum.bigEndianBytes]
            })
    }
}
