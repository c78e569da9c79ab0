import Model
import Octets
import Platform
// What callers and people are told when GnuPG fails.
import WorkerProtocol

extension Exchange {
    /// - Parameter action: completes "GnuPG could not …".
    func explanation(of error: any Error, action: String) -> any Error {
        switch error {
        case let refusal as Refusal:
            return explanation(of: refusal, action: action)
        case Channel.Fault.overdue where request.isOnForeignData:
            return Failure.gnupgOverdue(seconds: seconds)
        case Channel.Fault.overdue:
            return Self.failure(.tryAgain, action, "it took more than \(seconds) seconds")
        case is Overflow where request.isOnMessage:
            return Failure(
                .badInput, "the OpenPGP data expands past the size limit of \(outputLimit >> 20) MiB",
                hint: "'mayfly open --raw' gives the message as it arrived")
        case Channel.Fault.closed:
            return Self.failure(kindOfBreakdown, action, "it crashed or was killed")
        case Channel.Fault.tooLarge, is Overflow, is MalformedWire:
            return Self.failure(kindOfBreakdown, action, "its answer makes no sense")
        default:
            return error
        }
    }

    /// A breakdown over someone else's data is put down to that data, so that a command goes on with the rest.
    private var kindOfBreakdown: Failure.Kind { request.isOnForeignData ? .pastLimit : .tryAgain }

    private func explanation(of refusal: Refusal, action: String) -> any Error {
        if request.isOnMessage, let fault = refusal.reason.fault { return fault }
        if refusal.reason == .gpgDoesNotRun { return Installation.gpgMissing }
        return Self.failure(.tryAgain, action, refusal.reason.text ?? "gpg-error(1) explains its error \(refusal.code)")
    }

    private static func failure(_ kind: Failure.Kind, _ action: String, _ reason: String) -> Failure {
        Failure(
            kind, "GnuPG could not \(action): \(reason)",
            hint: "try again; check the clock and the free space on tmpfs, and 'mayfly doctor' checks the rest")
    }
}

extension Failure {
    static func gnupgOverdue(seconds: Int) -> Failure {
        Failure(
            .badInput, "GnuPG was stopped at the time limit of \(seconds) seconds",
            hint: "the OpenPGP data may be made to waste time; ask the sender for it again")
    }
}

extension GnuPGRequest {
    fileprivate var isOnMessage: Bool {
        switch self {
        case .decrypt, .verify, .verifyDetached: true
        default: false
        }
    }

    fileprivate var isOnForeignData: Bool {
        switch self {
        case .importKeys, .list, .export: true
        default: isOnMessage
        }
    }
}

extension Refusal.Reason {
    fileprivate var fault: PGPFault? {
        switch self {
        case .noSecretKey: .noSecretKey
        case .keyLocked: .keyLocked
        case .passphraseOnly: .passphraseOnly
        case .damaged: .damaged
        default: nil
        }
    }

    fileprivate var text: String? {
        switch self {
        case .noAgent: "gpg-agent does not start"
        case .secretNotTaken: "gpg-agent did not take the secret key"
        case .noSpace: "there is no space left"
        case .wrongClock: "the clock is behind a key's date"
        case .noSuchKey: "it does not have the key"
        case .unusableKey: "it finds a key unusable"
        default: nil
        }
    }
}
