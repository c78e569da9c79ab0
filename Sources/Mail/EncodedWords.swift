import Octets
import ParserProtocol

enum EncodedWords {
    /// A field's value, or a piece of it, as text. It may hold control characters. Undecoded if the parser fails.
    static func decode(_ value: Bytes) -> String { decodedUnlessParserFails(value) ?? Charset.guess(value[...]) }

    static func decodedUnlessParserFails(_ value: Bytes) -> String? {
        guard value[...].find("=?".bytes) != nil, MailLimit.isCheapToDecode(value) else {
            return Charset.guess(value[...])
        }
        return OrdinaryWords.decode(value[...]) ?? (try? Parser.shared.ask(Requests.decodedText, value))
    }
}
