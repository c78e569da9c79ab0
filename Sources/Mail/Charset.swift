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
    private static let saysNothing: Set = ["", "us-ascii", "ascii", "utf-8", "utf8", "x-unknown"]

    /// Text up to this size is judged and decoded whole.
    private static let pieceSize = 1 << 20

    /// If the parser fails, the label is done without.
    public static func decode(_ bytes: Chunk, label: String?) -> String {
        (try? decodeUnlessParserFails(bytes, label: label)) ?? guess(bytes)
    }

    static func decodeUnlessParserFails(_ bytes: Chunk, label: String?) throws -> String {
        let name = canonical(label)
        if saysNothing.contains(name) { return guess(bytes) }
        if isDoubtful(name), let text = String(validating: bytes, as: UTF8.self) { return text.withAccentRunsBroken }
        if name == "cp1252" { return Windows1252.decode(bytes) }
        let whole = Blob(Bytes(bytes))
        let input = BufferedSource(whole.source(chunkSize: pieceSize))
        let conversion = Conversion(from: name) { whole.source(chunkSize: pieceSize) }
        var text = ""
        while let piece = try input.next() {
            guard let more = try conversion?.convert(piece, isLast: try input.isAtEnd()) else { return guess(bytes) }
            text += more
        }
        return text.withAccentRunsBroken
    }

    /// Text that has no label, or a useless one.
    static func guess(_ bytes: Chunk) -> String {
        if let text = String(validating: bytes, as: UTF8.self) { return text.withAccentRunsBroken }
        let lossy = bytes.text
        let hasSoundSequences = lossy.unicodeScalars.contains { !$0.isASCII && $0 != "\u{FFFD}" }
        return hasSoundSequences ? lossy : Windows1252.decode(bytes)
    }

    /// Text of any length as UTF-8, in pieces that split no character. From where the parser fails, the label is done
    /// without.
    /// - Parameter open: gives the text from its start, each time that it is called.
    static func decoding(label: String?, _ open: @escaping () throws -> any ByteSource) throws -> any ByteSource {
        func pieces() throws -> any ByteSource {
            let input = BufferedSource(try open())
            return Producer { try input.isAtEnd() ? nil : try input.read(pieceSize) }
        }
        let input = BufferedSource(try open())
        let name = canonical(label)
        var conversion = isDoubtful(name) ? nil : Conversion(from: name, pieces: pieces)
        var held = Bytes()
        return Producer {
            let read = try input.read(pieceSize)
            guard !read.isEmpty else { return nil }
            let isLast = try input.isAtEnd()
            if let text = try unlessUnparsable({ try conversion?.convert(read, isLast: isLast) }) { return text.chunk }
            conversion = nil
            let piece = held.isEmpty ? read : held + read
            let lead = piece.suffix(3).lastIndex { $0 >= 0xC0 }
            let cut = isLast ? piece.endIndex : lead ?? piece.endIndex
            held = Bytes(piece[cut...])
            return decode(piece[..<cut], label: isDoubtful(name) ? label : nil).chunk
        }
    }

    /// A parser that does not start is still an error.
    private static func unlessUnparsable(_ convert: () throws -> String?) throws -> String? {
        do {
            return try convert()
        } catch let failure as Failure where failure.kind == Parser.unparsable.kind {
            return nil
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
