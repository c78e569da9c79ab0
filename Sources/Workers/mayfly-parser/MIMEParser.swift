internal import CGMime
import Octets
import WorkerProtocol

/// Has GMime parse an entity, and lists its objects as rows.
struct MIMEParser {
    private let size: Int
    private var rows: [PartRow] = []

    static func parts(of entity: Bytes) throws -> PartTable {
        let stream = try GMime.stream(entity)
        defer { g_object_unref(stream) }
        let parser = try required(g_mime_parser_new_with_stream(stream))
        defer { g_object_unref(parser) }
        guard let root = g_mime_parser_construct_part(parser, nil) else { return PartTable(rows: []) }
        defer { g_object_unref(root) }
        var lister = MIMEParser(size: entity.count)
        try lister.add(root, depth: 0)
        return PartTable(rows: lister.rows)
    }

    private mutating func add(_ object: GMime.Object, depth: Int) throws {
        Self.mendEncodedWords(of: object)
        let (content, children) = depth > PartTable.deepest ? (.empty, []) : content(of: object)
        let type = try required(g_mime_object_get_content_type(object))
        // A Content-Type of mere words says nothing of the body (RFC 2045 5.2), where GMime would make it an
        // attachment.
        let written = GMime.copy(g_mime_object_get_header(object, "Content-Type"))
        let isWords = written?.utf8.contains { "/;".utf8.contains($0) } == false
        let mediaType = (isWords ? nil : GMime.take(g_mime_content_type_get_mime_type(type))) ?? "text/plain"
        var row = PartRow(depth: depth, mediaType: mediaType, content: content)
        for name in PartTable.parameterNames {
            if let value = GMime.copy(g_mime_content_type_get_parameter(type, name)) { row.parameters[name] = value }
        }
        row.fileName =
            try Self.parameter("filename", of: "Content-Disposition", in: object)
            ?? Self.parameter("name", of: "Content-Type", in: object)
        row.isAttachment = GMime.copy(g_mime_object_get_disposition(object))?.lowercased() == "attachment"
        row.headerOffset = Self.headerOffset(of: object)
        rows.append(row)
        for child in children { try add(child, depth: depth + 1) }
    }

    /// A name with a charset counts before its stand-in in ASCII (RFC 6266 4.3).
    private static func parameter(_ key: String, of field: String, in object: GMime.Object) throws -> String? {
        guard let header = g_mime_object_get_header_list(object).flatMap({ g_mime_header_list_get_header($0, field) })
        else { return nil }
        // GMime decodes a field whole before it finds the parameters, which ruins an encoded word that runs over sections.
        let raw = GMime.take(g_mime_utils_header_unfold(g_mime_header_get_raw_value(header))) ?? ""
        let text = raw.contains("*0=\"=?") ? raw : GMime.copy(g_mime_header_get_value(header)) ?? ""
        guard let list = g_mime_param_list_parse(nil, text.utf8.drop { $0 != UInt8(ascii: ";") }.dropFirst().text)
        else { return nil }
        defer { g_object_unref(list) }
        let all = (0..<g_mime_param_list_length(list)).compactMap { g_mime_param_list_get_parameter_at(list, $0) }
        let values = all.filter { GMime.copy(g_mime_param_get_name($0))?.lowercased() == key }.compactMap {
            GMime.copy(g_mime_param_get_value($0))
        }
        guard let value = values.first(where: { !$0.allSatisfy(\.isASCII) }) ?? values.first else { return nil }
        return value.hasPrefix("=?") ? try FieldParser.text(of: value.bytes) : value
    }

    private func content(of object: GMime.Object) -> (PartRow.Content, children: [GMime.Object]) {
        if let multipart = mf_as_multipart(object) {
            let count = max(g_mime_multipart_get_count(multipart), 0)
            let children = (0..<count).compactMap { g_mime_multipart_get_part(multipart, $0) }
            let stray = [g_mime_multipart_get_prologue(multipart), g_mime_multipart_get_epilogue(multipart)]
            return (.multipart(strayText: stray.compactMap(GMime.copy).joined(separator: "\n")), children)
        }
        if let message = mf_as_message_part(object).flatMap(g_mime_message_part_get_message),
            let body = g_mime_message_get_mime_part(message)
        {
            // GMime deals a message's fields out between the two.
            let offsets = [mf_as_object(message), body].compactMap { $0.flatMap(Self.headerOffset) }
            return (.message(headerOffset: offsets.min()), [body])
        }
        guard let wrapper = mf_as_part(object).flatMap(g_mime_part_get_content),
            let stream = g_mime_data_wrapper_get_stream(wrapper)?.pointee
        else { return (.empty, []) }
        let start = min(max(stream.bound_start, 0), size)
        let end = min(max(stream.bound_end, start), size)
        return (.leaf(start..<end, Self.encoding(of: wrapper)), [])
    }

    private static func encoding(of wrapper: UnsafeMutablePointer<GMimeDataWrapper>) -> PartRow.Encoding {
        switch g_mime_data_wrapper_get_encoding(wrapper) {
        case GMIME_CONTENT_ENCODING_BASE64: .base64
        case GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE: .quotedPrintable
        case GMIME_CONTENT_ENCODING_UUENCODE: .uuencode
        default: .identity
        }
    }

    /// Mends the encoded words in the fields that hold file names.
    private static func mendEncodedWords(of object: GMime.Object) {
        guard let list = g_mime_object_get_header_list(object) else { return }
        for name in ["Content-Type", "Content-Disposition"] {
            guard let header = g_mime_header_list_get_header(list, name) else { continue }
            guard let raw = g_mime_header_get_raw_value(header) else { continue }
            let value = Bytes(UnsafeRawBufferPointer(start: raw, count: strlen(raw)))
            let mended = FieldParser.withoutBase64(value)
            if mended != value { g_mime_header_set_raw_value(header, GMime.cString(mended)) }
        }
    }

    private static func headerOffset(of object: GMime.Object) -> Int? {
        guard let list = g_mime_object_get_header_list(object), g_mime_header_list_get_count(list) > 0,
            let first = g_mime_header_list_get_header_at(list, 0)
        else { return nil }
        let offset = g_mime_header_get_offset(first)
        return offset >= 0 ? offset : nil
    }

    static func uudecoded(_ text: Bytes) throws -> Bytes {
        let filter = try required(g_mime_filter_basic_new(GMIME_CONTENT_ENCODING_UUENCODE, 0))
        defer { g_object_unref(filter) }
        var input = GMime.cString(text)
        return input.withUnsafeMutableBufferPointer { input in
            var (output, count, spare): (UnsafeMutablePointer<CChar>?, Int, Int) = (nil, 0, 0)
            g_mime_filter_filter(filter, input.baseAddress, text.count, 0, &output, &count, &spare)
            return Bytes(UnsafeRawBufferPointer(start: output, count: output == nil ? 0 : count))
        }
    }
}
