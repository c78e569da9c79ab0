import Model
import Octets
import Platform
import WorkerProtocol

/// Builds a MIME message from what a user wrote. A parser encodes the headers, and attachments stream past it.
/// Each mail gets a new one, which no other mail can have taken over.
public enum Composer {
    public static let addressFields: Set<String> = ["from", "to", "cc", "bcc", "reply-to"]

    /// Sendmail takes recipients from these too.
    private static let resentFields: Set<String> = ["resent-to", "resent-cc", "resent-bcc"]
    /// Longer text goes in base64, which needs no look at all of it first.
    private static let longestReadableText = 4 << 20
    static let textType = "text/plain; charset=utf-8"

    /// - Parameter fields: names and values as typed, in any script. Empty ones are left out, and
    ///   a missing Date or Message-ID is added.
    public static func write(
        fields: [(name: String, value: String)], text: Blob, attachments: [OutgoingAttachment],
        isForSigning: Bool = false, to output: any ByteSink
    ) throws {
        let parser = Parser()
        let made = [("Date", OuterHeader.date(Clock.now)), ("Message-ID", try OuterHeader.freshMessageID())]
        let missing = made.filter { made in !fields.contains { $0.name == made.0 } }
        for (name, value) in fields + missing where !value.isEmpty {
            try output.write(try field(name, value.safeLine, by: parser))
        }
        try output.write("MIME-Version: 1.0\n")
        guard !attachments.isEmpty else {
            return try write(text: text, isForSigning: isForSigning, by: parser, to: output)
        }
        let boundary = "=_\(try Bytes.random(12).hex)"
        try output.write("Content-Type: multipart/mixed; boundary=\"\(boundary)\"\n\n--\(boundary)\n")
        try write(text: text, isForSigning: isForSigning, by: parser, to: output)
        for attachment in attachments {
            try output.write("\n--\(boundary)\n")
            try attachment.write(by: parser, to: output)
        }
        try output.write("\n--\(boundary)--\n")
    }

    /// One field of a header, from its value as typed.
    public static func field(_ name: String, _ value: String) throws -> Bytes { try field(name, value, by: Parser()) }

    private static func field(_ name: String, _ value: String, by parser: Parser) throws -> Bytes {
        if MessageIDList.fieldNames.contains(name.lowercased()) {
            return MessageIDList.field(name, MessageIDList.read(value.chunk))
        }
        // Addresses do not go through GMime, which would drop what it cannot read, and with it a recipient.
        if addressFields.contains(name.lowercased()) || resentFields.contains(name.lowercased()) {
            let entries = AddressEntry.typed(value.bytes).map(\.encoded)
            return "\(name): \(entries.joined(separator: ",\n "))\n".bytes
        }
        return try parser.make("the header", Requests.encodedField, NamedBytes(name: name, bytes: value.bytes))
    }

    private static func write(text: Blob, isForSigning: Bool, by parser: Parser, to output: any ByteSink) throws {
        guard text.count <= longestReadableText, try !isForSigning || !PGPMIME.isFragile(text) else {
            try output.write("Content-Type: \(textType)\nContent-Transfer-Encoding: base64\n\n")
            return try writeBase64(text, to: output)
        }
        try output.write(try parser.make("the mail", Requests.textPart, Bytes(try text.read())))
    }

    static func writeBase64(_ contents: Blob, to output: any ByteSink) throws {
        let base64 = Base64Writer(to: output)
        try contents.copy(to: base64)
        try base64.finish()
    }
}
