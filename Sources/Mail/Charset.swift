internal import CGMime
import Glibc
import Platform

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

    public static func decode(_ bytes: Chunk, label: String?) -> String {
        let label = label?.trimmed.lowercased() ?? ""
        let name = supersets[label] ?? label
        // Western text that is valid UTF-8 is UTF-8, whatever its label.
        let isDoubtful = saysNothing.contains(name) || name == "cp1252" || name == "iso-8859-15"
        if isDoubtful, let text = String(validating: bytes, as: UTF8.self) { return text }
        if !saysNothing.contains(name), let text = convert(bytes, from: name) { return text }
        let lossy = bytes.text
        let hasSoundSequences = lossy.unicodeScalars.contains { !$0.isASCII && $0 != "\u{FFFD}" }
        return hasSoundSequences ? lossy : convert(bytes, from: "cp1252") ?? lossy
    }

    /// Nil if the charset is unknown. Bytes that it cannot hold become U+FFFD.
    private static func convert(_ bytes: Chunk, from name: String) -> String? {
        guard name.utf8.count < 40, !name.contains("/") else { return nil }
        GMime.start()
        guard let converter = g_mime_iconv_open("UTF-8", name), Int(bitPattern: converter) != -1 else { return nil }
        defer { g_mime_iconv_close(converter) }
        var input = bytes.map { CChar(truncatingIfNeeded: $0) }
        var piece = [CChar](repeating: 0, count: 4096)
        var output = Bytes()
        input.withUnsafeMutableBufferPointer { input in
            var (source, left) = (input.baseAddress, input.count)
            // Once more after the end, for converters that hold a letter back to see whether an accent follows.
            var isFlushed = false
            while !isFlushed {
                isFlushed = left == 0
                let isStuck = piece.withUnsafeMutableBufferPointer { piece in
                    var (target, room) = (piece.baseAddress, piece.count)
                    let result =
                        isFlushed
                        ? iconv(converter, nil, nil, &target, &room) : iconv(converter, &source, &left, &target, &room)
                    let isStuck = result == -1 && errno != E2BIG
                    output += piece.prefix(piece.count - room).lazy.map { UInt8(truncatingIfNeeded: $0) }
                    return isStuck
                }
                guard isStuck, left > 0 else { continue }
                output += "\u{FFFD}".utf8
                (source, left) = (source?.successor(), left - 1)
            }
        }
        return output.text
    }
}
