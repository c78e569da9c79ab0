import Octets

/// "name = value" lines. Group lines such as "[mayfly]" are allowed and mean nothing. Every delivery reads them, and
/// loading a library for it would take longer than all else that the settings cost.
enum KeyFile {
    typealias Setting = (name: String, value: String)

    /// Returns the settings in order. Of several with one name the last counts, unless it is among those that add up.
    static func settings(in file: Bytes, path: String, addingUp: (String) -> Bool) throws -> [Setting] {
        var settings: [Setting] = []
        for (index, line) in lines(of: file).enumerated() {
            let isGroup = line.first == UInt8(ascii: "[") && line.last == UInt8(ascii: "]")
            if line.isEmpty || line.first == UInt8(ascii: "#") || isGroup { continue }
            guard line.find("\u{FFFD}".bytes) ?? line.find(0) == nil else {
                throw Failure(.notSetUp, "line \(index + 1) of \(path) is not UTF-8", hint: "save it as UTF-8")
            }
            guard let equals = line.find(UInt8(ascii: "=")), equals > line.startIndex else {
                throw Failure(
                    .notSetUp, "cannot read \(path): line \(index + 1), '\(line.prefix(80).text)', is no setting",
                    hint: "write each setting as 'name = value'")
            }
            settings.append((line[..<equals].text.trimmed, line[(equals + 1)...].text.trimmed))
        }
        var seen: Set<String> = []
        return settings.reversed().filter { seen.insert($0.name).inserted || addingUp($0.name) }.reversed()
    }

    /// Editors leave any kind of line end, and no-break spaces.
    private static func lines(of file: Bytes) -> [Chunk] {
        let saved = file[...].asSavedText.withLineEnds([ASCII.lineFeed])
        let text = saved.map { $0 == ASCII.carriageReturn ? ASCII.lineFeed : $0 }.text
        let spaced = String(String.UnicodeScalarView(text.unicodeScalars.map { $0 == "\u{A0}" ? " " : $0 }))
        return spaced.chunk.lines.map(\.trimmed)
    }
}
