import Octets

/// A mistake in a query, and where it is.
public struct QueryFault: Error, Equatable, Sendable {
    /// The offset is in bytes.
    public let offset: Int
    public let what: String
    public let hint: String
}

struct QueryToken {
    enum Kind: Equatable {
        case opening, closing, minus
        /// A prefix that is known, without its colon. Its value is the next token.
        case prefix(QueryPrefix)
        case word(String)
        case phrase(String)
    }

    let kind: Kind
    let offset: Int
}

public enum QueryPrefix: String, CaseIterable, Sendable {
    case from, to, subject, attachment, body, id, mid, date, folder, account, thread, `is`, tag, status, word, query

    private static let ofOtherPrograms: [String: QueryPrefix] = [
        "cc": .to, "bcc": .to, "has": .is, "flag": .is, "in": .folder, "maildir": .folder, "before": .date,
        "after": .date, "filename": .attachment, "msgid": .id,
    ]

    /// The one that this word starts with, or misses by a typo.
    public static func resembling(_ word: String) -> QueryPrefix? {
        let name = word.prefix { $0 != ":" }.lowercased()
        guard word.dropFirst(name.count + 1).first.map({ $0 != "/" && $0 != " " }) == true else { return nil }
        if let exact = QueryPrefix(rawValue: name) { return exact }
        let alike = allCases.map(\.rawValue).filter { $0.first == name.first }
        return ofOtherPrograms[name] ?? (name.count < 4 ? nil : name.closest(among: alike).flatMap(QueryPrefix.init))
    }
}

/// Cuts a query into tokens.
struct QueryScanner {
    /// Editors and chat programs make the quotes curly.
    private static let quotes = ["\"", "“", "”", "„"].map(\.bytes)

    private var rest: Chunk
    private var tokens: [QueryToken] = []

    static func tokens(in text: String) throws(QueryFault) -> [QueryToken] {
        var scanner = QueryScanner(rest: text.chunk)
        while scanner.skipBlanks() { try scanner.addToken() }
        return scanner.tokens
    }

    private mutating func skipBlanks() -> Bool {
        while let length = blankLength { rest = rest.dropFirst(length) }
        return !rest.isEmpty
    }

    private var blankLength: Int? { rest.first?.isSpace == true ? 1 : rest.starts(with: "\u{A0}".utf8) ? 2 : nil }
    private var quoteLength: Int? { Self.quotes.first { rest.starts(with: $0) }?.count }

    private var isAtEndOfWord: Bool {
        rest.first.map("()".utf8.contains) ?? true || blankLength != nil || quoteLength != nil
    }

    private mutating func addToken() throws(QueryFault) {
        let offset = rest.startIndex
        let kind = try nextKind()
        tokens.append(QueryToken(kind: kind, offset: offset))
        guard case .prefix(let prefix) = kind, rest.isEmpty || blankLength != nil else { return }
        throw QueryFault(
            offset: offset, what: "'\(prefix.rawValue):' has no value", hint: "put it right after the colon")
    }

    private mutating func nextKind() throws(QueryFault) -> QueryToken.Kind {
        if quoteLength != nil { return .phrase(try takePhrase()) }
        if take("(") { return .opening }
        if take(")") { return .closing }
        if case .prefix = tokens.last?.kind { return .word(takeWord()) }
        if let prefix = QueryPrefix.allCases.first(where: { take($0.rawValue + ":") }) { return .prefix(prefix) }
        let isSign = rest.dropFirst().first.map { !$0.isSpace && !"-+)".utf8.contains($0) } ?? false
        if isSign, take("-") { return .minus }
        if isSign, take("+") { return try nextKind() }
        return .word(takeWord())
    }

    private mutating func take(_ text: String) -> Bool {
        guard rest.starts(caseless: text) else { return false }
        rest = rest.dropFirst(text.utf8.count)
        return true
    }

    private mutating func takeWord() -> String {
        let start = rest
        while !isAtEndOfWord { rest.removeFirst() }
        return start[..<rest.startIndex].text
    }

    /// Two quotes inside it stand for one.
    private mutating func takePhrase() throws(QueryFault) -> String {
        let offset = rest.startIndex
        rest = rest.dropFirst(quoteLength ?? 0)
        var phrase = Bytes()
        while !rest.isEmpty {
            if take("\"\"") {
                phrase.append(UInt8(ascii: "\""))
            } else if let length = quoteLength {
                rest = rest.dropFirst(length)
                return phrase.text
            } else {
                phrase.append(rest.removeFirst())
            }
        }
        throw QueryFault(offset: offset, what: "this quote is never closed", hint: "end the phrase with a quote")
    }
}
