internal import CGMime
import Model
import Octets
import Platform

/// Builds a MIME message from what a person wrote. GMime makes the headers, and the contents stream past it.
public enum Composer {
    public struct Attachment {
        public let name: String
        public let contents: Blob

        public init(name: String, contents: Blob) {
            self.name = name
            self.contents = contents
        }
    }

    public static let addressFields: Set<String> = ["from", "to", "cc", "bcc", "reply-to"]

    /// Longer text goes in base64, which needs no look at all of it first.
    private static let longestReadableText = 4 << 20
    private static let textType = "text/plain; charset=utf-8"

    /// - Parameter fields: names and values as typed, in any script. A missing Date or Message-ID is added.
    public static func write(
        fields: [(name: String, value: String)], text: Blob, attachments: [Attachment], to output: any ByteSink
    ) throws {
        GMime.start()
        let made = [("Date", OuterHeader.date(Clock.now)), ("Message-ID", try OuterHeader.freshMessageID())]
        let missing = made.filter { made in !fields.contains { $0.name == made.0 } }
        for (name, value) in fields + missing { try output.write(try field(name, value.safeLine)) }
        try output.write("MIME-Version: 1.0\n")
        guard !attachments.isEmpty else { return try write(text: text, to: output) }
        let boundary = "=_\(try Bytes.random(12).hex)"
        try output.write("Content-Type: multipart/mixed; boundary=\"\(boundary)\"\n\n--\(boundary)\n")
        try write(text: text, to: output)
        for attachment in attachments {
            try output.write("\n--\(boundary)\n")
            try writeBase64(attachment.contents, type: try type(of: attachment), name: attachment.name, to: output)
        }
        try output.write("\n--\(boundary)--\n")
    }

    private static func field(_ name: String, _ value: String) throws -> Bytes {
        // Not through GMime, which would drop what it cannot read, and with it a recipient.
        if addressFields.contains(name.lowercased()) {
            let entries = AddressEntry.typed(value.bytes).map(\.encoded)
            return "\(name): \(entries.joined(separator: ",\n "))\n".bytes
        }
        let holder = try GMime.require(mf_as_object(g_mime_part_new()))
        defer { g_object_unref(holder) }
        g_mime_object_append_header(holder, name, value, "UTF-8")
        let written = HeaderBlock(try serialized(holder))
        return Bytes(written.fields(name.lowercased()).last?.raw ?? [])
    }

    private static func write(text: Blob, to output: any ByteSink) throws {
        guard text.count <= longestReadableText else {
            return try writeBase64(text, type: textType, name: nil, to: output)
        }
        let object = try part(type: textType, contents: Bytes(try text.read()))
        defer { g_object_unref(object) }
        g_mime_object_encode(object, GMIME_ENCODING_CONSTRAINT_8BIT)
        try output.write(try serialized(object))
    }

    private static func writeBase64(_ contents: Blob, type: String, name: String?, to output: any ByteSink) throws {
        let empty = try part(type: type, contents: [])
        defer { g_object_unref(empty) }
        if let name { g_mime_part_set_filename(mf_as_part(empty), name.safeLine) }
        g_mime_part_set_content_encoding(mf_as_part(empty), GMIME_CONTENT_ENCODING_BASE64)
        try output.write(try serialized(empty))
        let base64 = Base64Writer(to: output)
        try contents.copy(to: base64)
        try base64.finish()
    }

    private static func type(of attachment: Attachment) throws -> String {
        let sample = Bytes(try attachment.contents.prefix(4096))
        let guess = GMime.take(g_content_type_guess(attachment.name, sample, gsize(sample.count), nil))
        // These may not be in base64, which is what keeps an attachment exact.
        let type = guess.flatMap { $0.hasPrefix("message/") || $0.hasPrefix("multipart/") ? nil : $0 }
        return type ?? "application/octet-stream"
    }

    private static func serialized(_ object: UnsafeMutablePointer<GMimeObject>) throws -> Bytes {
        let output = try GMime.stream([])
        defer { g_object_unref(output) }
        let written = g_mime_object_write_to_stream(object, nil, output)
        let array = written < 0 ? nil : g_mime_stream_mem_get_byte_array(mf_as_memory_stream(output))
        let contents = try GMime.require(array).pointee
        return Bytes(UnsafeBufferPointer(start: contents.data, count: Int(contents.len)))
    }

    /// A new part, for the caller to release.
    private static func part(type: String, contents: Bytes) throws -> UnsafeMutablePointer<GMimeObject> {
        let stream = try GMime.stream(contents)
        defer { g_object_unref(stream) }
        let wrapper = try GMime.require(g_mime_data_wrapper_new_with_stream(stream, GMIME_CONTENT_ENCODING_DEFAULT))
        defer { g_object_unref(wrapper) }
        let contentType = try GMime.require(g_mime_content_type_parse(nil, type))
        defer { g_object_unref(contentType) }
        let object = try GMime.require(mf_as_object(g_mime_part_new()))
        g_mime_object_set_content_type(object, contentType)
        g_mime_part_set_content(mf_as_part(object), wrapper)
        return object
    }
}
