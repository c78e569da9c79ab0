import Model
import Platform

/// The MIME around an OpenPGP message (RFC 3156), with protected headers.
public enum PGPMIME {
    public static let messageArmor: Armor = Armor("PGP MESSAGE")
    public static let signatureArmor: Armor = Armor("PGP SIGNATURE")

    /// The header of what is signed and encrypted: the draft's, marked so that readers take it for the real one.
    /// - Parameter outer: supplies the From, To, Date and Message-ID that the draft lacks.
    public static func protectedHeader(_ draft: HeaderBlock, outer: Bytes) -> Bytes {
        let type = draft.value("content-type") ?? "text/plain; charset=utf-8".bytes
        var header = "Content-Type: ".bytes + type.reversed().drop { $0 == UInt8(ascii: ";") }.reversed()
        header += ";\n protected-headers=\"v1\"\n".utf8
        header += draft.fields.filter { $0.name != "content-type" }.flatMap(\.normalized)
        header += HeaderBlock(outer).fields.filter { !draft.has($0.name) }.flatMap(\.raw)
        return header + [ASCII.lineFeed]
    }

    public static func write(armored ciphertext: Blob, fields: Bytes, to output: any ByteSink) throws {
        let opening = """
            Subject: ...
            MIME-Version: 1.0
            Content-Type: multipart/encrypted; protocol="application/pgp-encrypted";
             boundary="=_pgp"

            --=_pgp
            Content-Type: application/pgp-encrypted

            Version: 1

            --=_pgp
            Content-Type: application/octet-stream; name="encrypted.asc"
            Content-Disposition: inline; filename="encrypted.asc"


            """
        try output.write(fields + opening.utf8)
        try ciphertext.copy(to: output)
        try output.write("\n--=_pgp--\n")
    }

    /// The fields that a reader shows or answers to.
    private static let userFacing: Set = [
        "from", "to", "cc", "reply-to", "subject", "date", "message-id", "in-reply-to", "references",
    ]

    /// The fields, other than Content ones, of a message whose `layers` run from the outermost in: each user-facing
    /// field comes from the innermost layer that has it.
    public static func mergedFields(_ layers: [HeaderBlock]) -> Bytes {
        var fields = layers.first?.fields.filter { !$0.name.isEmpty && !$0.name.hasPrefix("content-") } ?? []
        for layer in layers.dropFirst() {
            let protected = layer.fields.filter { userFacing.contains($0.name) }
            let names = Set(protected.map(\.name))
            fields = fields.filter { !names.contains($0.name) } + protected
        }
        return fields.flatMap(\.normalized)
    }

    /// An ordinary message with these fields and the content of a decrypted entity.
    public static func message(fields: Bytes, content entity: Message) throws -> Bytes {
        let isEntity = entity.header.looksLikeMail || entity.header.fields.isEmpty
        let described = isEntity ? entity.header.fields.filter { $0.name.hasPrefix("content-") } : []
        let header = fields + described.flatMap(\.normalized) + [ASCII.lineFeed]
        let body = try (isEntity ? entity.body : entity.bytes).read()
        return header + (body.contains(0) ? Bytes(body) : body.withLineEnds([ASCII.lineFeed]))
    }

    /// The first cleartext-signed block that starts a line, if it is complete.
    public static func clearSignedRange(in text: Chunk) -> Range<Int>? {
        let begin = "-----BEGIN PGP SIGNED MESSAGE-----".bytes
        var from = text.startIndex
        while let start = text.find(begin, from: from) {
            from = start + begin.count
            guard start == text.startIndex || text[start - 1] == ASCII.lineFeed else { continue }
            return text.find("\n-----END PGP SIGNATURE-----".bytes, from: from).map {
                start..<text.line(at: $0 + 1).endIndex
            }
        }
        return nil
    }
}
