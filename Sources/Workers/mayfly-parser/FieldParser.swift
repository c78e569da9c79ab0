internal import CGMime
import Octets
import WorkerProtocol

/// Has GMime read the value of one header field.
enum FieldParser {
    static func text(of value: Bytes) throws -> String {
        try required(GMime.take(g_mime_utils_header_decode_text(nil, GMime.cString(withoutBase64(value)))))
    }

    static func date(in value: Bytes) -> Seconds? {
        guard let date = g_mime_utils_header_decode_date(GMime.cString(value)) else { return nil }
        defer { g_date_time_unref(date) }
        return Seconds(g_date_time_to_unix(date))
    }

    static func autocryptKey(in value: Bytes) -> Bytes? {
        guard let header = g_mime_autocrypt_header_new_from_string(GMime.cString(value)) else { return nil }
        defer { g_object_unref(header) }
        guard let key = g_mime_autocrypt_header_get_keydata(header) else { return nil }
        var count: gsize = 0
        guard let start = g_bytes_get_data(key, &count) else { return nil }
        return Bytes(UnsafeRawBufferPointer(start: start, count: Int(count)))
    }

    static func asciiDomain(of domain: String) throws -> String? {
        let localPart = "a@"
        let mailbox = try required(internet_address_mailbox_new("", localPart + domain))
        defer { g_object_unref(mailbox) }
        let address = try required(GMime.copy(internet_address_mailbox_get_idn_addr(mf_as_mailbox(mailbox))))
        let converted = address.chunk.dropFirst(localPart.utf8.count)
        return converted.allSatisfy { $0 < 0x80 } ? converted.text : nil
    }

    /// The charset that the value of a Content-Type names.
    static func charset(in value: String) -> String? {
        guard let type = g_mime_content_type_parse(nil, value) else { return nil }
        defer { g_object_unref(type) }
        return GMime.copy(g_mime_content_type_get_parameter(type, "charset"))
    }

    /// The same value with each base64 word in the Q encoding. GMime 3.2.13 joins neighbouring words before it
    /// decodes them, and then drops whatever follows the first one's padding.
    static func withoutBase64(_ value: Bytes) -> Bytes {
        guard value[...].find("=?=".bytes) != nil else { return value }
        var result = Bytes()
        var rest = value[...]
        while let start = rest.find("=?".bytes) {
            result += rest[..<(start + 2)]
            rest = rest[(start + 2)...]
            let charset = rest.prefix(40).prefix { $0 != UInt8(ascii: "?") }
            guard rest[charset.endIndex...].starts(caseless: "?b?") else { continue }
            let digits = rest[(charset.endIndex + 3)...].prefix { Base64.isDigit($0) || $0 == UInt8(ascii: "=") }
            guard rest[digits.endIndex...].starts(with: "?=".utf8) else { continue }
            result += charset
            let escaped = Base64.decode(digits).map { "=" + [$0].hex.uppercased() }.joined()
            result += "?Q?\(escaped)?=".utf8
            rest = rest[(digits.endIndex + 2)...]
        }
        return result + rest
    }
}
