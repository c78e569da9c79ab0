import Crypto
import KeyBlock
import Model
import Octets
import WorkerProtocol

extension CheckedKey {
    /// More than anyone's name, and little enough for a line of a list.
    private static let longestName = 120

    /// Holds GnuPG's listing of a key against its packets. Every point, and each claim to read envelopes, is taken
    /// from the packet that has the listed fingerprint.
    /// - Parameter export: gives GnuPG's export of the key, full or minimal.
    init(_ listing: KeyListing, export: (_ isMinimal: Bool) throws -> Bytes) throws {
        guard let listed = listing.parts.first else { throw MalformedWire() }
        let exported = try export(false)
        let block = try Self.onlyKey(in: exported, fingerprint: listed.fingerprint)
        guard let packet = block.primary else { throw MalformedWire() }
        try packet.requirePointOnCurve()
        let primary = Part(listed, point: packet.signingPoint, readsEnvelopes: false)
        let minimal =
            primary.point == nil ? nil : try Self.onlyKey(in: try export(true), fingerprint: listed.fingerprint)
        let subkeys = try Self.subkeys(of: listing, in: block, minimal: minimal)

        let userIDs = listing.userIDs.filter { $0.validity.isBound && (!$0.validity.isRevoked || primary.isRevoked) }
        let addresses = userIDs.compactMap { Self.address($0.address) }
        let name = userIDs.lazy.map { Self.name($0.name) }.first { !$0.isEmpty }
        // The key stays in GnuPG's own framing where nothing was left out, so that a key which is stored already
        // compares equal.
        let isWhole = try KeyBlock(exported).packets == block.packets
        self.init(
            block: isWhole ? exported : block.bytes, primary: primary, subkeys: subkeys,
            name: name ?? addresses.first ?? String(primary.fingerprint.suffix(16)), addresses: addresses.distinct)
    }

    /// What is stored is later sent to others, so it must be this public key and no more.
    private static func onlyKey(in exported: Bytes, fingerprint: String) throws -> KeyBlock {
        guard let key = try? KeyBlock(exported), try key.primary?.fingerprint() == fingerprint else {
            throw MalformedWire()
        }
        let foreign = [Packet.Tag.publicKey, Packet.Tag.secretKey, Packet.Tag.secretSubkey, Packet.Tag.compressed]
        guard !key.packets.dropFirst().contains(where: { foreign.contains($0.tag) }) else { throw MalformedWire() }
        return key.portable
    }

    private static func subkeys(of listing: KeyListing, in block: KeyBlock, minimal: KeyBlock?) throws -> [Part] {
        var packets: [String: Packet] = [:]
        for packet in block.packets where packet.tag == Packet.Tag.publicSubkey {
            packets[try packet.fingerprint()] = packet
        }
        let counted = listing.parts.dropFirst().filter { $0.validity.isBound || $0.validity.isRevoked }
        return try counted.compactMap { listed in
            // The block lacks those of a kind that mayfly leaves out.
            guard let packet = packets.removeValue(forKey: listed.fingerprint) else { return nil }
            try packet.requirePointOnCurve()
            let formats = try minimal?.envelopeFormats(ofSubkey: listed.fingerprint) ?? []
            return Part(listed, point: packet.encryptionPoint, readsEnvelopes: formats.contains("1"))
        }
    }

    /// Returns nil for one that is not fit to show: cleaned, it would be someone else's.
    private static func address(_ bytes: Bytes) -> String? {
        guard let address = String(validating: bytes, as: UTF8.self), !address.isEmpty else { return nil }
        return address.unicodeScalars.contains(where: \.isUnsafeToShow) ? nil : address.lowercased()
    }

    /// Fit to show. Old keys have Latin-1 there.
    private static func name(_ bytes: Bytes) -> String {
        let text = String(validating: bytes, as: UTF8.self) ?? String(bytes.map { Character(Unicode.Scalar($0)) })
        let start = text.safeLine.unicodeScalars.prefix(longestName)
        return String(String.UnicodeScalarView(start)).trimmed
    }
}

extension CheckedKey.Part {
    fileprivate init(_ listed: KeyListing.Part, point: Bytes?, readsEnvelopes: Bool) {
        self.init(
            fingerprint: listed.fingerprint, created: listed.created, expires: listed.expires,
            isRevoked: listed.validity.isRevoked, canEncrypt: listed.canEncrypt, point: point,
            readsEnvelopes: readsEnvelopes)
    }
}

extension Packet {
    /// GnuPG would even encrypt to a point that is off the curve.
    fileprivate func requirePointOnCurve() throws {
        guard let point = signingPoint ?? encryptionPoint, try PublicKey(point: point) == nil else { return }
        throw Failure(.badInput, "it holds a point that is not on the curve", hint: "ask its owner for a sound key")
    }
}
