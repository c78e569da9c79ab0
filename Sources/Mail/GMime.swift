internal import CGMime
import Octets

/// GMime, started on first use.
enum GMime {
    private static let started: Void = {
        // Its warnings could quote mail, and a filter must be silent.
        g_log_set_default_handler({ _, _, _, _ in }, nil)
        g_mime_init()
    }()

    static func start() { started }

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

    static func require<Value>(_ value: Value?) throws -> Value {
        guard let value else { throw Failure(.tryAgain, "GMime failed", hint: "check that memory is free") }
        return value
    }

    /// A new stream, for the caller to release, over a copy of `bytes`.
    static func stream(_ bytes: Bytes) throws -> UnsafeMutablePointer<GMimeStream> {
        start()
        return try require(
            bytes.withUnsafeBytes { raw in
                raw.isEmpty
                    ? g_mime_stream_mem_new()
                    : g_mime_stream_mem_new_with_buffer(raw.baseAddress?.assumingMemoryBound(to: CChar.self), raw.count)
            })
    }
}
