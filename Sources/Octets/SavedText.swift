extension Chunk {
    /// Some editors put this byte order mark before UTF-8.
    public static let utf8Mark: Bytes = [0xEF, 0xBB, 0xBF]

    /// A text file without its byte order mark, and in UTF-8 if that mark says UTF-16, as PowerShell's does.
    public var asSavedText: Chunk {
        if starts(with: Self.utf8Mark) { return dropFirst(Self.utf8Mark.count) }
        guard let highByte = [[0xFE, 0xFF], [0xFF, 0xFE]].firstIndex(where: starts) else { return self }
        let units = stride(from: startIndex + 2, to: endIndex - 1, by: 2).map {
            UInt16(self[$0 + highByte]) << 8 | UInt16(self[$0 + 1 - highByte])
        }
        return String(decoding: units, as: UTF16.self).chunk
    }

    /// The text of a file that the user wrote. Nothing tells another charset, so that is refused, and not guessed.
    public func savedText(named name: String) throws -> String {
        let saved = asSavedText
        let lines = saved.lines.enumerated()
        guard let bad = lines.first(where: { String(validating: $1, as: UTF8.self) == nil }) else { return saved.text }
        throw Failure(.badInput, "line \(bad.offset + 1) of \(name) is not UTF-8", hint: "save it as UTF-8")
    }
}
