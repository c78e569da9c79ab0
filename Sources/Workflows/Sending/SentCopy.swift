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

    func stage(in folder: Maildir, with archiver: Archiver) throws -> Delivery {
        let copy = try Spool.holding { output in
            try output.write(addedFields)
            try draft.original().copy(to: output)
        }
        let placement = try Delivery.Placement(flags: "S")
        return try archiver.stage(
            try Message(copy), in: folder, placement, marks: marks, hidesSubject: hidesSubject, spareID: draft.spareID)
    }
}
