import Mailstore
import Model
import Octets
import Platform
import Settings

/// What takes sealed mail away: the account's SMTP server, or a program.
public struct Transport {
    /// One run of it.
    public struct Copy {
        public let addresses: [String]
        public let mail: Blob
        public var route = Recipient.Route.letter
    }

    /// `loopMark` is set for the transport, to catch one that is mayfly again.
    private static let loopMark = "MAYFLY_IN_TRANSPORT"

    static let usualCommand = "/usr/sbin/sendmail -oi"

    private let command: String
    private let outbox: Outbox?
    /// The account that the mail is from.
    public let provider: ProviderAccount?

    /// Returns nil if mail goes by SMTP.
    public static func command(of profile: UserProfile) -> String? {
        Environment["MAYFLY_TRANSPORT"] ?? profile.settings.transport
            ?? (profile.providers.isEmpty ? usualCommand : nil)
    }

    init(_ profile: UserProfile, from author: String?) throws {
        guard Environment[Self.loopMark] == nil else {
            throw Failure(
                .notSetUp, "the transport is mayfly itself", hint: "set 'transport' to the real sendmail or msmtp")
        }
        provider = profile.provider(sendingAs: author)
        command = Self.command(of: profile) ?? ""
        guard Self.command(of: profile) == nil else {
            outbox = nil
            return
        }
        guard let provider else {
            throw Failure(
                .usage, "\(author ?? "") is the address of none of your accounts; nothing was sent",
                hint: "give --from ACCOUNT, or add it to the aliases of one")
        }
        outbox = try Outbox(profile, provider)
    }

    /// - Parameters:
    ///   - name: that of the sent copy, if there is one.
    ///   - afterEach: given all who have the mail by now, or will have it from the outbox.
    public func send(
        _ copies: [Copy], from sender: String?, name: String? = nil,
        afterEach: (_ served: [String], _ isLast: Bool) -> Void = { _, _ in }
    ) throws {
        if let outbox { return try outbox.send(copies, from: sender, name: name, afterEach: afterEach) }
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
                hint: "run 'mayfly setup account', or mend the 'transport' setting")
        }
        let kind: Failure.Kind = status > 128 ? .tryAgain : .transport(status: status)
        return Failure(kind, "the transport '\(command)' failed with status \(status); \(outcome)", hint: retry)
    }
}
