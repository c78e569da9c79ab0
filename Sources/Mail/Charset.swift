import Octets

/// Turns mail's bytes into text, whatever they are labelled.
public enum Charset {
    /// Mailers write the name of a charset and then use its larger successor.
    private static let supersets = [
        "iso-8859-1": "cp1252", "latin1": "cp1252", "windows-1252": "cp1252", "iso-8859-9": "cp1254",
        "ks_c_5601-1987": "cp949", "euc-kr": "cp949", "gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932",
        "x-sjis": "cp932", "iso-2022-jp": "iso-2022-jp-3", "iso-8859-8-i": "iso-8859-8", "tis-620": "cp874",
        "unicode-1-1-utf-7": "utf-7",
    ]
    private static let saysNothing: Set = ["", "us-ascii", "ascii", "utf-8", "utf8"]

    /// Text up to this size is judged and decoded whole.
    private static let pieceSize = 1 << 20

    public static func decode(_ bytes: Chunk, label: String?) -> String {
        let name = canonical(label)
        if isDoubtful(name), let text = String(validating: bytes, as: UTF8.self) { return text.withAccentRunsBroken }
        if !saysNothing.contains(name), let converter = Converter(from: name) {
            return converter.convert(bytes, isLast: true).text
        }
        let lossy = bytes.text
        let hasSoundSequences = lossy.unicodeScalars.contains { !$0.isASCII && $0 != "\u{FFFD}" }
        return hasSoundSequences ? lossy : Converter(from: "cp1252")?.convert(bytes, isLast: true).text ?? lossy
    }

    /// Text of any length as UTF-8, in pieces that split no character.
    static func decoding(_ source: any ByteSource, label: String?) -> any ByteSource {
        let input = BufferedSource(source)
        let name = canonical(label)
        let converter = isDoubtful(name) ? nil : Converter(from: name)
        var held = Bytes()
        return Producer {
            let read = try input.read(pieceSize)
            guard !read.isEmpty else { return nil }
            let isLast = try input.isAtEnd()
            if let converter { return converter.convert(read, isLast: isLast).text.chunk }
            let piece = held.isEmpty ? read : held + read
            let lead = piece.suffix(3).lastIndex { $0 >= 0xC0 }
            let cut = isLast ? piece.endIndex : lead ?? piece.endIndex
            held = Bytes(piece[cut...])
            return decode(piece[..<cut], label: label).chunk
        }
    }

    private static func canonical(_ label: String?) -> String {
        let label = label?.trimmed.lowercased() ?? ""
        return supersets[label] ?? label
    }

    /// Western text that is valid UTF-8 is UTF-8, whatever its label.
    private static func isDoubtful(_ name: String) -> Bool {
        saysNothing.contains(name) || name == "cp1252" || name == "iso-8859-15"
    }
}
