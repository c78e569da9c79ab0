import Octets
import WorkerProtocol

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
        let isASCII = text.reduce(0, |) < 0x80
        if !isASCII, let folded = try? Parser.shared.ask(Requests.foldedText, text) { text = Self.respelled(folded) }
        text.foldASCII()
        squeezeSpaces(in: &text)
        return isASCII ? text : Self.joiningIdeographs(text)
    }

    /// Turkish pairs I with ı and İ with i, and all others pair I with i. A keyboard has one apostrophe and one hyphen.
    private static func respelled(_ text: Bytes) -> Bytes {
        var result = text
        for (spelling, plain) in [
            ("ı", "i"), ("i\u{307}", "i"), ("’", "'"), ("\u{2010}", "-"), ("–", "-"), ("—", "-"), ("−", "-"),
        ].map({
            ($0.bytes, $1.bytes)
        }) {
            var rest = result[...]
            result = []
            while let start = rest.find(spelling) {
                result += rest[..<start]
                result += plain
                rest = rest[(start + spelling.count)...]
            }
            result += rest
        }
        return result
    }

    /// Chinese and Japanese have no spaces, so their lines break in the middle of words.
    private static func joiningIdeographs(_ text: Bytes) -> Bytes {
        let isLead = { (index: Int) in text.indices.contains(index) && (0xE3...0xE9).contains(text[index]) }
        guard text.indices.contains(where: isLead) else { return text }
        return text.indices.filter { text[$0] != ASCII.space || !isLead($0 - 3) || !isLead($0 + 1) }.map { text[$0] }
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
