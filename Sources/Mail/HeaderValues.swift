import Model
import Octets
import WorkerProtocol

extension HeaderBlock.Field {
    /// The value with its encoded words decoded. It may hold control characters.
    public var text: String { EncodedWords.decode(value) }

    /// Whether its encoded words are too many to decode.
    public var isPastLimit: Bool { !MailLimit.isCheapToDecode(value) }

    /// The value as one line that is safe to show. A sender's address that comments have broken up is put together.
    public var shown: String {
        let line = text.safeLine.trimmed
        guard name == "from", line.utf8.contains(UInt8(ascii: "(")) else { return line }
        let isBrokenUp = AddressScanner.entries(in: value[...]).contains { entry in
            AddressEntry(entry).mailbox.map { entry.raw.find($0.address.bytes) == nil } ?? false
        }
        return isBrokenUp ? AddressEntry.received(value).map(\.typed).joined(separator: ", ") : line
    }

    /// Whatever in the value a user could take for an address, in a name or a comment too, normalized.
    /// Nil if the parser failed on it, when it may hold any address.
    public var addressLikeWords: [String]? {
        guard let text = EncodedWords.decodedUnlessParserFails(value) else { return nil }
        // What stands in the clear counts whatever the parser makes of it.
        let unencoded = Self.addressLikeWords(in: value.text).filter { $0.allSatisfy(\.isASCII) && !$0.contains("?") }
        let words = (Self.addressLikeWords(in: text) + unencoded).distinct
        return try? words.map { word in
            word.allSatisfy(\.isASCII)
                ? word : try AddressSpelling.canonicalUnlessParserFails(word.chunk)?.lowercased() ?? word
        }
    }

    private static func addressLikeWords(in text: String) -> [String] {
        let words = text.safeLine.lowercased().split { $0.isWhitespace || "<>()[],;:\"".contains($0) }
        let addresses = words.filter { $0.drop { $0 != "@" }.contains(".") }
        return addresses.map { word in
            let withoutOpeningQuotes = word.drop { $0 == "'" }
            return String(withoutOpeningQuotes.reversed().drop { $0 == "'" }.reversed())
        }
    }
}

extension HeaderBlock {
    public func shown(_ name: String) -> String? { fields.first { $0.name == name }?.shown }

    /// The entries of every field with one of these names, in mail that came.
    public func entries(_ names: String...) -> [AddressEntry] {
        names.flatMap(fields).flatMap { AddressEntry.received($0.value) }
    }

    public var date: Seconds? {
        guard let value = value("date")?.prefix(200) else { return nil }

        return try? Parser.shared.ask(Requests.date, Bytes(value)) { $0.map(Self.possibleDates.contains) ?? true }
    }

    /// The years 1 to 9999 and a margin for zones, far from where arithmetic on a date could overflow.
    private static let possibleDates = -(1 << 36)...(1 << 38)

    /// The message IDs in a field, each in its angle brackets.
    public func messageIDs(_ name: String) -> [String] {
        guard let field = fields.first(where: { $0.name == name }) else { return [] }
        return MessageIDList.read(field.raw.drop { $0 != UInt8(ascii: ":") }.dropFirst().prefix(Self.longestIDList))
    }

    /// This limit has room for a thousand references.
    private static let longestIDList = 64 << 10

    /// The key in each Autocrypt field.
    public var autocryptKeys: [Bytes] {
        fields("autocrypt").map(\.value).compactMap { value in
            try? Parser.shared.ask(Requests.autocryptKey, value) { $0?.count ?? 0 <= value.count }
        }
    }
}
