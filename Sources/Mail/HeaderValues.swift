internal import CGMime
import Model
import Octets

extension HeaderBlock.Field {
    /// The value with its encoded words decoded. It may hold control characters.
    public var text: String { EncodedWords.decode(value) }

    /// Whether its encoded words are too many to decode.
    public var isPastLimit: Bool { !MailLimit.isCheapToDecode(value) }

    /// The value as one line that is safe to show. A sender's address that comments have broken up is put together.
    public var shown: String {
        let line = text.safeLine.trimmed
        guard name == "from", line.utf8.contains(UInt8(ascii: "(")) else { return line }
        let isBrokenUp = AddressScanner.entries(in: value[...]).contains { entry in
            AddressEntry(entry).mailbox.map { entry.raw.find($0.address.bytes) == nil } ?? false
        }
        return isBrokenUp ? AddressEntry.received(value).map(\.typed).joined(separator: ", ") : line
    }

    /// Whatever in the value a person could take for an address, in a name or a comment too, normalized.
    public var addressLikeWords: [String] {
        let words = text.safeLine.lowercased().split { $0.isWhitespace || "<>()[],;:\"".contains($0) }
        return words.filter { $0.drop { $0 != "@" }.contains(".") }.map { word in
            let bare = String(word.drop { $0 == "'" }.reversed().drop { $0 == "'" }.reversed())
            return bare.allSatisfy(\.isASCII) ? bare : Address.normalized(bare) ?? bare
        }
    }
}

extension HeaderBlock {
    public func shown(_ name: String) -> String? { fields.first { $0.name == name }?.shown }

    /// The entries of every field with one of these names, in mail that came.
    public func entries(_ names: String...) -> [AddressEntry] {
        names.flatMap(fields).flatMap { AddressEntry.received($0.value) }
    }

    public var date: Seconds? {
        guard let value = value("date") else { return nil }
        GMime.start()
        guard let date = g_mime_utils_header_decode_date(GMime.cString(value.prefix(200))) else { return nil }
        defer { g_date_time_unref(date) }
        return Seconds(g_date_time_to_unix(date))
    }

    /// The message IDs in a field, each in its angle brackets.
    public func messageIDs(_ name: String) -> [String] {
        guard let value = value(name) else { return [] }
        GMime.start()
        guard let references = g_mime_references_parse(nil, GMime.cString(value.suffix(8 << 10))) else { return [] }
        defer { g_mime_references_free(references) }
        return (0..<max(g_mime_references_length(references), 0)).compactMap {
            GMime.copy(g_mime_references_get_message_id(references, $0)).map { "<\($0.safeLine)>" }
        }
    }

    /// The key in each Autocrypt field.
    public var autocryptKeys: [Bytes] {
        GMime.start()
        return fields("autocrypt").compactMap { field in
            guard let header = g_mime_autocrypt_header_new_from_string(GMime.cString(field.value)) else { return nil }
            defer { g_object_unref(header) }
            var count: gsize = 0
            guard let key = g_mime_autocrypt_header_get_keydata(header), let start = g_bytes_get_data(key, &count)
            else { return nil }
            return Bytes(UnsafeRawBufferPointer(start: start, count: Int(count)))
        }
    }
}
