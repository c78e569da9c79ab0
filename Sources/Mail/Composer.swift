internal import CGMime
import Platform

/// Builds a MIME message from what a person wrote.
public enum Composer {
    public struct Attachment {
        public let name: String
        public let contents: Bytes

        public init(name: String, contents: Bytes) {
            self.name = name
            self.contents = contents
        }
    }

    /// - Parameter fields: names and values as typed, in any script. A missing Date or Message-ID is added.
    public static func message(fields: [(name: String, value: String)], text: Bytes, attachments: [Attachment]) throws
        -> Bytes
    {
        GMime.start()
        let message = try GMime.require(g_mime_message_new(0))
        defer { g_object_unref(message) }
        let made = [("Date", OuterHeader.date(Clock.now)), ("Message-ID", try OuterHeader.freshMessageID())]
        for (name, value) in fields + made.filter({ made in !fields.contains { $0.name == made.0 } }) {
            g_mime_object_append_header(mf_as_object(message), name, value.safeLine, "UTF-8")
        }
        let body = try part(type: "text/plain; charset=utf-8", contents: text)
        defer { g_object_unref(body) }
        g_mime_object_encode(body, GMIME_ENCODING_CONSTRAINT_8BIT)
        if attachments.isEmpty {
            g_mime_message_set_mime_part(message, body)
        } else {
            let multipart = try GMime.require(g_mime_multipart_new())
            defer { g_object_unref(multipart) }
            g_mime_multipart_add(multipart, body)
            for attachment in attachments { try add(attachment, to: multipart) }
            g_mime_message_set_mime_part(message, mf_as_object(multipart))
        }
        let output = try GMime.stream([])
        defer { g_object_unref(output) }
        let written = g_mime_object_write_to_stream(mf_as_object(message), nil, output)
        let array = try GMime.require(written < 0 ? nil : g_mime_stream_mem_get_byte_array(mf_as_memory_stream(output)))
            .pointee
        return Bytes(UnsafeBufferPointer(start: array.data, count: Int(array.len)))
    }

    private static func add(_ attachment: Attachment, to multipart: UnsafeMutablePointer<GMimeMultipart>) throws {
        let sample = Bytes(attachment.contents.prefix(4096))
        let guess = GMime.take(g_content_type_guess(attachment.name, sample, gsize(sample.count), nil))
        // These may not be in base64, which is what keeps an attachment exact.
        let type = guess.flatMap { $0.hasPrefix("message/") || $0.hasPrefix("multipart/") ? nil : $0 }
        let object = try part(type: type ?? "application/octet-stream", contents: attachment.contents)
        defer { g_object_unref(object) }
        g_mime_part_set_filename(mf_as_part(object), attachment.name.safeLine)
        g_mime_part_set_content_encoding(mf_as_part(object), GMIME_CONTENT_ENCODING_BASE64)
        g_mime_multipart_add(multipart, object)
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
