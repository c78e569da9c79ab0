import Octets
import ParserProtocol
import Platform

/// A running mayfly-parser. `Parser` lends it to one thread at a time.
final class WorkerLink: ParserLink, @unchecked Sendable {
    private let worker: Worker

    init() throws { worker = try Worker(.parser, within: .parser) }

    func exchange(_ request: Bytes) throws -> Bytes {
        let channel = worker.channel
        channel.deadline = Clock.uptimeMilliseconds + 1000 * RequestLimit.seconds(forSize: request.count)
        try channel.send(request)
        return try channel.receive(limit: RequestLimit.answerSize(forSize: request.count))
    }
}
