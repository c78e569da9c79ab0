import Model
import Octets

extension Message {
    /// False only if no part can hold any of these ASCII marks once its transfer encoding is taken off, in UTF-8 or in
    /// UTF-16. It needs no parser: whatever could be a part in some encoding is decoded to the end of the mail.
    public func mayHold(anyOf marks: [String]) throws -> Bool {
        guard header.isWellFormed, body.count <= MarkScan.largestBody else { return true }
        var scan = MarkScan(marks: marks)
        return try !scan.isClear(Bytes(try body.read()), encoding: header.value(MarkScan.field))
    }
}

private struct MarkScan {
    /// Past this, or past the `budget`, starting a parser is the cheaper way.
    static let largestBody = 1 << 20
    static let field = "content-transfer-encoding"

    private let marks: [Bytes]
    /// How many more bytes may be looked at.
    private var budget = 4 * Self.largestBody

    init(marks: [String]) {
        // Without the first zero and the last, which of them there is depends on the byte order.
        let wide = marks.map { Bytes($0.utf8.map { [$0] }.joined(separator: [0])) }
        self.marks = marks.map(\.bytes) + wide
    }

    /// - Parameter encoding: what the mail's own header says.
    mutating func isClear(_ body: Bytes, encoding: Bytes?) throws -> Bool {
        guard try isClear(body[...], as: .identity), let outermost = TransferEncoding(named: encoding) else {
            return false
        }
        if outermost != .identity, try !isClear(body[...], as: outermost) { return false }
        var folded = body
        folded.foldASCII()
        var from = 0
        while let start = folded[...].find(Self.field.bytes, from: from) {
            from = start + Self.field.utf8.count
            guard let (encoding, content) = part(fromField: body[start...]) else { return false }
            if encoding != .identity, try !isClear(content, as: encoding) { return false }
        }
        return true
    }

    /// Nil unless the field and the rest of its header are so plain that a parser can read them in only one way.
    private mutating func part(fromField text: Chunk) -> (TransferEncoding, content: Chunk)? {
        let line = text.line(at: text.startIndex)
        let afterName = line.dropFirst(Self.field.utf8.count)
        guard afterName.first == UInt8(ascii: ":") else { return nil }
        guard let encoding = TransferEncoding(named: Bytes(afterName.dropFirst().trimmed)) else { return nil }
        for line in text[line.endIndex...].lines {
            if line.withoutLineEnd.isEmpty { return (encoding, text[line.endIndex...]) }
            let isFolded = (line.first == ASCII.space || line.first == ASCII.tab) && !line.isBlank
            let isField = line.first?.isLetter == true && !HeaderBlock.name(ofLine: line).isEmpty
            guard isFolded || isField, spend(line.count) else { return nil }
        }
        return nil
    }

    private mutating func isClear(_ content: Chunk, as encoding: TransferEncoding) throws -> Bool {
        guard spend(content.count) else { return false }
        var unread: Chunk? = content
        let decoded = try encoding.decoding(Producer { unread.take() }).next() ?? []
        return marks.allSatisfy { decoded.find($0) == nil }
    }

    private mutating func spend(_ count: Int) -> Bool {
        budget -= count
        return budget >= 0
    }
}
