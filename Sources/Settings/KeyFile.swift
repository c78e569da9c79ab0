internal import CGLib
import Octets

/// "name = value" lines, parsed by GLib. Group lines such as "[mayfly]" are allowed and mean nothing.
enum KeyFile {
    static func entries(in file: Bytes, path: String) throws -> [(name: String, value: String)] {
        // Editors leave CRs and no-break spaces, which GLib would take for part of a name.
        let text = Bytes(file[...].asSavedText).map { $0 == ASCII.carriageReturn ? ASCII.lineFeed : $0 }.text
        let cleaned = String(text.unicodeScalars.map { $0 == "\u{A0}" ? " " : Character($0) })
        let keyFile = g_key_file_new()
        defer { g_key_file_free(keyFile) }
        var error: UnsafeMutablePointer<GError>?
        let data = "[mayfly]\n" + cleaned
        guard
            g_key_file_load_from_data(keyFile, data, gsize(data.utf8.count), G_KEY_FILE_KEEP_TRANSLATIONS, &error) != 0
        else {
            defer { g_error_free(error) }
            let reason = error?.pointee.message.map { String(cString: $0) } ?? "it does not parse"
            throw Failure(.notSetUp, "cannot read \(path): \(reason)", hint: "write each setting as 'name = value'")
        }
        return take(g_key_file_get_groups(keyFile, nil)).flatMap { group in
            take(g_key_file_get_keys(keyFile, group, nil, nil)).compactMap { name in
                guard let value = g_key_file_get_value(keyFile, group, name, nil) else { return nil }
                defer { g_free(value) }
                return (name, String(cString: value).trimmed)
            }
        }
    }

    private static func take(_ list: UnsafeMutablePointer<UnsafeMutablePointer<gchar>?>?) -> [String] {
        guard let list else { return [] }
        defer { g_strfreev(list) }
        return (0..<Int(g_strv_length(list))).compactMap { list[$0].map { String(cString: $0) } }
    }
}
