import Model
import Platform

/// Refuses MIME that would cost GMime too much. Any line that looks like a header field counts as one.
struct ParsingCost {
    private static let addressFields: Set = ["from", "to", "cc", "bcc", "sender", "reply-to"]

    private var (fields, parts) = (0, 0)
    /// Since the last empty line.
    private var (addressFields, addressColons) = (0, 0)
    /// Of the field that the last line belongs to; the name is empty for other text.
    private var (name, length, encodedWords) = ("", 0, 0)

    static func check(_ mime: Chunk) throws {
        var cost = ParsingCost()
        for line in mime.lines { try cost.add(line) }
    }

    private mutating func add(_ line: Chunk) throws {
        if line.withoutLineEnd.isEmpty { (addressFields, addressColons) = (0, 0) }
        if line.first != ASCII.space, line.first != ASCII.tab {
            (name, length, encodedWords) = (
                line.find(UInt8(ascii: ":")) == nil ? "" : HeaderBlock.name(ofLine: line), 0, 0
            )
            fields += name.isEmpty ? 0 : 1
            parts += name == "content-type" ? 1 : 0
            addressFields += Self.addressFields.contains(name) ? 1 : 0
        }
        guard !name.isEmpty else { return }
        length += line.count
        encodedWords += MailLimit.encodedWords(in: line)
        if Self.addressFields.contains(name) { addressColons += line.count { $0 == UInt8(ascii: ":") } }

        guard parts <= MailLimit.parts else { throw MailLimit.exceeded("\(MailLimit.parts) MIME parts") }
        guard fields <= MailLimit.headerLines else {
            throw MailLimit.exceeded("\(MailLimit.headerLines) header lines in its parts")
        }
        guard addressFields <= MailLimit.addressFields, addressColons <= MailLimit.addressColons else {
            throw MailLimit.exceeded("\(MailLimit.addressFields) address fields or groups in one header")
        }
        guard length <= MailLimit.contentFieldSize || !name.hasPrefix("content-"),
            MailLimit.isCheapToDecode(encodedWords: encodedWords, length: length)
        else { throw MailLimit.exceeded("size for one header field") }
    }
}
