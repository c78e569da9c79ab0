import Octets
import WorkerProtocol

enum EncodedWords {
    /// What the 75 bytes of a word (RFC 2047 2) leave for its text.
    private static let longestText = 63
    private static let wordStart = "=?UTF-8?Q?"

    /// Encodes a name as words that may stand for a name in an address. Not the parser's work, since it goes outside
    /// the envelope.
    static func encode(_ name: String) -> String {
        var texts = [""]
        for scalar in name.unicodeScalars {
            let spelled = scalar.utf8.map(escaped).joined()
            if texts[texts.count - 1].utf8.count + spelled.utf8.count > longestText { texts.append("") }
            texts[texts.count - 1] += spelled
        }
        return texts.map { "\(wordStart)\($0)?=" }.joined(separator: "\n ")
    }

    private static func escaped(_ byte: UInt8) -> String {
        if byte == ASCII.space { return "_" }
        return byte.isLetterOrDigit ? [byte].text : "=" + [byte].hex.uppercased()
    }
    /// A field's value, or a piece of it, as text. It may hold control characters. Undecoded if the parser fails.
    static func decode(_ value: Bytes) -> String { decodedUnlessParserFails(value) ?? value.text }

    static func decodedUnlessParserFails(_ value: Bytes) -> String? {
        let isPlain = value[...].find("=?".bytes) == nil && String(validating: value, as: UTF8.self) != nil
        guard !isPlain, MailLimit.isCheapToDecode(value) else { return value.text }
        return ownName(in: value[...]) ?? (try? Parser.shared.ask(Requests.decodedText, value))
    }

    /// Undoes `encode`, before any address. Delivery judges a letter by the From of its carrier, and starts no parser.
    private static func ownName(in value: Chunk) -> String? {
        let written = value.prefix { $0 != UInt8(ascii: "<") }.trimmed
        let address = value[written.endIndex...]
        let words = written.split(whereSeparator: \.isSpace)
        let texts = words.flatMap { $0.dropFirst(wordStart.utf8.count).dropLast(2) }
        var decoder = QuotedPrintableDecoder()
        let name = decoder.decode(texts.map { $0 == UInt8(ascii: "_") ? ASCII.space : $0 }[...]).text
        let isOwn = encode(name).chunk.split(whereSeparator: \.isSpace) == words
        return isOwn && address.find("=?".bytes) == nil ? name + address.text : nil
    }
}
