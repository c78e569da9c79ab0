import Octets

/// Takes the markup off HTML that arrives in pieces. Where it is in doubt, it takes markup for text.
///
/// A real HTML parser cannot do this for mail that is burned once it has been shown. libxml2 drops all that follows an unclosed quote
/// in a tag, and is quadratic in a tag's attributes and in unclosed elements.
struct TagStripper {
    private static let hidden = Dictionary(
        uniqueKeysWithValues: ["script", "style", "title"].map { (code(of: $0), "</\($0)".bytes) })
    private static let breaking =
        "br p div tr li dt dd h1 h2 h3 h4 h5 h6 blockquote table caption pre hr section article".words.map(code)
    private static let preformatting = code(of: "pre")
    private static let cells = ["td", "th"].map(code)
    private static let commentEnd = "-->".bytes
    /// More than any tag name, reference or ending that is looked ahead for.
    private static let lookahead = CharacterReferences.longest + 2

    private var source = Bytes()
    /// What must go by before text resumes: first this, in any letter case, and then the end of the tag.
    private var ending: Bytes?
    private var isInTag = false
    private var isPreformatted = false
    private var output = Bytes()
    private var lastByte: UInt8?
    private var isAfterEmptyLine = false

    mutating func read(_ piece: Chunk, isLast: Bool) -> Bytes {
        source += piece
        output.reserveCapacity(source.count)
        let references = CharacterReferences(in: source[...])
        var end = isLast ? source.count : max(source.count - Self.lookahead, 0)
        while end > 0, end < source.count, source[end] & 0xC0 == 0x80 { end -= 1 }
        var index = 0
        while index < end {
            if let ending {
                index = pass(ending, from: index, to: end)
            } else if isInTag {
                isInTag = source[index] != UInt8(ascii: ">")
                index += 1
            } else {
                index += take(at: index, references)
            }
        }
        source.removeFirst(index)
        defer { output = [] }
        return output
    }

    /// Returns where to go on.
    private mutating func pass(_ mark: Bytes, from start: Int, to end: Int) -> Int {
        let first = mark[0]
        let found = (start..<end).first {
            source[$0] == first && source[$0...].starts(with: mark) { $0.lowercased == $1 }
        }
        guard let found else { return end }
        ending = nil
        return found + mark.count
    }

    /// Returns how many bytes it has dealt with.
    private mutating func take(at index: Int, _ references: CharacterReferences) -> Int {
        let byte = source[index]
        if byte == UInt8(ascii: "&"), let (character, length) = references.read(source[(index + 1)...]) {
            for byte in character.utf8 { emit(byte) }
            return 1 + length
        }
        if byte == UInt8(ascii: "<"), openTag(at: index + 1) { return 1 }
        if !byte.isSpace || isPreformatted {
            emit(byte)
        } else if lastByte?.isSpace == false {
            emit(ASCII.space)
        }
        return 1
    }

    /// False if what follows the < is no markup.
    private mutating func openTag(at start: Int) -> Bool {
        guard start < source.count else { return false }
        let first = source[start]
        if first == UInt8(ascii: "!"), source[start...].starts(with: "!--".utf8) {
            ending = Self.commentEnd
            return true
        }
        guard first.isLetter || "/!?".utf8.contains(first) else { return false }
        let isClosing = first == UInt8(ascii: "/")
        let name = Self.code(in: source, from: isClosing ? start + 1 : start)
        isInTag = true
        if !isClosing { ending = Self.hidden[name] }
        if name == Self.preformatting { isPreformatted = !isClosing }
        if Self.breaking.contains(name), lastByte != nil, !isAfterEmptyLine { emit(ASCII.lineFeed) }
        if Self.cells.contains(name) { emit(ASCII.space) }
        return true
    }

    private mutating func emit(_ byte: UInt8) {
        output.append(byte)
        isAfterEmptyLine = byte == ASCII.lineFeed && lastByte == ASCII.lineFeed
        lastByte = byte
    }

    private static func code(of name: String) -> UInt128 { code(in: name.bytes, from: 0) }

    /// A tag's name, in lower case, as a number: a page has thousands of tags.
    private static func code(in html: Bytes, from start: Int) -> UInt128 {
        var code: UInt128 = 0
        for index in start..<min(start + 12, html.count) {
            guard html[index].isLetterOrDigit else { break }
            code = code << 8 | UInt128(html[index].lowercased)
        }
        return code
    }
}
