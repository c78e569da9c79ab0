/// Base64 between BEGIN and END lines, read as people paste it: quoted, indented, re-wrapped or on one line.
public struct Armor: Sendable {
    public struct Block {
        /// Where the block stands in the text, with any quoting before its BEGIN line.
        public let range: Range<Int>
        public let bytes: Bytes
        /// `isComplete` is false if the END line is missing.
        public let isComplete: Bool
    }

    private let label: String

    /// `label` is what follows "BEGIN ", such as "PGP MESSAGE".
    public init(_ label: String) { self.label = label }

    public var beginLine: String { "-----BEGIN \(label)-----\n" }
    public var endLine: String { "-----END \(label)-----\n" }

    public func blocks(in text: Chunk) -> [Block] {
        var blocks: [Block] = []
        var next = marker("BEGIN", in: text)
        while let begin = next {
            next = marker("BEGIN", in: text[begin.upperBound...])
            let inside = text[begin.upperBound..<(next?.lowerBound ?? text.endIndex)]
            let free = blocks.last?.range.upperBound ?? text.startIndex
            blocks.append(block(from: Self.start(ofBlockAt: begin.lowerBound, in: text, after: free), holding: inside))
        }
        return blocks
    }

    /// - Parameter inside: all from the BEGIN line's end to the next BEGIN line.
    private func block(from start: Int, holding inside: Chunk) -> Block {
        guard let endLine = marker("END", in: inside) else {
            let (bytes, end) = Self.decode(inside, isComplete: false)
            return Block(range: start..<end, bytes: bytes, isComplete: false)
        }
        let (bytes, dataEnd) = Self.decode(inside[..<endLine.lowerBound], isComplete: true)
        // Text that decoding passed over is no part of the block.
        let skipped = inside[dataEnd..<endLine.lowerBound].filter { !$0.isSpace && !Self.isQuoting($0) }
        let isOnlyChecksum = skipped.isEmpty || (skipped.count <= 6 && skipped.first == Base64.padding)
        let end = isOnlyChecksum ? endLine.upperBound : dataEnd
        return Block(range: start..<end, bytes: bytes, isComplete: true)
    }

    /// The start of the line, if only quoting stands before the marker.
    /// - Parameter free: where the block before it ends.
    private static func start(ofBlockAt marker: Int, in text: Chunk, after free: Int) -> Int {
        let lastOther = text[free..<marker].lastIndex { !isQuoting($0) }
        let quotingStart = lastOther.map { $0 + 1 } ?? free
        let startsLine = quotingStart == text.startIndex || text[quotingStart - 1] == ASCII.lineFeed
        return startsLine ? quotingStart : marker
    }

    /// Finds "-----VERB LABEL-----", with any kind of space or a line break between its words.
    private func marker(_ verb: String, in text: Chunk) -> Range<Int>? {
        let opening = "-----\(verb)".bytes
        let words = label.utf8.split(separator: ASCII.space) + [("-----" as String).utf8[...]]
        var from = text.startIndex
        candidates: while let start = text.find(opening, from: from) {
            from = start + opening.count
            var rest = text[from...]
            for word in words {
                rest = rest.drop { $0.isSpace || Self.isQuoting($0) }
                guard rest.starts(with: word) else { continue candidates }
                rest = rest.dropFirst(word.count)
            }
            // RFC 9580 7.2 escapes a line that starts with a dash as "- -".
            let isEscaped = text[..<start].suffix(2).elementsEqual("- ".utf8)
            return (isEscaped ? start - 2 : start)..<rest.startIndex
        }
        return nil
    }

    /// Quote marks, blanks, and the bytes of U+00A0 and U+202F, the no-break spaces.
    private static func isQuoting(_ byte: UInt8) -> Bool {
        switch byte {
        case UInt8(ascii: ">"), UInt8(ascii: "|"), ASCII.space, ASCII.tab, 0xC2, 0xA0, 0xE2, 0x80, 0xAF: true
        default: false
        }
    }

    private static func decode(_ body: Chunk, isComplete: Bool) -> (bytes: Bytes, end: Int) {
        var digits = Bytes()
        digits.reserveCapacity(body.count)
        var end = body.startIndex
        for line in body.split(whereSeparator: { $0 == ASCII.lineFeed || $0 == ASCII.carriageReturn }) {
            var content = line.drop(while: isQuoting).trimmed
            if digits.isEmpty, content.contains(UInt8(ascii: ":")) { content = afterArmorHeader(content) }
            // With no END line to go by, the block stops where ordinary text resumes.
            if !isComplete, !content.allSatisfy({ Base64.isDigit($0) || $0 == Base64.padding }) { break }
            end = line.endIndex
            digits += content.prefix { $0 != Base64.padding }
            // What follows the padding is OpenPGP's checksum, which RFC 9580 6.1 says not to go by.
            if let padding = content.firstIndex(of: Base64.padding) {
                end =
                    content[padding...].prefix {
                        $0 == Base64.padding || (Base64.isDigit($0) && padding == content.startIndex)
                    }.prefix(5).endIndex
                break
            }
        }
        return (Base64.decode(digits[...]), end)
    }

    /// Drops a "Comment: …" line, or only its words where the whole block was joined into one line.
    private static func afterArmorHeader(_ line: Chunk) -> Chunk {
        let words = line.split(whereSeparator: \.isSpace)
        let isData = { (word: Chunk) in word.allSatisfy { Base64.isDigit($0) || $0 == Base64.padding } }
        guard let first = words.firstIndex(where: { $0.count >= 60 && isData($0) }), first < words.count - 1
        else { return [] }
        return line[words[first].startIndex...]
    }
}
