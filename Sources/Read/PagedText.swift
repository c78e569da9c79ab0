import Mail
import Octets
import Platform

extension Rendering {
    /// Writes the text, in constant memory.
    /// - Parameters:
    ///   - width: wraps our own lines, so that no text of the mail can be made to start a row of ours.
    ///   - beforeWriting: told of each piece, with the line that it is, unless it is of the mail's text.
    public func write(to output: any ByteSink, width: Int? = nil, beforeWriting: (Line?, Chunk) -> Void = { _, _ in })
        throws
    {
        let writer = BufferedWriter(output)
        func emit(_ piece: Chunk, as line: Line?) throws {
            beforeWriting(line, piece)
            try writer.write(piece)
        }
        for block in blocks {
            switch block {
            case .line(let line):
                let rows = width.flatMap { line.isOurs ? line.rows(width: $0) : nil } ?? [line]
                for row in rows { try emit((row.text + "\n").chunk, as: row) }
            case .text(let text): try Self.write(text) { try emit($0, as: nil) }
            }
        }
        try writer.flush()
    }

    /// Writes the text made safe, in small pieces, and without the empty lines at its end.
    private static func write(_ text: BodyText, emit: (Chunk) throws -> Void) throws {
        let pieces = try text.source().inWholeLines()
        var blanks = Bytes()
        var hasText = false
        while let piece = try pieces.next() {
            let safe = unmarked(piece.text.safeText).chunk
            var end = safe.lastIndex { !$0.isSpace }.map { $0 + 1 } ?? safe.startIndex
            if blanks.count + safe.count - end > streamChunkSize { end = safe.endIndex }
            if end > safe.startIndex {
                var rest = blanks[...] + safe[..<end]
                while !rest.isEmpty { try emit(take(from: &rest)) }
                blanks = []
                hasText = true
            }
            blanks += safe[end...]
        }
        if hasText { try emit(blanks.prefix { $0 != ASCII.lineFeed } + [ASCII.lineFeed]) }
    }

    /// Whole lines if it has any, and else whole characters.
    private static func take(from text: inout Chunk) -> Chunk {
        var piece = text.prefix(streamChunkSize)
        if piece.count < text.count {
            let characterStart = piece.lastIndex { $0 & 0xC0 != 0x80 } ?? piece.endIndex
            piece = piece[..<(piece.lastIndex(of: ASCII.lineFeed).map { $0 + 1 } ?? characterStart)]
        }
        text = text[piece.endIndex...]
        return piece
    }
}

/// A rendering in a file of the view, which a pager reads a segment at a time. Nearly all mail is one segment.
public final class PagedText {
    private static let segmentSize = 256 << 10

    private let path: String
    private var starts = [0]
    private var size = 0
    /// The lines that are not the mail's text, by their offset.
    private var styled: [Int: Rendering.Line] = [:]

    init(_ rendering: Rendering, at path: String) throws {
        self.path = path
        var endsLine = true
        try rendering.write(to: try File(creating: path)) { line, piece in
            let filled = size - starts[starts.count - 1]
            if filled >= (endsLine ? Self.segmentSize : 2 * Self.segmentSize) { starts.append(size) }
            styled[size] = line
            size += piece.count
            endsLine = piece.last == ASCII.lineFeed
        }
    }

    public var count: Int { starts.count }

    public func lines(on segment: Int) throws -> [Rendering.Line] {
        let start = starts[segment]
        let text = try File(reading: path).read(start..<(segment + 1 < count ? starts[segment + 1] : size))
        return text.lines.map { line in
            styled[start + line.startIndex] ?? Rendering.Line(text: line.withoutLineEnd.text.safeText, style: .text)
        }
    }
}
