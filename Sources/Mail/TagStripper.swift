import Octets

/// Takes the markup off HTML that arrives in pieces. Where it is in doubt, it takes markup for text.
///
/// libxml2 cannot do this for mail that is burned once it has been shown. It drops all that follows an unclosed quote
/// in a tag, and is quadratic in a tag's attributes and in unclosed elements.
struct TagStripper {
    private static let hidden: Set = ["script", "style", "title"]
    private static let breaking: Set = [
        "br", "p", "div", "tr", "li", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "table", "pre", "hr",
    ]
    /// More than any tag name, reference or ending that is looked ahead for.
    private static let lookahead = CharacterReferences.longest + 2

    private var held = Bytes()
    /// What must go by before text resumes, in order.
    private var endings: [Bytes] = []
    private var isPreformatted = false
    private var output = Bytes()
    private var lastByte: UInt8?
    private var isAfterEmptyLine = false

    mutating func read(_ piece: Chunk, isLast: Bool) -> Bytes {
        let source = (held + piece)[...]
        let lowered = source.map(\.lowercased)[...]
        let references = CharacterReferences(in: source)
        var end = isLast ? source.count : max(source.count - Self.lookahead, 0)
        while end > 0, end < source.count, source[end] & 0xC0 == 0x80 { end -= 1 }
        var index = 0
        while index < end {
            guard let ending = endings.first else {
                index += take(source[index...], lowered: lowered[index...], references)
                continue
            }
            let found = lowered.find(ending, from: index)
            if found != nil { endings.removeFirst() }
            index = found.map { $0 + ending.count } ?? end
        }
        held = Bytes(source[index...])
        defer { output = [] }
        return output
    }

    /// Returns how many bytes it has dealt with.
    private mutating func take(_ rest: Chunk, lowered: Chunk, _ references: CharacterReferences) -> Int {
        let byte = rest[rest.startIndex]
        if byte == UInt8(ascii: "&"), let (character, length) = references.read(rest.dropFirst()) {
            for byte in character.utf8 { emit(byte) }
            return 1 + length
        }
        if byte == UInt8(ascii: "<"), openTag(lowered.dropFirst()) { return 1 }
        if !byte.isSpace || isPreformatted {
            emit(byte)
        } else if lastByte?.isSpace == false {
            emit(ASCII.space)
        }
        return 1
    }

    /// False if what follows the < is no markup.
    private mutating func openTag(_ tag: Chunk) -> Bool {
        if tag.starts(with: "!--".utf8) {
            endings = ["-->".bytes]
            return true
        }
        guard let first = tag.first, first.isLetter || "/!?".utf8.contains(first) else { return false }
        let isClosing = first == UInt8(ascii: "/")
        let name = tag.dropFirst(isClosing ? 1 : 0).prefix(12).prefix(while: \.isLetterOrDigit).text
        endings = [">".bytes]
        if Self.hidden.contains(name), !isClosing { endings.insert("</\(name)".bytes, at: 0) }
        if name == "pre" { isPreformatted = !isClosing }
        if Self.breaking.contains(name), lastByte != nil, !isAfterEmptyLine { emit(ASCII.lineFeed) }
        if name == "td" { emit(ASCII.space) }
        return true
    }

    private mutating func emit(_ byte: UInt8) {
        output.append(byte)
        isAfterEmptyLine = byte == ASCII.lineFeed && lastByte == ASCII.lineFeed
        lastByte = byte
    }
}
