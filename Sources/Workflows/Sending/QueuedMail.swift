import Keys
import Mail
import Model
import Octets
import Policy
import Settings

/// A draft from a maildir, which becomes one sealed mail for another program to send.
struct QueuedMail {
    private let sealer: Sealer
    private let keepsBurnLetters: Bool
    private let draft: Draft
    private let recipients: [Recipient]

    /// Throws if it cannot be sent. It changes nothing.
    init(_ bytes: Blob, _ account: Account, _ vault: Vault) throws {
        sealer = Sealer(account, vault)
        keepsBurnLetters = account.settings.keepsSentBurnLetters
        draft = try Draft(try Message(bytes))
        let addressees = try draft.addressees()
        guard addressees.blind.isEmpty else {
            throw Failure(
                .badInput, "it has Bcc recipients, whom no carrier can name", hint: "send it with 'mayfly sendmail -t'")
        }
        recipients = try Planner(account, vault).plan(addressees, for: .sealing)
    }

    /// Whether the sender may keep a lasting copy.
    var allowsCopy: Bool {
        let burns = recipients.allSatisfy { $0.route == .letter } && draft.options.burns(for: recipients)
        return !burns || keepsBurnLetters
    }

    var marksOfCopy: ArchiveMarks { draft.marks(forCopyTo: recipients) }

    func seal(to output: any ByteSink) throws { try sealer.seal(draft, to: recipients, output: output) }
}
