import KeyBlock
import Mail
import Model
import Octets

/// OpenPGP data in a mail.
enum PGPItem {
    /// PGP/MIME: ciphertext whose plaintext is a MIME entity.
    case encryptedEntity(Bytes)
    /// PGP/MIME: an entity as it was sent, and its detached signature.
    case signedEntity(Chunk, signature: Bytes)
    case inline(Bytes, charset: String?)
    case clearSigned(Bytes, charset: String?)
    case file(PGPFile)

    /// Each costs a run of GnuPG.
    static let maximumPerMail = 8

    /// Whether it is ciphertext that stands for the mail's own text, and not for an attachment.
    var isEncryptedText: Bool {
        switch self {
        case .encryptedEntity: true
        case .inline(let message, _): Packet.startsEncryptedMessage(message[...])
        case .file(let file): file.isEncrypted && file.name == nil
        case .signedEntity, .clearSigned: false
        }
    }

    /// - Parameter isCheckable: whether we have the key that a signature names. What we cannot check stays in the
    ///   mail as ordinary text.
    /// - Parameter room: how many more the mail may have.
    static func find(
        in root: Part, room: Int = maximumPerMail, notice: (String) -> Void = { _ in },
        isCheckable: (Bytes) throws -> Bool
    ) throws
        -> Extraction<PGPItem>
    {
        var ciphertexts = Set<Bytes>()
        var count = 0
        let extraction = try Extraction<PGPItem>.walk(try HTMLDuplicates.dropped(from: root), keepsStrayText: false) {
            part in
            guard count < room else { return nil }
            var extraction =
                try signed(part, isCheckable) ?? encrypted(part)
                ?? PGPFile(part).map { Extraction(found: [.file($0)], rest: nil) }
                ?? inline(part, room: room - count, isCheckable)
            // Webmail repeats the armor in an HTML alternative.
            extraction?.found.removeAll {
                if case .inline(let bytes, _) = $0 { !ciphertexts.insert(bytes).inserted } else { false }
            }
            count += extraction?.found.count ?? 0
            return extraction
        }
        if count >= room, try extraction.rest?.leaves.contains(where: mayHoldOpenPGP) == true {
            notice("it is past the limit of \(maximumPerMail) OpenPGP blocks in one mail, so the others are not opened")
        }
        return extraction.found.isEmpty ? Extraction(found: [], rest: root) : extraction
    }

    private static func mayHoldOpenPGP(_ leaf: Part) throws -> Bool {
        try PGPFile.isCiphertext(leaf.prefix(64)) || leaf.holds(anyOf: ["-----BEGIN PGP".bytes])
    }

    static func signed(_ part: Part, _ isCheckable: (Bytes) throws -> Bool) throws -> Extraction<PGPItem>? {
        guard part.mediaType == "multipart/signed", part.children.count >= 2,
            part.children[1].mediaType == "application/pgp-signature"
        else { return nil }
        let signature = binary(try part.children[1].bytes(), PGPMIME.signatureArmor)
        guard try isCheckable(signature), let entity = try part.firstPartAsSent() else { return nil }
        return Extraction(
            found: [.signedEntity(entity, signature: signature)], rest: try others(part.children.dropFirst(2)))
    }

    /// Goes by the parts and not by the container's type, which Exchange and others rewrite.
    private static func encrypted(_ part: Part) throws -> Extraction<PGPItem>? {
        var children = part.children
        let version = try children.dropLast().firstIndex {
            try $0.mediaType == "application/pgp-encrypted" || $0.prefix(32).trimmed == "Version: 1".chunk
        }
        guard let version, children[version + 1].encodedSize <= 2 * PGPLimit.size else { return nil }
        let ciphertext = binary(try children[version + 1].bytes(), PGPMIME.messageArmor)
        guard part.mediaType == "multipart/encrypted" || Packet.startsEncryptedMessage(ciphertext[...]) else {
            return nil
        }
        children.removeSubrange(version...version + 1)
        return Extraction(found: [.encryptedEntity(ciphertext)], rest: try others(children[...]))
    }

    private static func inline(_ part: Part, room: Int, _ isCheckable: (Bytes) throws -> Bool) throws -> Extraction<
        PGPItem
    >? {
        guard case .leaf = part.content, part.isText || part.mediaType == "application/pgp", !part.isAttachment else {
            return nil
        }
        guard try part.mayHoldArmor(), part.encodedSize <= MailLimit.armorSize else {
            return try part.source().isBlank() ? Extraction(found: [], rest: nil) : nil
        }
        let text = try part.searchableText()
        guard !text.isBlank else { return Extraction(found: [], rest: nil) }
        let charset = part.parameters["charset"]
        var items = PGPMIME.messageArmor.blocks(in: text).filter { $0.bytes.first ?? 0 >= 0x80 }
            .map { block in
                // The part's label may be that of the armor alone.
                let charset = ArmorCharset.label(in: text[block.range]) ?? charset
                return (range: block.range, item: PGPItem.inline(block.bytes, charset: charset))
            }
        var unread = part.mediaType == "text/html" ? [] : text
        while items.count < room, let range = PGPMIME.clearSignedRange(in: unread) {
            unread = unread[range.upperBound...]
            guard !items.contains(where: { $0.range.overlaps(range) }) else { continue }
            let signature = PGPMIME.signatureArmor.blocks(in: text[range]).last
            guard try isCheckable(signature?.bytes ?? []) else { continue }
            let named = signature.flatMap { ArmorCharset.label(in: text[$0.range]) }
            let label = CharsetLabel(charset).isUTF8 ? named : charset
            items.append((range, .clearSigned(Bytes(text[range]), charset: label)))
        }
        let kept = items.sorted { $0.range.lowerBound < $1.range.lowerBound }.prefix(room)
        return kept.isEmpty
            ? nil : Extraction(found: kept.map(\.item), rest: part.leftover(of: text, without: kept.map(\.range)))
    }

    private static func binary(_ data: Chunk, _ armor: Armor) -> Bytes {
        armor.blocks(in: data).first?.bytes ?? Bytes(data)
    }

    private static func others(_ parts: ArraySlice<Part>) throws -> Part? {
        let visible = try parts.filter { try !($0.isText && $0.source().isBlank()) }
        return visible.isEmpty ? nil : Part(mixing: visible)
    }
}
