import Keys
import Mail
import Maildir
import Model
import Octets

/// What the sender keeps of a mail.
struct SentCopy {
    let recipients: [Recipient]
    var marks: ArchiveMarks
    var hidesSubject = false
    /// They go before the draft's own.
    var addedFields = Bytes()
    private let draft: Draft

    init(of draft: Draft, to recipients: [Recipient]) {
        self.draft = draft
        self.recipients = recipients
        marks = draft.marks(forCopyTo: recipients)
    }

    /// Then the copy holds no more than the provider has had, and so none of our own fields.
    private var isClear: Bool { recipients.allSatisfy { $0.route == .clear } }

    /// Mail for root or root@localhost never reaches a provider.
    private var leavesMachine: Bool {
        recipients.contains { recipient in
            let domain = recipient.mailbox?.address.lowercased().split(separator: "@").dropFirst().last ?? ""
            return domain.contains(".") && !domain.hasPrefix("localhost.")
        }
    }

    func stage(in folder: Maildir, with archiver: Archiver) throws -> Delivery {
        let copy = try Spool.holding { output in
            guard isClear else {
                // Answers name the ID that the carriers went with.
                let hasID = draft.header.has("message-id") || HeaderBlock(addedFields).has("message-id")
                let fields = (hasID ? [] : "Message-ID: \(draft.spareID)\n".bytes) + addedFields
                return try Producer(joining: [Blob(fields).source(), draft.original()]).copy(to: output)
            }
            try output.write(addedFields + draft.typedHeader.fields("bcc").flatMap(\.normalized))
            try draft.content().copy(to: output)
        }
        let placement = try Delivery.Placement(flags: "S")
        return try archiver.stage(
            try Message(copy), in: folder, placement,
            marks: isClear && leavesMachine ? marks.union(.seenByProvider) : marks,
            hidesSubject: hidesSubject)
    }
}
