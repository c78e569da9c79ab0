import Octets
import Platform
import Synchronization
import WorkerProtocol

/// The way to a confined process in which C libraries look at mail. Threads may share it.
///
/// A worker is started when a request finds none idle, and is kept as long as this object. It may have been taken over
/// by any mail that it has seen, so whoever asks must check the answer, or have a parser of their own.
public final class Parser: Sendable {
    /// Why a request got no answer.
    public enum Fault: Comparable, Sendable {
        /// The input takes too long, and would again.
        case overran
        /// The worker died, lied or hung, which may be no fault of the input.
        case failed

        /// It is of the same kind as any limit, so that the mail is stored, listed and shown as it is, and never
        /// burned.
        var failure: Failure {
            self == .overran
                ? MailLimit.exceeded("time for parsing")
                : Failure(.pastLimit, "the message could not be parsed", hint: MailLimit.hint)
        }
    }

    private struct State {
        var idle: [any ParserLink] = []
        var startFailure: Failure?
    }

    /// The one for mail that came.
    public static let shared: Parser = Parser()

    /// The worst fault that each thread has met in `noticingFault`.
    private static let faults = Mutex<[UInt: Fault]>([:])

    private let connect: @Sendable () throws -> any ParserLink
    private let state = Mutex(State())

    init(connect: @escaping @Sendable () throws -> any ParserLink) { self.connect = connect }

    public convenience init(_ program: HelperProgram = .parser) { self.init { try WorkerLink(program) } }

    /// The result of some work on one mail, with any fault of a parser on the way. A field or a part that a parser
    /// fails on is shown undecoded, and this tells whether the result may be burned or indexed all the same.
    public static func noticingFault<Value>(_ work: () throws -> Value) rethrows -> (value: Value, fault: Fault?) {
        let outer = faults.withLock { $0.removeValue(forKey: Threads.current) }
        defer { outer.map(note) }
        let value = try work()
        return (value, faults.withLock { $0[Threads.current] })
    }

    /// `startFailure` is set for good once the program has been found missing, or not to start.
    public var startFailure: Failure? { state.withLock { $0.startFailure } }

    /// Has a worker ready, so that a broken installation shows before the user has written anything.
    public func start() throws { keep(try idleLink() ?? newLink()) }

    /// Throws a `Failure` with `.pastLimit`, or else the `startFailure`. A worker that fails in any way is ended.
    /// - Parameter isSound: whether an honest parser could have given this answer.
    func ask<Input, Answer>(
        _ request: Request<Input, Answer>, _ input: Input, isSound: (Answer) -> Bool = { _ in true }
    ) throws -> Answer {
        var fault = Fault.failed
        if let (reply, link) = try? exchange(request.message(input)) {
            if let answer = try? Answer(wireBytes: reply[...]), isSound(answer) {
                keep(link)
                return answer
            }
            if reply.isEmpty { fault = .overran }
        }
        Self.note(fault)
        throw startFailure ?? fault.failure
    }

    /// `ask` for something that the user wants made, where a failure is no fault of any mail.
    /// - Parameter thing: completes "cannot make …".
    func make<Input, Answer>(_ thing: String, _ request: Request<Input, Answer>, _ input: Input) throws -> Answer {
        do {
            return try ask(request, input)
        } catch let failure as Failure where failure.kind == .pastLimit {
            throw Failure(
                .tryAgain, "cannot make \(thing): \(HelperProgram.parser.rawValue) failed",
                hint: "try again; if it persists, run 'mayfly doctor'")
        }
    }

    private func exchange(_ request: Bytes) throws -> (reply: Bytes, link: any ParserLink) {
        do {
            let link = try idleLink() ?? newLink()
            return (try link.exchange(request), link)
        } catch Channel.Fault.closed {
            // Whatever ended this worker may have ended the idle ones too, so a new one gets the second try.
            let link = try newLink()
            return (try link.exchange(request), link)
        }
    }

    private static func note(_ fault: Fault) {
        faults.withLock { $0[Threads.current] = max($0[Threads.current] ?? fault, fault) }
    }

    private func keep(_ link: any ParserLink) { state.withLock { $0.idle.append(link) } }

    private func idleLink() -> (any ParserLink)? { state.withLock { $0.idle.popLast() } }

    private func newLink() throws -> any ParserLink {
        if let startFailure { throw startFailure }
        do {
            // A worker that is killed as it starts says nothing of the installation, so there are two tries.
            return try (try? connect()) ?? connect()
        } catch let failure as Failure where failure.kind == .programMissing {
            state.withLock { $0.startFailure = failure }
            throw failure
        }
    }
}

/// One worker, which one thread uses at a time. It ends with this object.
protocol ParserLink: AnyObject, Sendable {
    /// Throws `Channel.Fault.closed` if the worker has died.
    func exchange(_ request: Bytes) throws -> Bytes
}
