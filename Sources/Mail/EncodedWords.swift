import Octets
import ParserProtocol

enum EncodedWords {
    /// What the 75 bytes of a word (RFC 2047 2) leave for its text.
    private static let longestText = 63

    /// As words that may stand for a name in an address. Not the parser's work, since it goes outside the envelope.
    static func encode(_ name: String) -> String {
        var texts = [""]
        for scalar in name.unicodeScalars {
            let spelled = scalar.utf8.map(escaped).joined()
            if texts[texts.count - 1].utf8.count + spelled.utf8.count > longestText { texts.append("") }
            texts[texts.count - 1] += spelled
        }
        return texts.map { "=?UTF-8?Q?\($0)?=" }.joined(separator: "\n ")
    }

    private static func escaped(_ byte: UInt8) -> String {
        if byte == ASCII.space { return "_" }
        return byte.isLetterOrDigit ? [byte].text : "=" + [byte].hex.uppercased()
    }
    /// A field's value, or a piece of it, as text. It may hold control characters. Undecoded if the parser fails.
    static func decode(_ value: Bytes) -> String { decodedUnlessParserFails(value) ?? CharsetLabel.guess(value[...]) }

    static func decodedUnlessParserFails(_ value: Bytes) -> String? {
        guard value[...].find("=?".bytes) != nil, MailLimit.isCheapToDecode(value) else {
            return CharsetLabel.guess(value[...])
        }
        return OrdinaryWords.decode(value[...]) ?? (try? Parser.shared.ask(Requests.decodedText, value))
    }
}
