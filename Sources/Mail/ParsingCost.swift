import Model
import Octets

/// Refuses MIME that would cost GMime too much. Only the headers of parts count, and whatever could be one.
struct ParsingCost {
    private static let addressFields: Set = ["from", "to", "cc", "bcc", "sender", "reply-to"]

    private var fieldCount = 0
    private var partCount = 0
    /// Nil once a boundary is written in a way that only GMime can read; then any line with two dashes may be one.
    private var boundaries: Set<Chunk>? = []
    private var hasDigest = false

    private var isInHeader = true
    private var header = Header()
    private var field = Field()

    private struct Header {
        var addressFields = 0
        var addressColons = 0
        /// Whether a message, and so another header, may follow it.
        var mayHoldMessage = false
    }

    private struct Field {
        /// Empty for a line that is no field.
        var name = ""
        var length = 0
        var encodedWords = 0
        /// Kept only of a Content-Type.
        var text = Bytes()
    }

    static func check(_ mime: Chunk) throws {
        var cost = ParsingCost()
        for line in mime.lines { try cost.add(line) }
    }

    private mutating func add(_ line: Chunk) throws {
        let isFolded = line.first == ASCII.space || line.first == ASCII.tab
        if isInHeader, !isFolded { endField() }
        if mayBeDelimiter(line) {
            isInHeader = true
            header.mayHoldMessage = header.mayHoldMessage || hasDigest
        }
        guard isInHeader else { return }
        guard !line.withoutLineEnd.isEmpty else {
            isInHeader = header.mayHoldMessage
            header = Header()
            return
        }
        if !isFolded { startField(named: HeaderBlock.name(ofLine: line)) }
        guard !field.name.isEmpty else { return }
        field.length += line.count
        field.encodedWords += MailLimit.encodedWords(in: line)
        if field.name == "content-type" { field.text += line }
        if Self.addressFields.contains(field.name) { header.addressColons += line.count { $0 == UInt8(ascii: ":") } }
        try requireWithinLimits()
    }

    private func mayBeDelimiter(_ line: Chunk) -> Bool {
        guard line.starts(with: "--".utf8) else { return false }
        return boundaries?.contains(line.dropFirst(2).trimmed) ?? true
    }

    private mutating func startField(named name: String) {
        field.name = name
        if !name.isEmpty { fieldCount += 1 }
        if name == "content-type" { partCount += 1 }
        if Self.addressFields.contains(name) { header.addressFields += 1 }
    }

    private mutating func endField() {
        defer { field = Field() }
        guard !field.text.isEmpty else { return }
        let lowered = field.text.map(\.lowercased)[...]
        let holds = { (word: String) in lowered.find(word.bytes) != nil }
        let isEncoded = field.encodedWords > 0
        header.mayHoldMessage = header.mayHoldMessage || isEncoded || holds("message")
        hasDigest = hasDigest || holds("digest")
        guard holds("multipart") || (isEncoded && !holds("name=")) || holds("boundary") else { return }
        guard let boundary = Self.plainBoundary(in: field.text[...], lowered: lowered), !isEncoded else {
            boundaries = nil
            hasDigest = hasDigest || isEncoded
            return
        }
        boundaries?.insert(boundary)
    }

    /// Nil unless there is exactly one, on one line, with nothing in it that a parser could read in two ways.
    private static func plainBoundary(in type: Chunk, lowered: Chunk) -> Chunk? {
        let name = "boundary=".bytes
        guard let start = lowered.find("boundary".bytes), lowered[start...].starts(with: name) else { return nil }
        let value = type[(start + name.count)...]
        let isQuoted = value.first == UInt8(ascii: "\"")
        let boundary =
            isQuoted
            ? value.dropFirst().prefix { $0 != UInt8(ascii: "\"") } : value.prefix { $0 != UInt8(ascii: ";") }.trimmed
        let isPlain = boundary.allSatisfy { Base64.isDigit($0) || "=_-.:?".utf8.contains($0) }
        let isOnlyOne = lowered[boundary.endIndex...].find("boundary".bytes) == nil
        return isPlain && isOnlyOne && !boundary.isEmpty ? boundary : nil
    }

    private func requireWithinLimits() throws {
        guard partCount <= MailLimit.parts else { throw MailLimit.exceeded("\(MailLimit.parts) MIME parts") }
        guard fieldCount <= MailLimit.headerLines else {
            throw MailLimit.exceeded("\(MailLimit.headerLines) header lines in its parts")
        }
        guard header.addressFields <= MailLimit.addressFields, header.addressColons <= MailLimit.addressColons else {
            throw MailLimit.exceeded(
                "\(MailLimit.addressFields) address fields or \(MailLimit.addressColons) groups in one part's header")
        }
        guard field.length <= MailLimit.contentFieldSize || !field.name.hasPrefix("content-") else {
            throw MailLimit.exceeded("\(MailLimit.contentFieldSize >> 10) KiB for one header field of Content")
        }
        guard MailLimit.isCheapToDecode(encodedWords: field.encodedWords, length: field.length) else {
            throw MailLimit.exceeded("encoded words in one header field")
        }
        guard field.length <= MailLimit.addressFieldSize || !Self.addressFields.contains(field.name) else {
            throw MailLimit.exceeded("\(MailLimit.addressFieldSize >> 10) KiB for one address field in a part")
        }
    }
}
