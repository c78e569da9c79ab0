import Octets
import ParserProtocol
import Platform

/// A running mayfly-parser or mayfly-formats, which one thread has at a time.
final class WorkerLink: ParserLink, @unchecked Sendable {
    private let worker: Worker

    init(_ piece: Piece = .parser) throws { worker = try Worker(piece, within: .parser) }

    func exchange(_ request: Bytes) throws -> Bytes {
        let channel = worker.channel
        channel.deadline = Clock.uptimeMilliseconds + 1000 * RequestLimit.seconds(forSize: request.count)
        try channel.send(request)
        return try channel.receive(limit: RequestLimit.answerSize(forSize: request.count))
    }
}
