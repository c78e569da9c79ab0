import Octets

/// Cuts an address list (RFC 5322 3.4) into its entries, in one pass that drops nothing.
///
/// GMime's own parser passes over an entry that it cannot read, without a word, and is quadratic in their number.
struct AddressScanner {
    /// An encoded word is at most 75 bytes (RFC 2047 2), which not every mailer keeps to.
    private static let longestEncodedWord = 256

    private var rest: Chunk
    private var entry = WrittenAddress()
    private var isInBrackets = false

    static func entries(in text: Chunk) -> [WrittenAddress] {
        var scanner = AddressScanner(rest: text)
        var entries: [WrittenAddress] = []
        while !scanner.rest.isEmpty {
            let entry = scanner.next()
            if !entry.isEmpty { entries.append(entry) }
        }
        return entries
    }

    private init(rest: Chunk) { self.rest = rest }

    private mutating func next() -> WrittenAddress {
        let start = rest
        entry = WrittenAddress()
        while let byte = rest.first, isInBrackets || !",;:".utf8.contains(byte) { step(at: byte) }
        entry.raw = start[..<rest.startIndex].trimmed
        entry.isBroken = entry.isBroken || isInBrackets
        guard rest.popFirst() == UInt8(ascii: ":") else { return entry }
        // It was a group's name, which nobody is written to, unless it looks like an address.
        guard entry.hasAtSign || entry.bracketed != nil else { return WrittenAddress() }
        entry.isBroken = true
        return entry
    }

    private mutating func step(at byte: UInt8) {
        switch Unicode.Scalar(byte) {
        case "\"": append(takeEnclosed(until: "\""))
        case "(":
            let comment = takeEnclosed(until: ")")
            entry.firstComment = entry.firstComment ?? comment.dropFirst().dropLast()
            append([ASCII.space])
        case "<":
            entry.isBroken = entry.isBroken || entry.bracketed != nil
            entry.bracketed = []
            isInBrackets = true
            rest.removeFirst()
        case ">":
            entry.isBroken = entry.isBroken || !isInBrackets
            isInBrackets = false
            rest.removeFirst()
        case "@":
            entry.hasAtSign = entry.hasAtSign || !isInBrackets
            append(take(1))
            if rest.first == UInt8(ascii: "[") { append(takeEnclosed(until: "]")) }
        case "=" where !isInBrackets: append(take(encodedWordLength ?? 1))
        default: append(take(1))
        }
    }

    private mutating func append(_ bytes: Chunk) {
        if isInBrackets {
            entry.bracketed?.append(contentsOf: bytes)
        } else if entry.bracketed == nil {
            entry.words += bytes
        } else if !bytes.isBlank {
            entry.isBroken = true
        }
    }

    private mutating func take(_ count: Int) -> Chunk {
        defer { rest = rest.dropFirst(count) }
        return rest.prefix(count)
    }

    /// Takes the text from the opening character to its match. Only comments nest.
    private mutating func takeEnclosed(until closing: Unicode.Scalar) -> Chunk {
        var depth = 1
        var index = rest.startIndex + 1
        while index < rest.endIndex, depth > 0 {
            let character = Unicode.Scalar(rest[index])
            if character == closing { depth -= 1 }
            if character == "(", closing == ")" { depth += 1 }
            index += character == "\\" ? 2 : 1
        }
        entry.isBroken = entry.isBroken || depth > 0
        return take(index - rest.startIndex)
    }

    /// Some mailers leave commas and brackets bare in an encoded name.
    private var encodedWordLength: Int? {
        guard rest.starts(with: "=?".utf8) else { return nil }
        let word = rest.prefix(Self.longestEncodedWord).prefix { !$0.isSpace && !"<@".utf8.contains($0) }
        let marks = word.indices.lazy.filter { word[$0] == UInt8(ascii: "?") }
        guard let last = marks.dropFirst(3).first, word[last...].starts(with: "?=".utf8) else { return nil }
        return last + 2 - word.startIndex
    }
}
