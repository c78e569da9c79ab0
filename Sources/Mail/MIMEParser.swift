internal import CGMime
import Model
import Octets

/// Has GMime parse an outline, and turns its objects into parts of the real body.
struct MIMEParser {
    let outline: Outline
    let body: Blob

    private static let parameters = ["charset", "format", "delsp", "boundary", "protocol", "protected-headers"]

    func parse() throws -> Part {
        let stream = try GMime.stream(outline.bytes)
        defer { g_object_unref(stream) }
        let parser = try GMime.require(g_mime_parser_new_with_stream(stream))
        defer { g_object_unref(parser) }
        guard let root = g_mime_parser_construct_part(parser, nil) else { return try Part(unlabelled: body) }
        defer { g_object_unref(root) }
        return try part(root, depth: 0, inside: nil)
    }

    private func part(_ object: UnsafeMutablePointer<GMimeObject>, depth: Int, inside enclosing: String?) throws -> Part
    {
        guard depth <= MailLimit.depth else { throw MailLimit.exceeded("\(MailLimit.depth) levels of MIME depth") }
        mendEncodedWords(of: object)
        let type = try GMime.require(g_mime_object_get_content_type(object))
        var part = Part(
            mediaType: GMime.take(g_mime_content_type_get_mime_type(type))?.lowercased() ?? "text/plain",
            content: .leaf(Blob([]), .identity))
        for name in Self.parameters {
            part.parameters[name] = GMime.copy(g_mime_content_type_get_parameter(type, name))
        }
        part.fileName = GMime.copy(
            g_mime_object_get_content_disposition_parameter(object, "filename")
                ?? g_mime_content_type_get_parameter(type, "name"))
        part.isAttachment = GMime.copy(g_mime_object_get_disposition(object))?.lowercased() == "attachment"
        part.enclosingBoundary = enclosing
        if depth > 0 { part.headerStart = tail(from: [object]) }

        if let multipart = mf_as_multipart(object) {
            let children = try (0..<max(g_mime_multipart_get_count(multipart), 0)).compactMap { index in
                try g_mime_multipart_get_part(multipart, index).map {
                    try self.part($0, depth: depth + 1, inside: part.parameters["boundary"])
                }
            }
            let stray = [g_mime_multipart_get_prologue(multipart), g_mime_multipart_get_epilogue(multipart)]
            let strayText = stray.compactMap(GMime.copy).joined(separator: "\n")
            part.tail = tail(from: [object])
            // The outline has only the start of so long a text, and the rest must not be out of reach.
            let whole =
                strayText.utf8.count > outline.wholeStrayText
                ? [Part(mediaType: "application/octet-stream", content: .leaf(part.tail ?? body, .identity))] : []
            part.content = .multipart(children + whole, strayText: strayText.trimmed)
            // With a wrong boundary, the whole body is stray.
            if depth == 0, children.isEmpty { part = try Part(unlabelled: body) }
        } else if let message = mf_as_message_part(object).flatMap(g_mime_message_part_get_message),
            let inner = g_mime_message_get_mime_part(message)
        {
            let tail = tail(from: [mf_as_object(message), inner]) ?? Blob([])
            part.content = .message(
                try HeaderBlock(tail), try self.part(inner, depth: depth + 1, inside: enclosing), tail: tail)
        } else if let leaf = mf_as_part(object), let wrapper = g_mime_part_get_content(leaf),
            let stream = g_mime_data_wrapper_get_stream(wrapper)?.pointee
        {
            let range = body.slice(
                from: outline.bodyOffset(stream.bound_start), to: outline.bodyOffset(stream.bound_end))
            part.content = .leaf(range, TransferEncoding(g_mime_data_wrapper_get_encoding(wrapper)))
        }
        return part
    }

    /// In the fields that hold file names.
    private func mendEncodedWords(of object: UnsafeMutablePointer<GMimeObject>) {
        for name in ["Content-Type", "Content-Disposition"] {
            guard let header = g_mime_header_list_get_header(g_mime_object_get_header_list(object), name),
                let raw = g_mime_header_get_raw_value(header)
            else { continue }
            let value = Bytes(UnsafeRawBufferPointer(start: raw, count: strlen(raw)))
            let mended = EncodedWords.withoutBase64(value)
            if mended != value { g_mime_header_set_raw_value(header, GMime.cString(mended)) }
        }
    }

    /// The body from the first header field of any of these objects.
    private func tail(from objects: [UnsafeMutablePointer<GMimeObject>?]) -> Blob? {
        let offsets = objects.compactMap { object -> Int? in
            guard let list = object.flatMap(g_mime_object_get_header_list), g_mime_header_list_get_count(list) > 0
            else { return nil }
            return g_mime_header_get_offset(g_mime_header_list_get_header_at(list, 0))
        }
        return offsets.filter { $0 >= 0 }.min().map { body.slice(from: outline.bodyOffset($0)) }
    }
}
