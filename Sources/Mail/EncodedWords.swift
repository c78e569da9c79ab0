internal import CGMime
import Octets

enum EncodedWords {
    /// A field's value, or a piece of it, as text. It may hold control characters.
    static func decode(_ value: Bytes) -> String {
        guard value[...].find("=?".bytes) != nil, MailLimit.isCheapToDecode(value) else {
            return Charset.decode(value[...], label: nil)
        }
        GMime.start()
        return GMime.take(g_mime_utils_header_decode_text(nil, GMime.cString(withoutBase64(value)))) ?? ""
    }

    /// The same value with each base64 word in the Q encoding. GMime 3.2.13 joins neighbouring words before it
    /// decodes them, and then drops whatever follows the first one's padding.
    static func withoutBase64(_ value: Bytes) -> Bytes {
        guard value[...].find("=?=".bytes) != nil else { return value }
        let mark = UInt8(ascii: "?")
        var (result, rest) = (Bytes(), value[...])
        while let start = rest.find("=?".bytes) {
            let charset = rest[(start + 2)...].prefix(40).prefix { $0 != mark }
            let digits = rest[charset.endIndex...].dropFirst(3).prefix { Base64.isDigit($0) || $0 == UInt8(ascii: "=") }
            let isWord =
                rest[charset.endIndex...].starts(caseless: "?b?") && rest[digits.endIndex...].starts(with: "?=".utf8)
            result += rest[..<(isWord ? charset.endIndex : start + 2)]
            if isWord { result += "?Q?\(Base64.decode(digits).map { "=" + [$0].hex.uppercased() }.joined())?=".utf8 }
            rest = rest[(isWord ? digits.endIndex + 2 : start + 2)...]
        }
        return result + rest
    }
}
