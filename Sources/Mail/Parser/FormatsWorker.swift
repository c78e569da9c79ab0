import Octets
import ParserProtocol
import Platform

/// The way to mayfly-formats. Each request gets a worker of its own, which so never sees two mails.
enum FormatsWorker {
    /// Nil if it fails in any way, which counts as a failure of the parser.
    /// - Parameter isSound: whether an honest worker could have given this answer.
    static func ask<Input, Answer>(
        _ request: Request<Input, Answer>, _ input: Input, isSound: (Answer) -> Bool = { _ in true }
    ) -> Answer? {
        let reply = try? WorkerLink(.formats).exchange(request.message(input))
        if let reply, let answer = try? Answer(wireBytes: reply[...]), isSound(answer) { return answer }
        Parser.shared.countFailure()
        return nil
    }
}
