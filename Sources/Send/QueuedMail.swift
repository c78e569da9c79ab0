import Keys
import Mail
import Maildir
import Mailstore
import Model
import Octets
import Policy
import Settings

/// A draft from a maildir, which becomes one sealed mail for another program to send.
public struct QueuedMail {
    private let sealer: Sealer
    /// `copy` is nil if it burns for everyone.
    private let copy: SentCopy?
    private let draft: Draft
    private let recipients: [Recipient]

    /// Throws if it cannot be sent. It changes nothing.
    public init(_ bytes: Blob, _ profile: UserProfile, _ vault: Vault) throws {
        sealer = Sealer(profile, vault)
        var draft = try Draft(try Message(bytes))
        let quoted = try QuotationField.read(
            from: draft.typedHeader, subject: draft.typedHeader.shown("subject") ?? "", text: "")
        draft.options = try draft.options.bound(by: quoted)
        self.draft = draft
        let addressees = try draft.addressees()
        guard addressees.blind.isEmpty else {
            throw Failure(
                .badInput, "it has Bcc recipients, whom no carrier can name", hint: "send it with 'mayfly sendmail -t'")
        }
        recipients = try Planner(profile, vault).plan(addressees, for: .sealing)
        let asLetters = recipients.allSatisfy { $0.route == .letter }
        copy = try SentCopy(
            of: try draft.withoutMboxLine(), to: recipients, asLetters: asLetters, quoting: quoted, profile.settings)
    }

    public var allowsCopy: Bool { copy != nil }

    public func stageCopy(in folder: Maildir, _ placement: Delivery.Placement, with archiver: Archiver) throws
        -> Delivery?
    {
        try copy?.stage(in: folder, placement, with: archiver, sealer)
    }

    public func seal(to output: any ByteSink) throws { try sealer.seal(draft, to: recipients, output: output) }
}
