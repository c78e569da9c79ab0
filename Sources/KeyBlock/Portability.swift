import Octets

extension KeyBlock {
    /// The key block without the subkeys and signatures that some GnuPG cannot use, and may drop the whole key for.
    /// They go whichever GnuPG is installed, since a vault moves between machines and its keys travel in letters.
    package var portable: KeyBlock {
        var revocations: [Packet] = []
        var rest: [Packet] = []
        var isInUnknownSubkey = false
        for packet in packets.dropFirst() {
            if packet.startsComponent { isInUnknownSubkey = packet.isUnknownSubkey }
            if packet.isKeyRevocation {
                // A certificate that was appended to the key would otherwise go with the last subkey.
                revocations.append(packet)
            } else if !isInUnknownSubkey, !packet.isUnknownSignature {
                rest.append(packet)
            }
        }
        return KeyBlock(packets: packets.prefix(1) + revocations + rest)
    }
}

/// What is known here is what GnuPG 2.2 knows.
extension Packet {
    /// RSA in its three forms, Elgamal and DSA (RFC 9580 9.1).
    private static let algorithmsWithoutCurve: Set<UInt8> = [1, 2, 3, 16, 17]
    private static let eddsa: UInt8 = 22
    /// The curves go by their OIDs (RFC 9580 9.2).
    private static let curves: Set<String> = [
        "2a8648ce3d030107", "2b81040022", "2b81040023",  // NIST
        "2b2403030208010107", "2b240303020801010b", "2b240303020801010d",  // Brainpool
        "2b06010401da470f01", "2b060104019755010501",  // Ed25519, Curve25519
        "2b8104000a",  // secp256k1
    ]

    fileprivate var isUnknownSignature: Bool { tag == Tag.signature && !(2...4).contains(version) }

    fileprivate var isUnknownSubkey: Bool {
        guard tag == Tag.publicSubkey else { return false }
        return version != 4 || (try? hasKnownAlgorithm()) != true
    }

    private func hasKnownAlgorithm() throws -> Bool {
        // The algorithm comes after the version and the date.
        var reader = ByteReader(body.dropFirst(5), shortfall: Self.malformed)
        let algorithm = try reader.number(UInt8.self)
        guard [Self.ecdh, Self.ecdsa, Self.eddsa].contains(algorithm) else {
            return Self.algorithmsWithoutCurve.contains(algorithm)
        }
        let length = try reader.number(UInt8.self)
        return Self.curves.contains(try reader.take(Int(length)).hex)
    }
}
