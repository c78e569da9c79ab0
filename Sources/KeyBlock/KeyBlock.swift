import Octets

/// The packets of one public OpenPGP key, or of one revocation certificate.
public struct KeyBlock: Sendable {
    /// More than any honest key has; a flooded one takes GnuPG minutes.
    static let maximumPackets: Int = 5000
    public static let armor: Armor = Armor("PGP PUBLIC KEY BLOCK")
    public static let secretArmor: Armor = Armor("PGP PRIVATE KEY BLOCK")

    public let packets: [Packet]

    /// One key, from bytes that we or GnuPG wrote.
    public init(_ bytes: Bytes) throws { packets = try Packet.all(in: bytes) }

    init(packets: [Packet]) { self.packets = packets }

    /// Cuts a file's packets into keys, each fit to give to GnuPG or refused by itself.
    public static func split(_ bytes: Bytes) -> [Result<KeyBlock, Failure>] {
        var groups: [[Packet]] = []
        var reader = ByteReader(bytes[...], shortfall: Packet.malformed)
        while !reader.isAtEnd {
            var peek = reader
            let tag = (try? Packet.header { try peek.number() })?.tag
            let startsKey = tag == Packet.Tag.publicKey || tag == Packet.Tag.secretKey
            guard let packet = try? Packet(reading: &reader) else {
                // An editor's final newline is no damage.
                if peek.rest.isBlank, tag == nil { break }
                let whole = startsKey ? groups : groups.dropLast()
                return whole.map(vet) + [.failure(Packet.malformed)]
            }
            if startsKey || groups.isEmpty { groups.append([]) }
            if groups[groups.count - 1].count <= maximumPackets { groups[groups.count - 1].append(packet) }
        }
        return groups.map(vet)
    }

    private static func vet(_ packets: [Packet]) -> Result<KeyBlock, Failure> {
        func refusal(_ what: String, _ hint: String) -> Result<KeyBlock, Failure> {
            .failure(Failure(.badInput, what, hint: hint))
        }
        let tags = Set(packets.map(\.tag))
        if !tags.isDisjoint(with: [Packet.Tag.secretKey, Packet.Tag.secretSubkey]) {
            return refusal("it is a secret key", "import the public key instead; 'gpg --export --armor' prints it")
        }
        if tags.contains(Packet.Tag.compressed) {
            return refusal("it holds compressed data, as a message does", "import the key as 'gpg --export' writes it")
        }
        if packets.count > maximumPackets {
            return refusal(
                "it has more than \(maximumPackets) packets, the limit",
                "export it with 'gpg --export --export-options export-minimal'")
        }
        guard let first = packets.first, first.tag == Packet.Tag.publicKey || first.isKeyRevocation else {
            return refusal("it is OpenPGP data, but not a key", "ask for the public key")
        }
        if first.isPublicKey, first.version != 4 {
            return refusal("it is a version \(first.version) key, which GnuPG cannot use", "ask for a version 4 key")
        }
        return .success(KeyBlock(packets: packets).portable)
    }

    public var bytes: Bytes { packets.flatMap(\.encoded) }

    /// `primary` is nil for a revocation certificate.
    public var primary: Packet? { packets.first.flatMap { $0.tag == Packet.Tag.publicKey ? $0 : nil } }

    /// The signatures that claim to revoke the whole key, as a revocation certificate.
    package var revocations: Bytes { packets.filter(\.isKeyRevocation).flatMap(\.encoded) }

    /// Whether merging `other` into this key would add nothing.
    public func contains(_ other: KeyBlock) -> Bool { Set(packets).isSuperset(of: other.packets) }

    /// The primary and each subkey, with the packets that follow it.
    private var keys: [ArraySlice<Packet>] {
        let starts = packets.indices.filter { packets[$0].isPublicKey }
        return zip(starts, starts.dropFirst() + [packets.count]).map { packets[$0..<$1] }
    }

    private func key(_ fingerprint: String) throws -> ArraySlice<Packet>? {
        try keys.first { try $0.first?.fingerprint() == fingerprint }
    }

    public func packet(ofKey fingerprint: String) throws -> Packet? { try key(fingerprint)?.first }

    /// The envelope formats that a subkey reads. Ask this only of GnuPG's minimal export, where the one binding
    /// left is the newest good one.
    public func envelopeFormats(ofSubkey fingerprint: String) throws -> [String] {
        try key(fingerprint)?.last(where: \.isSubkeyBinding)?.envelopeFormats ?? []
    }

    /// The key with no subkey but this one, which stays small however often it is rotated.
    public func keeping(subkey fingerprint: String?) throws -> KeyBlock {
        KeyBlock(packets: Array(keys.first ?? []) + (try fingerprint.flatMap(key) ?? []))
    }

    /// Returns the key with no picture, and no user ID but those of this address. Nil if it has none of those.
    public func keeping(address: String) -> KeyBlock? {
        let wanted = address.lowercased()
        var isKept = true
        let kept = packets.filter { packet in
            guard packet.startsComponent else { return isKept }
            let userID = packet.tag == Packet.Tag.userID ? packet.body.text.lowercased().trimmed : ""
            isKept =
                packet.isPublicKey || userID == wanted
                || (userID.hasSuffix("<\(wanted)>") && userID.count { $0 == "<" } == 1)
            return isKept
        }
        return kept.contains { $0.tag == Packet.Tag.userID } ? KeyBlock(packets: kept) : nil
    }

    /// With the checksum, without which GnuPG 2.2 misreads some lengths.
    public func armored() throws -> String {
        let bytes = bytes
        var checksum: UInt32 = 0xB704CE
        for byte in bytes {
            checksum ^= UInt32(byte) << 16
            for _ in 0..<8 { checksum = checksum & 0x80_0000 == 0 ? checksum << 1 : checksum << 1 ^ 0x186_4CFB }
        }
        let lines = bytes.batches(of: 48).map(Base64.encode) + ["=" + Base64.encode(checksum.bigEndianBytes.suffix(3))]
        return Self.armor.beginLine + "\n" + lines.joined(separator: "\n") + "\n" + Self.armor.endLine
    }
}
