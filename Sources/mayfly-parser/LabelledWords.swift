import Octets

/// Rewrites a field so that GMime, which takes a charset's name literally, reads it as `CharsetLabel` would.
enum LabelledWords {
    /// An encoded word (RFC 2047) that can be decoded by itself.
    private struct Word {
        let label: CharsetLabel
        var bytes: Bytes
        var range: Range<Int>
    }

    /// Longer than the name of any charset.
    private static let longestLabel = 40

    /// The same value with its encoded words in UTF-8.
    static func inUTF8(_ value: Bytes) -> Bytes {
        var result = Bytes()
        var position = 0
        for run in runs(in: value[...]) {
            guard let text = text(of: run) else { continue }
            result += value[position..<run.range.lowerBound]
            // A NUL would hide what follows it.
            result += "=?utf-8?Q?\(escaped(text.utf8.map { $0 == 0 ? ASCII.space : $0 }))?=".utf8
            position = run.range.upperBound
        }
        return result + value[position...]
    }

    /// The same value with the charsets of its parameters (RFC 2231 4) under the names that are meant.
    static func withParametersRelabelled(_ value: Bytes) -> Bytes {
        var result = Bytes()
        var rest = value[...]
        while let mark = rest.find("*=".bytes) {
            let written = rest[(mark + 2)...].prefix(longestLabel).prefix { !"';\"".utf8.contains($0) }
            let label = CharsetLabel(written.text)
            let isLabel = rest[written.endIndex...].first == UInt8(ascii: "'") && !label.saysNothing
            result += rest[..<written.startIndex]
            result += isLabel ? label.name.chunk : written
            rest = rest[written.endIndex...]
        }
        return result + rest
    }

    static func escaped(_ bytes: Bytes) -> String { bytes.map { "=" + [$0].hex.uppercased() }.joined() }

    /// Nil if GMime may have it as it is.
    private static func text(of run: Word) -> String? {
        if run.label.saysNothing, run.bytes.allSatisfy({ $0 < 0x80 }) { return nil }
        if let text = run.label.decodedWithoutConverter(run.bytes[...]) { return text }
        return Converter(from: run.label.name)?.convert(run.bytes[...], isLast: true).text
    }

    /// Neighbours in one charset are joined, since mailers cut words in the middle of a character.
    private static func runs(in value: Chunk) -> [Word] {
        var runs: [Word] = []
        var from = value.startIndex
        while let start = value.find("=?".bytes, from: from) {
            guard let word = word(at: start, in: value) else {
                // GMime mends a word that was cut in the middle of an escape, if it has both halves.
                if isWordStart(value[start...]) { return [] }
                from = start + 2
                continue
            }
            from = word.range.upperBound
            guard let last = runs.last.map({ (label: $0.label, range: $0.range) }), last.label == word.label,
                word.label.name != "cp1252", value[last.range.upperBound..<start].isBlank
            else {
                runs.append(word)
                continue
            }
            runs[runs.count - 1].bytes += word.bytes
            runs[runs.count - 1].range = last.range.lowerBound..<from
        }
        return runs
    }

    private static func label(atStartOf text: Chunk) -> Chunk {
        text.dropFirst(2).prefix(longestLabel).prefix { $0 != UInt8(ascii: "?") && !$0.isSpace }
    }

    private static func isWordStart(_ text: Chunk) -> Bool {
        let rest = text[label(atStartOf: text).endIndex...]
        return rest.starts(caseless: "?b?") || rest.starts(caseless: "?q?")
    }

    private static func word(at start: Int, in value: Chunk) -> Word? {
        guard isWordStart(value[start...]) else { return nil }
        let label = label(atStartOf: value[start...])
        guard let end = value.find("?=".bytes, from: label.endIndex + 3) else { return nil }
        let digits = value[(label.endIndex + 3)..<end]
        let isBase64 = value[label.endIndex + 1].lowercased == UInt8(ascii: "b")
        let isLast = value.find("=?".bytes, from: end + 2) == nil
        guard let bytes = isBase64 ? base64(digits, isLast: isLast) : quoted(digits) else { return nil }
        return Word(label: CharsetLabel(label.text), bytes: bytes, range: start..<end + 2)
    }

    private static func base64(_ digits: Chunk, isLast: Bool) -> Bytes? {
        isLast || digits.count.isMultiple(of: 4) ? Base64.decode(digits) : nil
    }

    private static func quoted(_ digits: Chunk) -> Bytes? {
        guard !digits.suffix(2).contains(UInt8(ascii: "=")) else { return nil }
        var decoder = QuotedPrintableDecoder()
        return decoder.decode(digits.map { $0 == UInt8(ascii: "_") ? ASCII.space : $0 }[...])
    }
}
