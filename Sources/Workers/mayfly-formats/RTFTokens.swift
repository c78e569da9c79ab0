import Octets

/// The pieces of an RTF document. Any bytes are some pieces.
struct RTFTokens: Sequence, IteratorProtocol {
    enum Token {
        case open, close
        /// A control word, or a control symbol such as "~".
        case word(String, Int?)
        /// The byte is in the code page of the current font.
        case byte(UInt8)
    }

    private static let longestWord = 32
    private static let longestNumber = 10

    private var rest: Chunk

    init(_ document: Bytes) { rest = document[...] }

    mutating func next() -> Token? {
        while let byte = rest.popFirst() {
            switch byte {
            case UInt8(ascii: "{"): return .open
            case UInt8(ascii: "}"): return .close
            case UInt8(ascii: "\\"): return control()
            case ASCII.carriageReturn, ASCII.lineFeed, 0: continue
            default: return .byte(byte)
            }
        }
        return nil
    }

    private mutating func control() -> Token? {
        let name = take(atMost: Self.longestWord, in: UInt8(ascii: "a")...UInt8(ascii: "z"))
        guard !name.isEmpty else { return symbol() }
        let isNegative = skip(UInt8(ascii: "-"))
        let digits = take(atMost: Self.longestNumber, in: UInt8(ascii: "0")...UInt8(ascii: "9"))
        let number = Int(digits.text).map { isNegative ? -$0 : $0 }
        _ = skip(ASCII.space)
        // Raw bytes follow, which may look like anything.
        if name == "bin".chunk { rest = rest.dropFirst(Swift.max(number ?? 0, 0)) }
        return .word(name.text, number)
    }

    private mutating func symbol() -> Token? {
        guard let symbol = rest.popFirst() else { return nil }
        switch symbol {
        case UInt8(ascii: "\\"), UInt8(ascii: "{"), UInt8(ascii: "}"): return .byte(symbol)
        case ASCII.carriageReturn, ASCII.lineFeed: return .word("par", nil)
        case UInt8(ascii: "'"):
            guard let byte = UInt8(rest.prefix(2).text, radix: 16) else { return .byte(symbol) }
            rest = rest.dropFirst(2)
            return .byte(byte)
        default: return .word([symbol].text, nil)
        }
    }

    private mutating func take(atMost count: Int, in range: ClosedRange<UInt8>) -> Chunk {
        let taken = rest.prefix(count).prefix { range.contains($0.lowercased) }
        rest = rest[taken.endIndex...]
        return taken
    }

    private mutating func skip(_ byte: UInt8) -> Bool {
        guard rest.first == byte else { return false }
        rest.removeFirst()
        return true
    }
}
