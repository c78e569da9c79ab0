import Model
import Octets

/// Whether bytes are a mail or just text. The sender and the reader both ask here, so that no line is a header to one
/// and text to the other.
public enum MailOrText {
    public enum Outgoing: Equatable, Sendable {
        case mail
        /// All of it is body text. `addressing` says whether To and Cc lines at its start still name the recipients.
        case text(addressing: Addressing)
        /// It was meant for a mail, and as text it would show what recipients must not see.
        case hidesPrivateField(name: String, brokenLine: Int)
        case savedAsUTF16
    }

    public enum Addressing: Equatable, Sendable {
        case none
        /// Every address in its first paragraph stands in the sound fields before the broken line.
        case leadingFields
        case doubtful(brokenLine: Int)
    }

    /// Recipients must not see these.
    public static let privateFields: Set<String> = ["bcc", "resent-bcc", "x-mayfly", "x-mayfly-excerpt"]

    private static let addressFields: Set<String> = ["to", "cc", "resent-to", "resent-cc"]
    /// Date is not among them, nor a From with no address: notes start with those too.
    private static let mailFields: Set<String> = addressFields.union(privateFields).union([
        "subject", "message-id", "mime-version", "content-type", "content-transfer-encoding",
    ])

    /// Every line up to the first empty one is a field, and one of them is a field of mail.
    public static func isMail(_ header: HeaderBlock) -> Bool {
        brokenLine(in: header) == nil && startsLikeMail(header)
    }

    /// Whether a field of mail comes before any line that is no field. Mail that arrives is often no better.
    public static func startsLikeMail(_ header: HeaderBlock) -> Bool {
        header.soundFields.contains { field in
            mailFields.contains(field.name) || (field.name == "from" && field.raw.contains(UInt8(ascii: "@")))
        }
    }

    /// - Parameter start: the first bytes of the input, which `header` was split from.
    public static func outgoing(_ header: HeaderBlock, start: Chunk) -> Outgoing {
        if isMail(header) { return .mail }
        // In UTF-16 each letter of a field's name has a zero beside it, and a Bcc must not pass for text.
        let isUTF16 = start.prefix(8).contains(0)
        let saved = start.asSavedText.filter { !isUTF16 || $0 != 0 }[...]
        if isUTF16, isMail(HeaderBlock(Bytes(saved))) { return .savedAsUTF16 }
        let broken = brokenLine(in: header) ?? 1
        let names = firstParagraph(of: saved).map { meantName(of: $0.trimmed) }
        if let name = names.first(where: privateFields.contains) {
            return .hidesPrivateField(name: name, brokenLine: broken)
        }
        guard names.contains(where: addressFields.contains) else { return .text(addressing: .none) }
        let after = header.fields.dropFirst(header.soundFields.count)
        let endsInList = header.soundFields.last.map { addressFields.contains($0.name) } ?? false
        let isClear =
            header.mboxLine.isEmpty && !after.contains { mayNameSomeone($0.raw.trimmed, endsInList: endsInList) }
        let hasLeadingFields = header.soundFields.contains { addressFields.contains($0.name) }
        let isSound = isClear && hasLeadingFields && !header.soundFields.contains(where: hasStrayBytes)
        return .text(addressing: isSound ? .leadingFields : .doubtful(brokenLine: broken))
    }

    /// The number of the first line that keeps the header from being well formed.
    public static func brokenLine(in header: HeaderBlock) -> Int? {
        if !header.mboxLine.isEmpty, !MboxLine.isGenuine(header.mboxLine) { return 1 }
        guard let index = header.fields.firstIndex(where: { $0.name.isEmpty || hasStrayBytes($0) }) else { return nil }
        let before = [header.mboxLine] + header.fields[..<index].map(\.raw)
        return before.joined().count { $0 == ASCII.lineFeed } + 1
    }

    /// - Parameter endsInList: whether the header broke off in an address field, which the line may go on with.
    private static func mayNameSomeone(_ line: Chunk, endsInList: Bool) -> Bool {
        let words = line.split(whereSeparator: \.isSpace)
        let addresses = words.count { $0.contains(UInt8(ascii: "@")) }
        return addressFields.contains(meantName(of: line))
            || (addresses > 0 && (endsInList || addresses == words.count))
    }

    /// The name of a field, also of one that lacks its colon, as in "Bcc kim@example.org".
    private static func meantName(of line: Chunk) -> String {
        let name = HeaderBlock.name(ofLine: line)
        let words = line.split(maxSplits: 2, whereSeparator: \.isSpace)
        let hasAddress = words.count > 1 && words[1].contains(UInt8(ascii: "@"))
        return name.isEmpty && hasAddress ? words[0].lowercasedASCII : name
    }

    /// Other programs end a line at a lone CR, and a field at a NUL.
    private static func hasStrayBytes(_ field: HeaderBlock.Field) -> Bool {
        field.raw.find(0) != nil || field.raw.lines.contains { $0.withoutLineEnd.find(ASCII.carriageReturn) != nil }
    }

    /// Returns the first paragraph, with any line ends, and after any empty lines.
    private static func firstParagraph(of text: Chunk) -> [Chunk] {
        let lines = text.drop(while: \.isSpace).lines.prefix { !$0.withoutLineEnd.isEmpty }
        return lines.flatMap { $0.split(separator: ASCII.carriageReturn) }
    }
}
