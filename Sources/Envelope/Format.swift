import Crypto
import Model
import Octets
import Platform

/// The fixed parts of the envelope, which mayfly-envelope(5) describes.
public enum Format {
    public static let maximumRecipients: Int = 1000
    public static let maximumKeyBlockSize: Int = 64 << 10

    static let magic = EnvelopeStart.magic
    static let chunkSize = 65_536
    static let maximumMailRecordSize = 1 << 20
    static let recordHeaderSize = 5
    static let keySize = 32
    static let ticketIDSize = 16

    /// The Padmé length that hides a payload of `length` bytes among others.
    static func paddedLength(_ length: Int) -> Int {
        func log2(_ number: Int) -> Int { Int.bitWidth - 1 - number.leadingZeroBitCount }
        let length = max(length, 1024)
        let step = 1 << (log2(length) - log2(log2(length)) - 1)
        return (length + step - 1) / step * step
    }

    static func archiveInfo() throws -> HPKE.Info { try HPKE.Info("mayfly/1 archive".bytes) }

    static func mac(fileKey: Secret, over header: Bytes) throws -> Secret {
        try hmac(try hmac(fileKey, "mayfly/1 header".bytes), header)
    }

    static func payloadCipher(fileKey: Secret, id: Bytes) throws -> AEAD {
        try AEAD(key: try hmac(fileKey, "mayfly/1 payload".bytes, id))
    }

    static func nonce(chunk counter: UInt64, isLast: Bool) -> Bytes {
        [0, 0, 0] + counter.bigEndianBytes + [isLast ? 1 : 0]
    }

    static func signedBytes(digest: Bytes) -> Bytes { digest + "mayfly/1 signature".utf8 }

    /// Hides the file key under a ticket's leaf, or uncovers it again.
    static func mask(_ key: Secret, leaf: Secret, stanzaEnc: Bytes) throws -> Secret {
        try key.xor(try hmac(leaf, "mayfly/1 key".bytes, stanzaEnc))
    }
}

/// What differs between the formats, by their version.
public enum Suite: UInt8, Sendable {
    case classical = 1
    case postQuantum = 2

    init(_ kem: KEM) { self = kem == .hybrid ? .postQuantum : .classical }

    var kem: KEM { self == .postQuantum ? .hybrid : .p256 }

    func stanzaSize(of kind: Kind) -> Int {
        kem.encSize + (kind == .letter ? RecipientInfo.size(in: self) : Format.keySize) + AEAD.tagSize
    }

    func letterInfo(recipient: Bytes) throws -> HPKE.Info {
        try HPKE.Info("mayfly/\(rawValue) letter".bytes + recipient, kem: kem)
    }

    func ticketInfo(holder: Bytes, issuer: Bytes) throws -> HPKE.Info {
        try HPKE.Info("mayfly/\(rawValue) ticket".bytes + holder + issuer, kem: kem)
    }
}

enum Kind: UInt8 {
    case letter = 1
    case archive = 2

    var maximumStanzas: Int { self == .letter ? Format.maximumRecipients : 1 }
}

/// The record types stand in the order in which a payload must hold them.
enum RecordType: UInt8 {
    case terms = 1
    case keyBlock, mail, padding, signature
    /// An archive's marks, or a letter's card.
    case extra = 128

    static let firstSkippable: UInt8 = 128
}
