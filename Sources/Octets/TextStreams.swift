/// Text of any length, a piece at a time.
extension ByteSource {
    /// The same lines, each ending in CRLF.
    public func withCRLF() -> any ByteSource {
        var endedInReturn = false
        return Producer {
            guard let chunk = try self.next() else { return nil }
            defer { endedInReturn = chunk.last == ASCII.carriageReturn }
            let finishesLineEnd = endedInReturn && chunk.first == ASCII.lineFeed
            let rest = chunk.dropFirst(finishesLineEnd ? 1 : 0)
            return chunk[..<rest.startIndex] + rest.withLineEnds([ASCII.carriageReturn, ASCII.lineFeed])
        }
    }

    /// The same bytes in pieces that end where a line does. Only a line of over 1 MiB is cut, where a chunk ended.
    public func inWholeLines() -> any ByteSource {
        var pending = Bytes()
        return Producer {
            guard let chunk = try self.next() else {
                defer { pending = [] }
                return pending.isEmpty ? nil : pending[...]
            }
            let lineEnd = chunk.lastIndex(of: ASCII.lineFeed).map { $0 + 1 }
            guard let cut = lineEnd ?? (pending.count >= 1 << 20 ? chunk.endIndex : nil) else {
                pending += chunk
                return []
            }
            defer { pending = Bytes(chunk[cut...]) }
            return pending.isEmpty ? chunk[..<cut] : pending[...] + chunk[..<cut]
        }
    }

    /// The same bytes, each piece after the last `count` of those before, so that no short run is split.
    public func overlapping(by count: Int) -> any ByteSource {
        var tail: Chunk = []
        return Producer {
            guard let chunk = try self.next() else { return nil }
            let piece = tail.isEmpty ? chunk : tail + chunk
            tail = Chunk(Bytes(piece.suffix(count)))
            return piece
        }
    }

    public func holds(anyOf marks: [Bytes]) throws -> Bool {
        let pieces = overlapping(by: marks.map(\.count).max() ?? 0)
        while let piece = try pieces.next() {
            if marks.contains(where: { piece.find($0) != nil }) { return true }
        }
        return false
    }

    public func isBlank() throws -> Bool {
        while let chunk = try next() {
            if !chunk.isBlank { return false }
        }
        return true
    }

    /// The same UTF-8 in pieces that split no character.
    public func inWholeCharacters() -> any ByteSource {
        let input = BufferedSource(self)
        var held: Chunk = []
        return Producer {
            guard let read = try input.next() else { return nil }
            let piece = held.isEmpty ? read : held + read
            let lead = try input.isAtEnd() ? nil : piece.suffix(3).lastIndex { $0 >= 0xC0 }
            held = Bytes(piece[(lead ?? piece.endIndex)...])[...]
            return piece[..<(lead ?? piece.endIndex)]
        }
    }
}
