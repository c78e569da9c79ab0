internal import CGMime
import Model
import Octets
import WorkerProtocol

/// Has GMime encode the pieces of a mail that is being written.
enum MIMEWriter {
    static func field(_ field: NamedBytes) throws -> Bytes {
        let holder = try required(mf_as_object(g_mime_part_new()))
        defer { g_object_unref(holder) }
        g_mime_object_append_header(holder, field.name, GMime.cString(field.bytes), "UTF-8")
        let written = HeaderBlock(try serialized(holder))
        return Bytes(written.fields(field.name.lowercased()).last?.raw ?? [])
    }

    static func textPart(_ text: Bytes) throws -> Bytes {
        let object = try part(type: "text/plain; charset=utf-8", contents: text)
        defer { g_object_unref(object) }
        g_mime_object_encode(object, GMIME_ENCODING_CONSTRAINT_8BIT)
        return try serialized(object)
    }

    static func attachmentHeader(_ file: NamedBytes) throws -> Bytes {
        let empty = try part(type: type(of: file), contents: [])
        defer { g_object_unref(empty) }
        g_mime_part_set_filename(mf_as_part(empty), file.name.safeLine)
        g_mime_part_set_content_encoding(mf_as_part(empty), GMIME_CONTENT_ENCODING_BASE64)
        return try serialized(empty)
    }

    private static func type(of file: NamedBytes) -> String {
        GMime.take(g_content_type_guess(file.name, file.bytes, gsize(file.bytes.count), nil))
            ?? "application/octet-stream"
    }

    private static func serialized(_ object: GMime.Object) throws -> Bytes {
        let output = try GMime.stream([])
        defer { g_object_unref(output) }
        guard g_mime_object_write_to_stream(object, nil, output) >= 0 else { throw LibraryFault() }
        let contents = try required(g_mime_stream_mem_get_byte_array(mf_as_memory_stream(output))).pointee
        return Bytes(UnsafeBufferPointer(start: contents.data, count: Int(contents.len)))
    }

    /// A new part, for the caller to release.
    private static func part(type: String, contents: Bytes) throws -> GMime.Object {
        let stream = try GMime.stream(contents)
        defer { g_object_unref(stream) }
        let wrapper = try required(g_mime_data_wrapper_new_with_stream(stream, GMIME_CONTENT_ENCODING_DEFAULT))
        defer { g_object_unref(wrapper) }
        let contentType = try required(g_mime_content_type_parse(nil, type))
        defer { g_object_unref(contentType) }
        let object = try required(mf_as_object(g_mime_part_new()))
        g_mime_object_set_content_type(object, contentType)
        g_mime_part_set_content(mf_as_part(object), wrapper)
        return object
    }
}
