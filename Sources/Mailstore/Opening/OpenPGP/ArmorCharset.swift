import Octets

/// The Charset line of OpenPGP armor (RFC 9580 6.2.2.4). No signature covers it.
enum ArmorCharset {
    /// This limit has room for a Version and a few Comments.
    private static let longestHeader = 2048

    /// Returns nil unless it has one that says more than the bytes do.
    static func label(in armor: Chunk) -> String? {
        let key = "charset:"
        // It may be quoted or indented.
        let lines = armor.prefix(longestHeader).lines.map { $0.drop { $0.isSpace || $0 == UInt8(ascii: ">") } }
        let label = lines.first { $0.starts(caseless: key) }?.dropFirst(key.utf8.count).trimmed.text
        return CharsetLabel(label).isUTF8 ? nil : label
    }
}
