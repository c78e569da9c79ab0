import Octets
import ParserProtocol

/// One text on its way to UTF-8, a piece at a time. A charset may have state, so it holds one worker to the end.
final class Conversion {
    private let charset: String
    private let parser: Parser
    private let pieces: () throws -> any ByteSource
    private var link: (any ParserLink)?
    private var piecesDone = 0

    /// Nil for a name that no charset has. iconv(3) takes what follows a slash for options.
    /// - Parameter pieces: gives the same pieces from the start, to bring a new worker to where a dead one was.
    init?(from charset: String, parser: Parser = .shared, pieces: @escaping () throws -> any ByteSource) {
        guard charset.utf8.count < 40, !charset.contains("/") else { return nil }
        self.charset = charset
        self.parser = parser
        self.pieces = pieces
    }

    deinit { release() }

    /// Nil if the charset is unknown.
    func convert(_ piece: Chunk, isLast: Bool) throws -> String? {
        let leased = link
        link = nil
        let (text, used) = try parser.attempt(on: leased) { worker in
            if worker !== leased { try catchUp(worker) }
            return try send(piece, number: piecesDone, isLast: isLast, to: worker)
        }
        link = used
        piecesDone += 1
        if isLast || text == nil { release() }
        return text
    }

    private func catchUp(_ worker: any ParserLink) throws {
        guard piecesDone > 0 else { return }
        let earlier = try pieces()
        for number in 0..<piecesDone {
            _ = try send(try earlier.next() ?? [], number: number, isLast: false, to: worker)
        }
    }

    private func send(_ piece: Chunk, number: Int, isLast: Bool, to worker: any ParserLink) throws -> String? {
        let input = TextPiece(charset: number == 0 ? charset : nil, bytes: Bytes(piece), isLast: isLast)
        let text: String? = try worker.answer(to: Requests.conversion.message(input))
        guard text != nil || number == 0 else { throw MalformedWire() }
        return text
    }

    private func release() {
        if let link { parser.keep(link) }
        link = nil
    }
}
