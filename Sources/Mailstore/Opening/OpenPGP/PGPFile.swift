import KeyBlock
import Mail
import Model
import Octets

/// A part that is one OpenPGP message and nothing else, as an attachment that was encrypted by itself is.
struct PGPFile {
    private static let endings = [".pgp", ".gpg", ".asc"]
    /// What mailers call the message itself.
    private static let stockNames: Set = ["", "encrypted", "message", "msg"]

    let part: Part
    /// The OpenPGP message, without armor.
    let message: Bytes
    /// The name of what it holds, unless that is the mail's own text. No signature covers it.
    let name: String?
    let charset: String?

    var isEncrypted: Bool { Packet.startsEncryptedMessage(message[...]) }

    init?(_ part: Part) throws {
        guard case .leaf = part.content, part.encodedSize <= 2 * PGPLimit.size else { return nil }
        let written = part.fileName ?? ""
        let hasEnding = Self.endings.contains { written.lowercased().hasSuffix($0) }
        let stem = hasEnding ? String(written.dropLast(4)) : written
        self.part = part
        name = Self.stockNames.contains(stem.lowercased()) ? nil : stem

        let start = try part.prefix(64)
        if Self.isCiphertext(start) || ((hasEnding || written.isEmpty) && Self.mayBeSigned(start)) {
            (message, charset) = (Bytes(try part.bytes()), nil)
            return
        }
        // Armor in the text of a mail may have other text around it, and is found there.
        let isText = (part.isText || part.mediaType == "application/pgp") && !part.isAttachment
        guard !isText || (hasEnding && stem.contains(".")),
            start.asSavedText.trimmed.starts(with: "-----BEGIN PGP MESSAGE".utf8)
        else { return nil }
        let text = try part.bytes().asSavedText
        guard let block = PGPMIME.messageArmor.blocks(in: text).first, text[block.range.upperBound...].isBlank,
            block.bytes.first ?? 0 >= 0x80
        else { return nil }
        (message, charset) = (block.bytes, ArmorCharset.label(in: text[block.range]))
    }

    /// Tells ciphertext by more than its first byte, which many a text has too (RFC 9580 5.1, 5.3 and 5.8).
    static func isCiphertext(_ bytes: Chunk) -> Bool {
        var reader = ByteReader(bytes, shortfall: Packet.malformed)
        guard let (tag, _) = try? Packet.header(next: { try reader.number() }),
            let body = try? reader.bytes(10)
        else { return false }
        switch (tag, body[0]) {
        case (1, 3): return (1...36).contains(body[9])
        case (1, 6): return [0, 21, 33].contains(body[1])
        case (3, 4), (3, 5): return (1...13).contains(body[1])
        case (3, 6): return (7...13).contains(body[2])
        case (10, _): return body.starts(with: "PGP".utf8)
        default: return false
        }
    }

    /// A one-pass signature, or a compressed packet as GnuPG writes it.
    private static func mayBeSigned(_ bytes: Chunk) -> Bool {
        [[0x90, 13, 3], [0xC4, 13, 3], [0xA3, 1], [0xA3, 2], [0xA3, 3]].contains { bytes.starts(with: $0) }
    }
}
