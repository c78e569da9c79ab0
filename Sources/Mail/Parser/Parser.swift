import Octets
import ParserProtocol
import Platform
import Synchronization

/// The way to mayfly-parser, the confined process in which C libraries look at mail. Threads may share it.
///
/// A worker is started when a request finds none idle, and is kept until the command ends. It may have been taken over
/// by any mail that it has seen, so whoever asks must check the answer.
public final class Parser: Sendable {
    public static let shared: Parser = Parser(connect: { try WorkerLink() })

    /// Of the same kind as for a limit, so that the message is stored, listed and shown as it is, and never burned.
    static let unparsable = Failure(
        .pastLimit, "the message could not be parsed",
        hint: "'mayfly open --raw' gives its exact bytes, for another program")

    private struct State {
        var idle: [any ParserLink] = []
        var failureCounts: [UInt: Int] = [:]
        var startFailure: Failure?
    }

    private let connect: @Sendable () throws -> any ParserLink
    private let state = Mutex(State())

    init(connect: @escaping @Sendable () throws -> any ParserLink) { self.connect = connect }

    /// Goes up whenever a request of this thread gets no sound answer. What it made meanwhile may lack something.
    public var failureCount: Int { state.withLock { $0.failureCounts[Threads.current] ?? 0 } }

    /// Set for good once the piece has been found missing, or not to start.
    public var startFailure: Failure? { state.withLock { $0.startFailure } }

    /// Has a worker ready, so that a broken installation shows before a person has written anything.
    public func start() throws {
        if let startFailure { throw startFailure }
        keep(try idleLink() ?? newLink())
    }

    /// Throws `unparsable`, or else the `startFailure`.
    /// - Parameter isSound: whether an honest parser could have given this answer.
    func ask<Input, Answer>(
        _ request: Request<Input, Answer>, _ input: Input, isSound: (Answer) -> Bool = { _ in true }
    ) throws -> Answer {
        let message = request.message(input)
        let (answer, link): (Answer, _) = try attempt(on: nil) { link in
            let answer: Answer = try link.answer(to: message)
            guard isSound(answer) else { throw MalformedWire() }
            return answer
        }
        keep(link)
        return answer
    }

    /// `ask` for something that the user wants made, where a failure is no fault of any mail.
    /// - Parameter thing: completes "cannot make …".
    package func make<Input, Answer>(
        _ thing: String, _ request: Request<Input, Answer>, _ input: Input, isSound: (Answer) -> Bool
    ) throws -> Answer {
        do {
            return try ask(request, input, isSound: isSound)
        } catch let failure as Failure where failure.kind == Self.unparsable.kind {
            throw Failure(
                .tryAgain, "cannot make \(thing): \(Piece.parser.rawValue) failed",
                hint: "try again; if it persists, run 'mayfly doctor'")
        }
    }

    /// Does `work` with a worker, and once more with a new one if that dies. A worker that fails in any way is ended.
    /// - Parameter leased: one that the caller holds from before.
    /// - Returns: also the worker, which is the caller's until it calls `keep`.
    func attempt<Value>(on leased: (any ParserLink)?, _ work: (any ParserLink) throws -> Value) throws
        -> (Value, any ParserLink)
    {
        do {
            do {
                let link = try leased ?? idleLink() ?? newLink()
                return (try work(link), link)
            } catch Channel.Fault.closed {
                // Not another idle one, which whatever ended this one may have ended too.
                let link = try newLink()
                return (try work(link), link)
            }
        } catch {
            countFailure()
            throw startFailure ?? Self.unparsable
        }
    }

    func countFailure() { state.withLock { $0.failureCounts[Threads.current, default: 0] += 1 } }

    func keep(_ link: any ParserLink) { state.withLock { $0.idle.append(link) } }

    private func idleLink() -> (any ParserLink)? { state.withLock { $0.idle.popLast() } }

    private func newLink() throws -> any ParserLink {
        if let startFailure { throw startFailure }
        do {
            // Twice, since a worker that is killed as it starts says nothing of the installation.
            return try (try? connect()) ?? connect()
        } catch let failure as Failure where failure.kind == .programMissing {
            state.withLock { $0.startFailure = failure }
            throw failure
        }
    }
}
