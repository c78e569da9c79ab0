import Model
import Octets

/// The MIME around an OpenPGP message (RFC 3156), with protected headers.
public enum PGPMIME {
    public static let messageArmor: Armor = Armor("PGP MESSAGE")
    public static let signatureArmor: Armor = Armor("PGP SIGNATURE")
    static let closing = "--=_pgp--".bytes

    /// The header of what is signed and encrypted: the draft's, marked so that readers take it for the real one.
    /// - Parameter outer: supplies the From, To, Date and Message-ID that the draft lacks.
    public static func protectedHeader(_ draft: HeaderBlock, outer: Bytes) -> Bytes {
        let type = draft.fields("content-type").last?.value ?? "text/plain; charset=utf-8".bytes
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
        try output.write([ASCII.lineFeed] + closing + [ASCII.lineFeed])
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
