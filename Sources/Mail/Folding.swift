import Octets
import ParserProtocol

/// Brings text to the form in which searches compare it: no case, one spelling of each letter, no soft hyphens, and
/// one space for each run of blanks and line ends.
public struct Folding {
    private var followsSpace = false

    public init() {}

    public static func fold(_ text: String) -> Bytes {
        var folding = Folding()
        return folding.fold(text.chunk)
    }

    /// The next piece of one text. If the parser fails, only ASCII is folded.
    public mutating func fold(_ piece: Chunk) -> Bytes {
        var text = Bytes(piece)
        if text.reduce(0, |) >= 0x80, let folded = try? Parser.shared.ask(Requests.foldedText, text) {
            text = Self.withOneLetterI(folded)
        }
        text.foldASCII()
        squeezeSpaces(in: &text)
        return text
    }

    /// Turkish pairs I with ı and İ with i, and all others pair I with i.
    private static func withOneLetterI(_ text: Bytes) -> Bytes {
        var result = text
        for spelling in ["ı".bytes, "i\u{307}".bytes] {
            var rest = result[...]
            result = []
            while let start = rest.find(spelling) {
                result += rest[..<start]
                result.append(UInt8(ascii: "i"))
                rest = rest[(start + spelling.count)...]
            }
            result += rest
        }
        return result
    }

    private mutating func squeezeSpaces(in text: inout Bytes) {
        var (count, wasSpace) = (0, followsSpace)
        text.withUnsafeMutableBufferPointer { bytes in
            for index in bytes.indices {
                let byte = bytes[index]
                let isSpace = byte == ASCII.space
                bytes[count] = byte
                count += isSpace && wasSpace ? 0 : 1
                wasSpace = isSpace
            }
        }
        text.removeLast(text.count - count)
        followsSpace = wasSpace
    }
}
