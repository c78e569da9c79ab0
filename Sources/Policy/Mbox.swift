import Octets

/// Where the messages of an mbox begin and end (RFC 4155), whether or not its writer quoted "From " lines.
public enum Mbox {
    public struct Message: Equatable, Sendable {
        /// The message's range, without the separator before it and the empty line after it.
        public let range: Range<Int>
        /// Whether it was delimited by separators alone, so that its writer had to quote "From " lines.
        public let isQuoted: Bool
    }

    /// What has been read of one message's header.
    private struct Header {
        var contentLength: Int?
        var hasMailField = false
        /// `isWellEnded` is false if something other than an empty line or the file's end came after its fields.
        var isWellEnded = true
        var end: Int
    }

    private static let separator = "From ".bytes

    /// A header has one of these, and prose with a colon in it does not.
    private static let mailFields = ["from:", "to:", "subject:", "date:", "message-id:", "received:", "content-type:"]

    public static func startsMbox(_ start: Chunk) -> Bool { start.starts(with: separator) }

    /// Every byte of `file` is in a message, a separator, or the empty line before one. Time is linear in its size.
    public static func split(_ file: Blob) throws -> [Message] {
        var lines = LinePieces(file)
        guard let first = try lines.next() else { return [] }
        guard startsMbox(first.bytes), first.bytes.last == ASCII.lineFeed else {
            return [Message(range: 0..<file.count, isQuoted: false)]
        }
        var messages: [Message] = []
        var next: Int? = first.bytes.count
        while let start = next {
            lines.skip(to: start)
            let header = try readHeader(lines, at: start)
            let counted = try header.contentLength.flatMap { try ending(in: file, from: header.end, length: $0) }
            lines.skip(to: header.end)
            let found = try counted ?? search(lines, from: header.end)
            messages.append(Message(range: start..<found.end, isQuoted: counted == nil))
            next = found.next
        }
        return messages
    }

    /// The line with one ">" less, if it is a quoted "From " line.
    public static func unquoted(_ line: Chunk) -> Chunk {
        withoutQuotes(line).count < line.count ? line.dropFirst() : line
    }

    /// The line as it is whether a writer has quoted it or not.
    public static func withoutQuotes(_ line: Chunk) -> Chunk {
        guard line.first == UInt8(ascii: ">") else { return line }
        let rest = line.drop { $0 == UInt8(ascii: ">") }
        return rest.starts(with: separator) ? rest : line
    }

    /// Where a message ends, and where the next one starts.
    private typealias Ending = (end: Int, next: Int?)

    /// A length is believed only if the file ends there, or a separator follows.
    private static func ending(in file: Blob, from start: Int, length: Int) throws -> Ending? {
        guard length >= 0, length <= file.count - start else { return nil }
        let end = start + length
        let after = try file.slice(from: end).prefix(2048)
        let gap = after.prefix(4).prefix { $0 == ASCII.lineFeed || $0 == ASCII.carriageReturn }
        if end + gap.count == file.count { return (end, nil) }
        let line = after.line(at: gap.endIndex)
        guard line.starts(with: separator), line.last == ASCII.lineFeed, isField(after.line(at: line.endIndex)) else {
            return nil
        }
        return (end, end + gap.count + line.count)
    }

    /// A "From " line is a separator only if a mail's header follows it.
    private static func search(_ lines: LinePieces, from start: Int) throws -> Ending {
        var lines = lines
        var end = start
        while let line = try lines.next() {
            let after = line.offset + line.bytes.count
            if line.startsLine, line.bytes.starts(with: separator), line.bytes.last == ASCII.lineFeed {
                let header = try readHeader(lines, at: after)
                if header.hasMailField, header.isWellEnded { return (end, after) }
            }
            end = line.startsLine && line.bytes.withoutLineEnd.isEmpty ? line.offset : after
        }
        return (end, nil)
    }

    /// It stops at any "From " line, so no line is read ahead twice.
    private static func readHeader(_ lines: LinePieces, at start: Int) throws -> Header {
        var lines = lines
        var header = Header(end: start)
        while let line = try lines.next() {
            let bytes = line.bytes
            let isFolded = !line.startsLine || bytes.first == ASCII.space || bytes.first == ASCII.tab
            let isEmpty = line.startsLine && bytes.withoutLineEnd.isEmpty
            guard isEmpty || isFolded || isField(bytes) else {
                header.isWellEnded = false
                break
            }
            header.end += bytes.count
            if isEmpty { break }

            if isFolded { continue }
            if mailFields.contains(where: bytes.starts(caseless:)) { header.hasMailField = true }
            if bytes.starts(caseless: "content-length:") {
                header.contentLength = Int(bytes.dropFirst("content-length:".count).trimmed.text)
            }
        }
        return header
    }

    private static func isField(_ line: Chunk) -> Bool {
        let name = line.prefix { $0 > ASCII.space && $0 < 0x7F && $0 != UInt8(ascii: ":") }
        return !name.isEmpty && line[name.endIndex...].first == UInt8(ascii: ":")
    }
}
