import Octets
import Platform
import WorkerProtocol

/// A running mayfly-parser or mayfly-formats, which one thread has at a time.
final class WorkerLink: ParserLink, @unchecked Sendable {
    private let worker: Worker
    private let program: HelperProgram

    init(_ program: HelperProgram = .parser) throws {
        worker = try Worker(program, within: .parser)
        self.program = program
    }

    func exchange(_ request: Bytes) throws -> Bytes {
        let channel = worker.channel
        let size = request.count
        let seconds =
            program == .parser ? RequestLimit.seconds(forSize: size) : RequestLimit.secondsToUnwrap(size: size)
        channel.deadline = Clock.uptimeMilliseconds + 1000 * seconds
        try channel.send(request)
        return try channel.receive(limit: RequestLimit.answerSize(forSize: request.count))
    }
}
