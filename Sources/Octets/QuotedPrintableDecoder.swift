/// Decodes quoted-printable (RFC 2045 6.7) that arrives in pieces. A broken escape stays as it was written.
public struct QuotedPrintableDecoder {
    private enum Position {
        case inText
        case afterMark
        case afterFirst(UInt8)
    }

    private static let mark = UInt8(ascii: "=")

    private var position = Position.inText

    public init() {}

    public mutating func decode(_ text: Chunk) -> Bytes {
        var output = Bytes()
        output.reserveCapacity(text.count + 2)
        var index = text.startIndex
        while index < text.endIndex {
            switch position {
            case .inText:
                let mark = text.find(Self.mark, from: index)
                output += text[index..<(mark ?? text.endIndex)]
                guard let mark else { return output }
                index = mark
                position = .afterMark
            case .afterMark:
                position = text[index] == ASCII.lineFeed ? .inText : .afterFirst(text[index])
            case .afterFirst(let first):
                Self.appendEscape(first, text[index], to: &output)
                position = .inText
            }
            index += 1
        }
        return output
    }

    private static func appendEscape(_ first: UInt8, _ second: UInt8, to output: inout Bytes) {
        if let high = value(ofDigit: first), let low = value(ofDigit: second) {
            output.append(high << 4 | low)
        } else if (first, second) != (ASCII.carriageReturn, ASCII.lineFeed) {
            output += [mark, first, second]
        }
    }

    private static func value(ofDigit digit: UInt8) -> UInt8? {
        switch digit.lowercased {
        case UInt8(ascii: "0")...UInt8(ascii: "9"): digit - UInt8(ascii: "0")
        case UInt8(ascii: "a")...UInt8(ascii: "f"): digit.lowercased - UInt8(ascii: "a") + 10
        default: nil
        }
    }
}
