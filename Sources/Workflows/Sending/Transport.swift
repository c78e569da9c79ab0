import Octets
import Platform
import Settings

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

    init(_ settings: Settings) throws {
        guard Environment[Self.loopMark] == nil else {
            throw Failure(
                .notSetUp, "the transport is mayfly itself", hint: "set 'transport' to the real sendmail or msmtp")
        }
        command = Environment["MAYFLY_TRANSPORT"] ?? settings.transport
    }

    /// - Parameter afterEach: given all who have the mail by now.
    func send(
        _ copies: [Copy], from sender: String?, afterEach: (_ served: [String], _ isLast: Bool) -> Void = { _, _ in }
    ) throws {
        let environment = Environment.all.merging([Self.loopMark: "1"]) { $1 }
        var served: [String] = []
        for (index, copy) in copies.enumerated() {
            let arguments = (sender.map { ["-f", $0] } ?? []) + ["--"] + copy.addresses
            let status = try Subprocess.feed(
                Subprocess.shell(command + " \"$@\"", arguments), environment: environment, input: copy.mail)
            guard status == 0 else { throw failure(status: status, served: served) }
            served += copy.addresses
            afterEach(served, index == copies.count - 1)
        }
    }

    /// The transport's own status is passed on, unless it is the shell's for a missing or killed program.
    private func failure(status: Int32?, served: [String]) -> Failure {
        let outcome = served.isEmpty ? "nothing was sent" : "only \(served.joined(separator: ", ")) got it"
        let retry = "see its message, and try again" + (served.isEmpty ? "" : "; they will not get it twice")
        guard let status else {
            return Failure(
                .tryAgain, "the transport '\(command)' did not take all of the mail; \(outcome)", hint: retry)
        }
        if status == 126 || status == 127 {
            return Failure(
                .programMissing, "the transport '\(command)' is missing; \(outcome)",
                hint: "install a sendmail, or set 'transport', as to msmtp")
        }
        let kind: Failure.Kind = status > 128 ? .tryAgain : .transport(status: status)
        return Failure(kind, "the transport '\(command)' failed with status \(status); \(outcome)", hint: retry)
    }
}
