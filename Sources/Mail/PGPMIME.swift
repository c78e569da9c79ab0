import Model
import Octets
import Platform

/// The MIME around an OpenPGP message (RFC 3156), with protected headers.
public enum PGPMIME {
    public static let messageArmor: Armor = Armor("PGP MESSAGE")
    public static let signatureArmor: Armor = Armor("PGP SIGNATURE")
    static let closing = "--=_pgp--".bytes

    /// The header of what is signed and encrypted: the draft's, marked so that readers take it for the real one.
    /// - Parameter outer: supplies the From, To, Date and Message-ID that the draft lacks.
    public static func protectedHeader(_ draft: HeaderBlock, outer: Bytes) -> Bytes {
        // A second Content-Type may be a line of the user's text, and readers differ on which one counts.
        let types = draft.fields("content-type").map(\.value)
        var header = Bytes()
        for type in types.isEmpty ? ["text/plain; charset=utf-8".bytes] : types {
            header += "Content-Type: ".bytes + type.reversed().drop { $0 == UInt8(ascii: ";") }.reversed()
            header += ";\n protected-headers=\"v1\"\n".utf8
        }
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
        try output.write([ASCII.lineFeed] + closing + [ASCII.lineFeed])
    }

    /// Writes the entity that is to be signed. Servers may alter 8-bit text and blanks at the end of a line, so such a
    /// body goes in base64 (RFC 3156 3). In a multipart, that is up to whoever made its parts.
    public static func writeSignable(_ mail: Message, to output: any ByteSink) throws {
        let encoding = mail.header.shown("content-transfer-encoding")?.lowercased() ?? "7bit"
        let isComposite = ["multipart/", "message/"].contains {
            mail.header.value("content-type")?[...].starts(caseless: $0) == true
        }
        let isRaw = !isComposite && !["base64", "quoted-printable"].contains(encoding)
        guard try isRaw && isFragile(mail.body) else {
            try output.write(protectedHeader(mail.header, outer: []))
            return try mail.body.copy(to: output)
        }
        try output.write(
            "Content-Transfer-Encoding: base64\n".bytes
                + protectedHeader(mail.header.without(["content-transfer-encoding"]), outer: []))
        try Composer.writeBase64(mail.body, to: output)
    }

    static func isFragile(_ text: Blob) throws -> Bool {
        let pieces = text.source().inWholeLines()
        while let piece = try pieces.next() {
            let isAtRisk = { (line: Chunk) in
                line.last?.isSpace == true || line.starts(with: "From ".utf8) || line.contains { $0 >= 0x80 }
            }
            if piece.lines.contains(where: { isAtRisk($0.withoutLineEnd) }) { return true }
        }
        return false
    }

    public static func write(
        signed entity: Blob, signature: Bytes, hash: String, fields: Bytes, to output: any ByteSink
    ) throws {
        let boundary = "=_\(try Bytes.random(12).hex)"
        let type =
            "multipart/signed; micalg=pgp-\(hash);\n protocol=\"application/pgp-signature\"; boundary=\"\(boundary)\""
        try output.write(fields + "MIME-Version: 1.0\nContent-Type: \(type)\n\n--\(boundary)\n".utf8)
        try entity.copy(to: output)
        try output.write("\n--\(boundary)\nContent-Type: application/pgp-signature; name=\"signature.asc\"\n\n")
        try output.write(signature + "\n--\(boundary)--\n".utf8)
    }

    /// The first cleartext-signed block that starts a line, if it is complete.
    public static func clearSignedRange(in text: Chunk) -> Range<Int>? {
        let begin = "-----BEGIN PGP SIGNED MESSAGE-----".bytes
        var from = text.startIndex
        while let start = text.find(begin, from: from) {
            from = start + begin.count
            guard start == text.startIndex || text[start - 1] == ASCII.lineFeed else { continue }
            // Whatever follows the END marker on its line is no part of the block.
            let end = "\n-----END PGP SIGNATURE-----".bytes
            return text.find(end, from: from).map { start..<$0 + end.count }
        }
        return nil
    }
}
