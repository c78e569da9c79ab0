import Octets

/// The line between the parts of a multipart (RFC 2046 5.1.1).
struct Delimiter {
    private let dashed: Bytes?

    /// With no boundary, there is no such line.
    init(_ boundary: String?) { dashed = boundary.map { "--\($0)".bytes } }

    /// Splits at the first delimiter line, which owns the line end before it. It reads no further than that.
    /// - Returns: `nextPart` is nil if there is no delimiter, or it is the closing one.
    func split(_ bytes: Blob) throws -> (before: Blob, nextPart: Blob?) {
        guard let dashed else { return (bytes, nil) }
        var offset = 0
        var isAtLineStart = true
        let pieces = bytes.source(chunkSize: 4096).inWholeLines()
        while let piece = try pieces.next() {
            for line in piece.lines {
                defer { (offset, isAtLineStart) = (offset + line.count, line.last == ASCII.lineFeed) }
                guard isAtLineStart, line.starts(with: dashed) else { continue }
                let after = line.dropFirst(dashed.count)
                let isClosing = after.starts(with: "--".utf8)
                guard after.dropFirst(isClosing ? 2 : 0).isBlank else { continue }
                let ending = try bytes.slice(from: offset - 2, to: offset).read()
                let before = bytes.slice(from: 0, to: offset - (ending.count - ending.withoutLineEnd.count))
                return (before, isClosing ? nil : bytes.slice(from: offset + line.count))
            }
        }
        return (bytes, nil)
    }
}
