import Keys
import Mail
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Policy
import Settings

/// What the sender keeps of a mail.
struct SentCopy {
    /// Whether it may quote what the index must not hold.
    var staysOutOfIndex: Bool
    /// They go before the draft's own.
    var addedFields = Bytes()
    private let draft: Draft
    private let recipients: [Recipient]
    private let hidesSubject: Bool
    private let retention: Retention

    /// Returns nil if it burns for everyone.
    /// - Parameter asLetters: false if those who read letters get PGP/MIME like the others.
    init?(
        of draft: Draft, to recipients: [Recipient], asLetters: Bool = true, quoting quoted: HeldQuotation? = nil,
        _ settings: Settings
    ) throws {
        let letter = Lifetime(
            burns: draft.options.burns(for: recipients), expires: draft.options.expiry(at: Clock.milliseconds))
        let lifetimes = recipients.map { asLetters && $0.route == .letter ? letter : .lasting }
        let copy = Retention.Copy.sentCopy(recipients: lifetimes, keepsBurnLetters: settings.keepsSentBurnLetters)
        guard let retention = Retention.decide(copy, quoting: quoted?.lifetime ?? .lasting) else { return nil }
        self.retention = retention
        self.recipients = recipients
        hidesSubject = quoted?.held.subject == true
        // An answer to someone who writes letters may quote one that burns.
        let answersLetter = draft.typedHeader.has("in-reply-to") && recipients.contains { $0.route == .letter }
        staysOutOfIndex = answersLetter || letter != .lasting
        guard let quoted, quoted.held.isAnything else {
            self.draft = draft
            return
        }
        staysOutOfIndex = staysOutOfIndex || quoted.quotation.staysOutOfIndex || quoted.lifetime != .lasting
        guard retention.quotation == .kept else {
            // Only the Subject is left to take out: mail that quotes the text lasts no longer than the letter.
            let subject = Disclosure.redacted(subject: draft.typedHeader.shown("subject") ?? "", of: quoted.quotation)
            self.draft = try draft.withSubject(subject)
            return
        }
        self.draft = draft
        // The copy notes what it quotes, so that a forward of the copy burns too.
        if quoted.lifetime.burns, !draft.typedHeader.has(QuotationField.name.lowercased()) {
            addedFields = QuotationField.text(of: quoted.quotation, held: quoted.held).bytes
        }
    }

    /// Then the copy holds no more than the provider has had, and so none of our own fields.
    private var isClear: Bool { recipients.allSatisfy { $0.route == .clear } }

    /// Mail for root or root@localhost never reaches a provider.
    static func leavesMachine(_ address: String) -> Bool {
        let domain = address.lowercased().split(separator: "@").dropFirst().last ?? ""
        return domain.contains(".") && !domain.hasPrefix("localhost.")
    }

    private var marks: ArchiveMarks {
        var marks: ArchiveMarks = recipients.contains { $0.route == .clear } ? [] : .sentEncrypted
        if staysOutOfIndex { marks.insert(.ephemeral) }
        if isClear, recipients.compactMap(\.mailbox?.address).contains(where: Self.leavesMachine) {
            marks.insert(.seenByProvider)
        }
        return marks
    }

    /// - Parameter sealer: nil only for mail in the clear, which does not expire.
    func stage(in folder: Maildir, _ placement: Delivery.Placement, with archiver: Archiver, _ sealer: Sealer?) throws
        -> Delivery
    {
        var copy = try Spool.holding(write)
        if let expires = retention.lifetime.expires, let sealer {
            copy = try Spool.holding { [copy] in try sealer.writeLetterToSelf(copy, expires: expires, to: $0) }
        }
        return try archiver.stage(try Message(copy), in: folder, placement, marks: marks, hidesSubject: hidesSubject)
    }

    private func write(to output: any ByteSink) throws {
        guard !isClear else {
            try output.write(addedFields + draft.typedHeader.fields("bcc").flatMap(\.normalized))
            return try draft.content().copy(to: output)
        }
        // Answers name the ID that the carriers went with.
        let hasID = draft.isText || draft.header.has("message-id") || HeaderBlock(addedFields).has("message-id")
        try output.write((hasID ? [] : "Message-ID: \(draft.spareID)\n".bytes) + addedFields)
        try draft.original().copy(to: output)
    }
}
