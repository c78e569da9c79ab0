import Model
import Platform
import Vault

/// A draft from a maildir, which becomes one sealed mail for another program to send.
struct QueuedMail {
    private let session: Session
    private let draft: Draft
    private let recipients: [Contact]

    /// Throws if it cannot be sent. It changes nothing.
    init(_ bytes: Blob, from session: Session) throws {
        self.session = session
        draft = try Draft(try Draft.message(bytes))
        guard try draft.addresses("bcc").isEmpty else {
            throw Failure(
                .badInput, "it has Bcc recipients, whom no carrier can name", hint: "send it with 'mayfly sendmail -t'")
        }
        recipients = try session.recipients(of: draft)
    }

    func seal(to output: any ByteSink) throws { try session.seal(draft, to: recipients, output: output) }
}
