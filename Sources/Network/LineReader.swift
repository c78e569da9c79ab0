import Octets

/// A server's answer that breaks its protocol, or one of our limits. The connection is of no use after it.
public struct MalformedAnswer: Error {
    public let reason: String

    init(_ reason: String) { self.reason = reason }

    func failure(from host: String) -> Failure {
        Failure(
            .tryAgain, "\(host) gave a malformed answer: \(reason)",
            hint: "check the server and its port, or try again later")
    }
}

/// Lines, and runs of bytes, from a server.
final class LineReader {
    private let source: any ByteSource
    private var pending: Chunk = []

    init(_ source: any ByteSource) { self.source = source }

    var hasPending: Bool { !pending.isEmpty }

    /// Returns a line without its end.
    func line(limit: Int) throws -> Chunk {
        var start = Bytes()
        while true {
            let piece = try next(
                upTo: pending.find(ASCII.lineFeed).map { $0 + 1 - pending.startIndex } ?? pending.count)
            guard start.count + piece.count <= limit else { throw MalformedAnswer("a line is too long") }
            if piece.last == ASCII.lineFeed { return (start.isEmpty ? piece : (start + piece)[...]).withoutLineEnd }
            start += piece
            try refill()
        }
    }

    func copy(_ count: Int, to sink: any ByteSink) throws {
        var left = count
        while left > 0 {
            if pending.isEmpty { try refill() }
            let piece = try next(upTo: left)
            try sink.write(piece)
            left -= piece.count
        }
    }

    private func next(upTo count: Int) throws -> Chunk {
        defer { pending = pending.dropFirst(count) }
        return pending.prefix(count)
    }

    private func refill() throws {
        guard let chunk = try source.next() else { throw MalformedAnswer("it ends too soon") }
        pending = chunk
    }
}
