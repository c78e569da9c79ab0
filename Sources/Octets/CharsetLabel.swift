/// What mailers mean when they name a charset. Bodies, header fields, file names and armor all go by this.
public struct CharsetLabel: Equatable, Sendable {
    /// ICU's name, and the labels that it would miss or take too literally. Mailers write the name of a charset and
    /// then use its larger successor, which for ASCII is UTF-8.
    private static let meanings: KeyValuePairs<String, String> = [
        "utf-8":
            "utf8 usascii ascii us ansix341968 iso646us unicode11utf8 unknown xunknown unknown8bit default cp20127 cp65001",
        "windows-1252": "iso88591 iso885911987 latin1 l1 isolatin1 csisolatin1 isoir100 ibm819 cp819 ansi cp28591",
        "windows-1254": "iso88599 iso885991989 latin5 l5 csisolatin5 isoir148 cp28599",
        "windows-874": "iso885911",
        "windows-949": "euckr cseuckr uhc cp51949",
        "gbk": "gb2312 gb231280 csgb2312 euccn chinese isoir58",
        "big5-hkscs": "big5 xbig5 csbig5 cnbig5",
        "euc-jp": "cp51932 cp20932",
        "jis8": "iso2022jp csiso2022jp iso2022jpms cp50220 cp50221 cp50222",
        "iso-8859-16": "iso885916 latin10 l10",
        "iso-8859-6": "iso88596i iso88596e",
        "iso-8859-8": "iso88598e cp38598",
        "utf-16le": "cp1200",
        "utf-16be": "unicodefffe cp1201",
    ]

    private static let names: [String: String] = Dictionary(
        uniqueKeysWithValues: meanings.flatMap { name, labels in labels.words.map { ($0, name) } })

    /// The name to give ICU. Text with no label is UTF-8.
    public let name: String

    public init(_ label: String?) {
        // A language may follow a star (RFC 2231 5).
        let written = (label ?? "").chunk.prefix { $0 != UInt8(ascii: "*") }.trimmed.lowercasedASCII
        let key = written.utf8.filter(\.isLetterOrDigit).text
        let prefix = ["cp", "xcp", "windows", "win"].first { key.hasPrefix($0) && Int(key.dropFirst($0.count)) != nil }
        guard let page = prefix.map({ key.dropFirst($0.count) }) else {
            name = key.isEmpty ? "utf-8" : Self.names[key] ?? written
            return
        }
        // By a bare number, ICU would take IBM's code page and not Microsoft's.
        name = Self.names["cp\(page)"] ?? "windows-\(page)"
    }

    public var isUTF8: Bool { name == "utf-8" }
}
