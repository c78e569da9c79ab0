import Model
import Octets

/// Signed text that came in the clear. Around it stand boundaries, labels and armor that the signature leaves out, and
/// in which anyone can put words that another reader would show.
public enum SignedFrame {
    /// The first part of a multipart/signed, as it was sent.
    case entity(Chunk)
    /// The text of a cleartext signature, as GnuPG checked it.
    case text(Chunk)

    private static let signatureFields: Set<String> = [
        "content-type:application/pgp-signature", "content-type:application/pgp-signature;name=signature.asc",
        "content-disposition:inline", "content-disposition:attachment",
        "content-disposition:attachment;filename=signature.asc", "content-description:openpgpdigitalsignature",
        "content-transfer-encoding:7bit",
    ]

    /// Whether `mail` is the signed text in a frame that holds nothing more than it must.
    public func isAll(of mail: Message) throws -> Bool {
        let labels = mail.header.fields.filter { $0.name.hasPrefix("content-") }.map(\.name)
        let encoding = mail.header.value("content-transfer-encoding")?[...].lowercasedASCII ?? "7bit"
        guard mail.header.isWellFormed, labels == labels.distinct, ["7bit", "8bit"].contains(encoding) else {
            return false
        }
        let root = try mail.structure()
        let body = try mail.body.read()
        switch self {
        case .entity(let entity):
            guard root.mediaType == "multipart/signed", let boundary = root.parameters["boundary"] else { return false }
            return Self.isBare(body, around: entity, delimiter: "--\(boundary)".bytes)
        case .text(let text):
            // Readers differ on other charsets, some of which have a ¥ where ASCII has a $.
            let charset = CharsetLabel(root.parameters["charset"])
            let isASCII = text.allSatisfy { $0 < 0x80 }
            let readsAsSigned = charset.isUTF8 ? text.text.chunk == text : isASCII && charset.name == "windows-1252"
            let isPlain = root.mediaType == "text/plain" && root.parameters["format"] == nil && root.fileName == nil
            return isPlain && readsAsSigned && Self.isBare(body, around: text)
        }
    }

    private static func isBare(_ body: Chunk, around entity: Chunk, delimiter: Bytes) -> Bool {
        // Parsers differ on whether a line that only starts with the delimiter is one.
        guard !entity.isEmpty, entity.find(delimiter) == nil, let start = body.find(Bytes(entity)) else { return false }
        let after = body[(start + entity.count)...].trimmed
        guard body[..<start].trimmed == delimiter[...], after.line(at: after.startIndex).trimmed == delimiter[...],
            after.reversed().starts(with: (delimiter + "--".bytes).reversed())
        else { return false }
        let part = after.dropFirst(after.line(at: after.startIndex).count).dropLast(delimiter.count + 2)
        let header = HeaderBlock(Bytes(part))
        let isUsual = header.fields.allSatisfy { field in
            let squeezed = field.raw.filter { !$0.isSpace && $0 != UInt8(ascii: "\"") }
            return signatureFields.contains(squeezed.map(\.lowercased).text)
        }
        return isUsual && isBareSignature(part.dropFirst(header.bodyOffset).trimmed.lines.map(\.trimmed)[...])
    }

    private static func isBare(_ body: Chunk, around text: Chunk) -> Bool {
        var lines = body.trimmed.lines.map(\.withoutLineEnd)[...]
        guard lines.popFirst() == "-----BEGIN PGP SIGNED MESSAGE-----".chunk, let hash = lines.popFirst(),
            hash.starts(with: "Hash: SHA".utf8), Int(hash.dropFirst(9).text) != nil,
            hash.count <= 12, lines.popFirst()?.isEmpty == true
        else { return false }
        for signed in text.lines.map(\.withoutLineEnd) {
            // Any line may be given the escape, which a reader of the raw text would take for a minus sign.
            let needsEscape = signed.first == UInt8(ascii: "-") || signed.starts(with: "From ".utf8)
            guard lines.popFirst() == (needsEscape ? "- ".chunk + signed : signed) else { return false }
        }
        return isBareSignature(lines)
    }

    /// Armor with no header and no line that is not data.
    private static func isBareSignature(_ armor: ArraySlice<Chunk>) -> Bool {
        var lines = armor
        guard lines.popFirst() == PGPMIME.signatureArmor.beginLine.chunk.trimmed, lines.popFirst()?.isEmpty == true,
            lines.popLast() == PGPMIME.signatureArmor.endLine.chunk.trimmed
        else { return false }
        if let checksum = lines.last, checksum.count == 5, checksum.first == UInt8(ascii: "=") { lines.removeLast() }
        let digits = Bytes(lines.joined())
        let isWrappedEvenly = lines.dropLast().allSatisfy { $0.count == lines.first?.count && $0.count >= 64 }
        return isWrappedEvenly && Base64.encode(Base64.decode(digits[...])).utf8.elementsEqual(digits)
    }
}
