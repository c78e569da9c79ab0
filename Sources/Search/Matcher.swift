import Mail
import Maildir
import Model
import Octets

/// Holds messages against a query, on as much as is known of them.
public struct Matcher: Sendable {
    public static let everything = Matcher(.everything, in: Maildir(""))

    public let query: Query
    /// The query's words, folded.
    let needles: [Query.Words: Bytes]
    let allWords: Set<Query.Words>
    /// For each thread that it names, its messages.
    public var threads: [ThreadID: Set<MessagePlace>] = [:]
    var tags = Tags()
    /// Rows of the index that are known to have all the needles, so that their text need not be read.
    var provenRows: Set<Int> = []
    private let maildir: Maildir

    init(_ query: Query, in maildir: Maildir) {
        self.query = query
        self.maildir = maildir
        var needles: [Query.Words: Bytes] = [:]
        for case .words(let words) in query.terms { needles[words] = Folding.fold(words.text) }
        self.needles = needles
        allWords = Set(needles.keys)
    }

    /// Returns nil if that depends on what is not given.
    /// - Parameter found: those of the query's words that the message has.
    func matches(_ entry: Entry, metadata: Metadata? = nil, found: Set<Query.Words>? = nil) -> Bool? {
        query.holds { term in
            switch term {
            case .flag(let flag): entry.hasFlag(flag)
            case .folder(let name): entry.folder.name(in: maildir) == name
            case .account(let name): maildir.account(of: entry.folder)?.name == name
            case .tag(let name): metadata.map { tags.has(name, $0.tagKey(at: entry)) }
            case .saved: false
            case .textSigned: metadata?.isTextSigned
            case .thread(let thread): threads[thread]?.contains(entry.place) ?? false
            case .date(let range): metadata.map { range.contains($0.date) }
            case .status(let status): metadata.map { $0.status == status }
            case .sender(let sender): metadata.map { Self.isFrom(sender, $0) }
            case .words(let words): found?.contains(words)
            }
        }
    }

    /// - Parameter text: all of a searchable text, or its head.
    public func words(in text: Bytes) -> Set<Query.Words> {
        Set(
            needles.filter {
                Self.holds(Self.stretch(of: $0.key.field, in: text[...]), $0.value, asWord: $0.key.isWhole)
            }.keys)
    }

    /// The same in constant memory, and reading no further than it must.
    public func words(in text: SearchableText) throws -> Set<Query.Words> {
        var found = words(in: text.head())
        var missing = needles.filter { !found.contains($0.key) && ($0.key.field ?? .body) == .body }
        // A whole word needs room for a character on each side.
        let overlap = 8 + (missing.values.map(\.count).max() ?? 0)
        let blank = Blob([ASCII.lineFeed])
        for open in text.body() where !missing.isEmpty {
            let pieces = Producer(joining: [blank.source(), try open(), blank.source()]).overlapping(by: overlap)
            while !missing.isEmpty, let piece = try pieces.next() {
                for (words, needle) in missing
                where words.isWhole ? Self.hasWord(needle, inside: piece) : piece.find(needle) != nil {
                    found.insert(words)
                    missing[words] = nil
                }
            }
        }
        return found
    }

    /// No text at all asks whether the field has any.
    private static func holds(_ stretch: Chunk, _ needle: Bytes, asWord: Bool) -> Bool {
        guard !needle.isEmpty else { return !stretch.withoutLineEnd.isEmpty }
        return asWord
            ? hasWord(needle, inside: [ASCII.lineFeed] + stretch + [ASCII.lineFeed]) : stretch.find(needle) != nil
    }

    /// A hit at the very edge of `text` does not count, since the word may go on beyond it.
    private static func hasWord(_ word: Bytes, inside text: Chunk) -> Bool {
        let endsWord = { (neighbour: Unicode.Scalar?) in
            neighbour.map { $0 != "\u{FFFD}" && !$0.properties.isAlphabetic && $0.properties.numericType == nil }
                ?? false
        }
        var from = text.startIndex
        while !word.isEmpty, let start = text.find(word, from: from) {
            let (before, after) = (text[..<start].suffix(4).text, text[(start + word.count)...].prefix(4).text)
            if endsWord(before.unicodeScalars.last), endsWord(after.unicodeScalars.first) { return true }
            from = start + 1
        }
        return false
    }

    private static func stretch(of field: Query.Field?, in text: Chunk) -> Chunk {
        guard let field else { return text }
        let start = (0..<field.rawValue).reduce(text.startIndex) { start, _ in text.line(at: start).endIndex }
        return field == .body ? text[start...] : text.line(at: start)
    }

    /// A From that names a contact counts only where nobody has signed.
    private static func isFrom(_ sender: Query.Sender, _ metadata: Metadata) -> Bool {
        let isNamed = metadata.fromAddresses.contains(where: sender.addresses.contains)
        guard let fingerprint = sender.fingerprint else { return isNamed }
        return (metadata.author ?? metadata.claimedSender) == fingerprint
            || (isNamed && [.plain, .archived, .unsigned].contains(metadata.status))
    }
}
