internal import CGMime
import Octets

/// A C library has failed, as when memory runs out. The parser then ends, and mayfly deals with that.
struct LibraryFault: Error {}

func required<Value>(_ value: Value?) throws -> Value {
    guard let value else { throw LibraryFault() }
    return value
}

enum GMime {
    typealias Object = UnsafeMutablePointer<GMimeObject>

    static func start() {
        // GLib's warnings could quote mail.
        g_log_set_default_handler({ _, _, _, _ in }, nil)
        g_mime_init()
        // GMime tries these on bytes that stand in a field with no label.
        let charsets = "utf-8 cp1252".words.map { name in name.withCString { g_strdup($0) } }
        defer { for charset in charsets { g_free(charset) } }
        var list = charsets.map { UnsafePointer($0) } + [nil]
        g_mime_parser_options_set_fallback_charsets(g_mime_parser_options_get_default(), &list)
    }

    /// Takes over a string that GLib allocated.
    static func take(_ string: UnsafeMutablePointer<CChar>?) -> String? {
        defer { g_free(string) }
        return copy(string)
    }

    static func copy(_ string: UnsafePointer<CChar>?) -> String? {
        string.map { String(cString: $0).withAccentRunsBroken }
    }

    /// Bytes as a C string. A NUL would hide what follows it, so it becomes a space.
    static func cString(_ bytes: some Sequence<UInt8>) -> [CChar] {
        bytes.map { CChar(truncatingIfNeeded: $0 == 0 ? ASCII.space : $0) } + [0]
    }

    /// A new stream, for the caller to release, over a copy of `bytes`.
    static func stream(_ bytes: Bytes) throws -> UnsafeMutablePointer<GMimeStream> {
        guard !bytes.isEmpty else { return try required(g_mime_stream_mem_new()) }
        return try bytes.withUnsafeBytes { raw in
            let start = raw.baseAddress?.assumingMemoryBound(to: CChar.self)
            return try required(g_mime_stream_mem_new_with_buffer(start, raw.count))
        }
    }
}
