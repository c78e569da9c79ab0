/// A line with its line end, or a stretch of a line that is too long to hold.
public struct LinePiece {
    public let bytes: Chunk
    /// The piece's offset in the blob.
    public let offset: Int
    public let startsLine: Bool
}

/// Reads a blob line by line in constant memory. A long line is cut at the same places wherever it stands.
public struct LinePieces {
    private let blob: Blob
    private var window: Chunk = []
    private var offset = 0
    private var startsLine = true

    public init(_ blob: Blob) { self.blob = blob }

    public mutating func next() throws -> LinePiece? {
        guard offset < blob.count else { return nil }
        if window.find(ASCII.lineFeed) == nil { window = try blob.slice(from: offset).prefix(streamChunkSize) }
        let piece = LinePiece(bytes: window.line(at: window.startIndex), offset: offset, startsLine: startsLine)
        window = window[piece.bytes.endIndex...]
        offset += piece.bytes.count
        startsLine = piece.bytes.last == ASCII.lineFeed
        return piece
    }

    /// Goes on at `offset`, which is taken for the start of a line.
    public mutating func skip(to offset: Int) {
        window = offset >= self.offset ? window.dropFirst(offset - self.offset) : []
        self.offset = offset
        startsLine = true
    }
}
