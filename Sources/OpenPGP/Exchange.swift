import Octets
import Platform
import WorkerProtocol

/// One request to the worker, with its streams and its limits. Nothing that comes back is trusted.
struct Exchange {
    /// The worker gave more output than `outputLimit`.
    struct Overflow: Error {}

    let request: GnuPGRequest
    let seconds: Int
    var secret: Secret?
    var input: any ByteSource = Producer { nil }
    var output: any ByteSink = Consumer { _ in }
    var outputLimit: Int = 0

    /// Throws `Channel.Fault.closed` if the worker has ended, which has then not touched the streams.
    func begin(on channel: Channel) throws {
        channel.deadline = Clock.uptimeMilliseconds + seconds * 1000
        try channel.send(request.wireBytes)
        try channel.send(secret ?? Bytes())
    }

    /// Serves the streams until the answer comes. After any error but a `Refusal`, the channel is out of step.
    func finish<Answer: Wire>(on channel: Channel) throws -> (answer: Answer, secret: Secret) {
        let input = BufferedSource(input)
        var room = outputLimit
        while true {
            switch try nextReply(on: channel) {
            case .needsInput:
                try channel.send(try input.next(atMost: streamChunkSize) ?? [])
            case .output(let chunk):
                guard chunk.count <= room else { throw Overflow() }
                room -= chunk.count
                try output.write(chunk)
            case .refused(let refusal):
                throw refusal
            case .done(let answer):
                // Half a mail would pass for a whole one.
                if case .signAndEncrypt = request, try !input.isAtEnd() { throw MalformedWire() }
                return (try Answer(wireBytes: answer), try channel.receiveSecret(limit: GnuPGReply.maximumSecretSize))
            }
        }
    }

    private func nextReply(on channel: Channel) throws -> GnuPGReply {
        // The channel minds the time only while it waits, and a worker may never let it.
        if let deadline = channel.deadline, Clock.uptimeMilliseconds > deadline { throw Channel.Fault.overdue }
        return try GnuPGReply(wireBytes: try channel.receive(limit: GnuPGReply.maximumSize)[...])
    }
}
