/// The charset of most text that is not UTF-8 and does not say what it is. It needs no parser, so it also serves when
/// the parser fails.
public enum Windows1252 {
    /// From 0x80 on, where it differs from the first 256 characters of Unicode.
    private static let punctuation = Array(
        "€\u{FFFD}‚ƒ„…†‡ˆ‰Š‹Œ\u{FFFD}Ž\u{FFFD}\u{FFFD}‘’“”•–—˜™š›œ\u{FFFD}žŸ".unicodeScalars)

    public static func decode(_ bytes: Chunk) -> String {
        var text = Bytes()
        text.reserveCapacity(bytes.count)
        for byte in bytes {
            switch byte {
            case ..<0x80: text.append(byte)
            case ..<0xA0: text += punctuation[Int(byte) - 0x80].utf8
            default: text += Unicode.Scalar(byte).utf8
            }
        }
        return text.text
    }
}
