/// What mailers mean when they name a charset. Bodies, header fields, file names and armor all go by this.
public struct CharsetLabel: Equatable, Sendable {
    /// The name for iconv(3), and the labels that stand for it. Mailers write the name of a charset and then use its
    /// larger successor. Windows also goes by numbers.
    private static let meanings: KeyValuePairs<String, String> = [
        "": "usascii ascii us ansix341968 iso646us utf8 unicode11utf8 unknown unknown8bit default cp20127 cp65001",
        "cp1252": "iso88591 iso885911987 latin1 l1 isolatin1 csisolatin1 isoir100 ibm819 cp819 ansi",
        "cp1254": "iso88599 iso885991989 latin5 l5 csisolatin5 isoir148",
        "cp874": "tis620 iso885911",
        "cp932": "shiftjis sjis csshiftjis mskanji windows31j cswindows31j",
        "cp949": "ksc56011987 ksc56011989 ksc5601 csksc56011987 euckr cseuckr korean isoir149 uhc cp51949",
        "gb18030": "gb2312 gb231280 csgb2312 gbk euccn chinese isoir58 cp936 cp54936",
        "big5": "big5 xbig5 csbig5 cnbig5 cp950",
        "euc-jp": "eucjp cseucpkdfmtjapanese cp51932 cp20932",
        "iso-2022-jp-3": "iso2022jp csiso2022jp iso2022jpms cp50220 cp50221 cp50222",
        "iso-8859-6": "iso88596i iso88596e",
        "iso-8859-8": "iso88598i iso88598e cp38598",
        "iso-8859-15": "latin9 l9",
        "koi8-r": "koi8 koi8r cp20866",
        "koi8-u": "koi8u cp21866",
        "macintosh": "macroman cp10000",
        "mac-centraleurope": "macce cp10029",
        "mac-cyrillic": "maccyrillic cp10007",
        "utf-7": "unicode11utf7 cp65000",
        "utf-16": "unicode",
        "utf-16le": "cp1200",
        "utf-16be": "unicodefffe cp1201",
    ]
    private static let names: [String: String] = Dictionary(
        uniqueKeysWithValues: meanings.flatMap { name, labels in labels.words.map { ($0, name) } })

    /// Empty if the label says nothing that the bytes do not.
    public let name: String

    public init(_ label: String?) {
        // A language may follow a star (RFC 2231 5).
        let written = (label ?? "").chunk.prefix { $0 != UInt8(ascii: "*") }.trimmed.lowercasedASCII
        // The commonest, for which the table need not be built.
        guard !["", "utf-8", "us-ascii"].contains(written) else {
            name = ""
            return
        }
        let key = Self.key(for: written)
        name = Self.names[key] ?? Self.numberedName(for: key) ?? written
    }

    public var saysNothing: Bool { name.isEmpty }

    /// Western text that is valid UTF-8 is UTF-8, whatever its label.
    public var isDoubtful: Bool { saysNothing || name == "cp1252" || name == "iso-8859-15" }

    /// Nil if it takes iconv.
    public func decodedWithoutConverter(_ bytes: Chunk) -> String? {
        if saysNothing { return Self.guess(bytes) }
        if isDoubtful, let text = String(validating: bytes, as: UTF8.self) { return text.withAccentRunsBroken }
        return name == "cp1252" ? Windows1252.decode(bytes) : nil
    }

    /// Text that has no label, or a useless one.
    public static func guess(_ bytes: Chunk) -> String {
        if let text = String(validating: bytes, as: UTF8.self) { return text.withAccentRunsBroken }
        let lossy = bytes.text
        let hasSoundSequences = lossy.unicodeScalars.contains { !$0.isASCII && $0 != "\u{FFFD}" }
        return hasSoundSequences ? lossy : Windows1252.decode(bytes)
    }

    /// Only letters and digits, with one spelling for a code page and one for a part of ISO 8859.
    private static func key(for label: String) -> String {
        let bare = label.chunk.dropFirst(label.hasPrefix("x-") ? 2 : 0)
        let key = bare.filter { (0x30...0x39).contains($0) || (0x61...0x7A).contains($0) }.text
        for prefix in ["cp", "windows", "win", "ms", "dos"] where key.hasPrefix(prefix) {
            guard let page = Int(key.dropFirst(prefix.count)) else { continue }
            return (28591...28606).contains(page) ? "iso8859\(page - 28590)" : "cp\(page)"
        }
        return key.hasPrefix("8859") ? "iso\(key)" : key
    }

    private static func numberedName(for key: String) -> String? {
        if key.hasPrefix("cp"), Int(key.dropFirst(2)) != nil { return key }
        guard key.hasPrefix("iso8859"), let part = Int(key.dropFirst(7)), part <= 16 else { return nil }
        return "iso-8859-\(part)"
    }
}
