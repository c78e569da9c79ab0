import Platform

/// The program that takes sealed mail away.
struct Transport {
    /// One run of it.
    struct Copy {
        let addresses: [String]
        let mail: Blob
    }

    /// Set for the transport, to catch one that is mayfly again.
    private static let loopMark = "MAYFLY_IN_TRANSPORT"

    private let command: String

    init(_ account: Account) throws {
        guard Environment[Self.loopMark] == nil else {
            throw Failure(
                .notSetUp, "the transport is mayfly itself", hint: "set 'transport' to the real sendmail or msmtp")
        }
        command = Environment["MAYFLY_TRANSPORT"] ?? account.settings.transport
    }

    /// - Parameter afterFirst: called once anything has been sent.
    func send(_ copies: [Copy], from sender: String?, afterFirst: () -> Void = {}) throws {
        let environment = Environment.all.merging([Self.loopMark: "1"]) { $1 }
        var served: [String] = []
        for copy in copies {
            let arguments = (sender.map { ["-f", $0] } ?? []) + ["--"] + copy.addresses
            let status = try Subprocess.feed(
                Subprocess.shell(command + " \"$@\"", arguments), environment: environment, input: copy.mail)
            guard status == 0 else { throw TransportFailure(status: status, command: command, served: served) }
            if served.isEmpty { afterFirst() }
            served += copy.addresses
        }
    }
}

/// The transport's own failure, whose status is passed on.
public struct TransportFailure: Error {
    public let exitStatus: Int32
    public let failure: Failure

    init(status: Int32, command: String, served: [String]) {
        let outcome = served.isEmpty ? "nothing was sent" : "only \(served.joined(separator: ", ")) got it"
        let isMissing = status == 126 || status == 127
        failure = Failure(
            isMissing ? .programMissing : .tryAgain,
            "the transport '\(command)' \(isMissing ? "is missing" : "failed with status \(status)"); \(outcome)",
            hint: isMissing ? "install a sendmail, or set 'transport', as to msmtp" : "see its message, and try again")
        exitStatus = isMissing || status > 128 ? failure.code.rawValue : status
    }
}
