import Octets
import Platform
import View
import WorkerProtocol

/// GnuPG in a throw-away home on tmpfs. It runs under a confined worker, which starts with the first request and
/// ends, with gpg and the agent, when this object or this process does. Not for sharing between threads.
public final class GnuPG {
    let home: Home
    private var worker: Worker?

    public init() throws { home = try Home() }

    /// The worker goes first, so that nothing writes in the home while that is wiped.
    deinit { worker = nil }

    /// `isOpen` is false once `mayfly lock` has wiped the home.
    public var isOpen: Bool { home.isOpen }

    /// - Parameter action: completes "GnuPG could not …".
    func ask<Answer: Wire>(_ exchange: Exchange, to action: String) throws -> Answer {
        try explaining(exchange, action) { try run(exchange).answer }
    }

    func tell(_ exchange: Exchange, to action: String) throws { let _: Done = try ask(exchange, to: action) }

    /// Turns what went wrong on the channel, or at its other end, into an error for our callers.
    func explaining<Result>(_ exchange: Exchange, _ action: String, _ body: () throws -> Result) throws -> Result {
        do {
            return try body()
        } catch {
            guard isOpen else { throw Failure.viewWiped }
            throw exchange.explanation(of: error, action: action)
        }
    }

    func run<Answer: Wire>(_ exchange: Exchange) throws -> (answer: Answer, secret: Secret) {
        if exchange.request.needsAgent { try home.allowAgent() }
        do {
            return try exchange.finish(on: try begin(exchange))
        } catch {
            // This kills its whole group. The keys stay in the home, for the next worker.
            if !(error is Refusal) { worker = nil }
            throw error
        }
    }

    /// A worker that has died since its last answer is replaced, at no cost to this request.
    private func begin(_ exchange: Exchange) throws -> Channel {
        if let channel = worker?.channel, (try? exchange.begin(on: channel)) != nil { return channel }
        worker = nil
        let gpg = try Installation.gpg()
        let confinement = Confinement.gnupg(home: home.path, programs: [gpg, try Installation.agent()])
        let started = try Worker(.gnupg, within: confinement, arguments: [gpg, home.path])
        worker = started
        try exchange.begin(on: started.channel)
        return started.channel
    }
}

extension GnuPGRequest {
    fileprivate var needsAgent: Bool {
        switch self {
        case .importKeys, .list, .export, .verify, .verifyDetached: false
        case .importSecretKey, .listSecretKeys, .exportSecretKey, .signAndEncrypt, .sign, .decrypt: true
        case .makeKey, .addUserID, .putFirst, .addSubkey, .revoke, .unprotect: true
        }
    }
}
