import Model
import Platform

/// The header fields that stay readable on the outside of sealed mail.
public enum OuterHeader {
    /// From, To and Cc of the draft, a Date, and a Message-ID that says nothing of the draft's.
    /// - Parameters:
    ///   - sender: for a draft with no From.
    ///   - recipients: for a draft that names nobody.
    public static func forLetter(_ draft: HeaderBlock, sender: Address?, recipients: [Address]) throws -> Bytes {
        var fields = draft.soundFields.filter { ["from", "to", "cc", "date"].contains($0.name) }.flatMap(\.normalized)
        let copied = HeaderBlock(fields)
        if !copied.has("from"), let sender { fields += "From: \(sender.encoded)\n".utf8 }
        if !["to", "cc", "bcc"].contains(where: draft.has), !recipients.isEmpty {
            fields += "To: \(recipients.map(\.encoded).joined(separator: ",\n "))\n".utf8
        }
        if !copied.has("date") { fields += "Date: \(date(Clock.now))\n".utf8 }
        return fields + "Message-ID: \(try freshMessageID())\n".utf8
    }

    /// The fields of ordinary mail that match `patterns`: names in lower case, each perhaps ending in "*".
    public static func forArchive(_ mail: HeaderBlock, keeping patterns: [String]) -> Bytes {
        mail.soundFields.filter { field in
            // These would describe the carrier wrongly, or let a sender speak for us or for the mail reader.
            guard !field.name.hasPrefix("content-"), !field.name.hasPrefix("x-mayfly"),
                !["mime-version", "status", "x-status"].contains(field.name)
            else { return false }
            return patterns.contains {
                $0.utf8.last == UInt8(ascii: "*") ? field.name.utf8.starts(with: $0.utf8.dropLast()) : field.name == $0
            }
        }.flatMap(\.normalized)
    }

    /// In UTC, which does not tell where the sender is.
    static func date(_ time: Seconds) -> String { Clock.format(time, "%a, %d %b %Y %H:%M:%S +0000", utc: true) }

    static func freshMessageID() throws -> String { "<\(try Bytes.random(16).hex)@mayfly.invalid>" }
}
