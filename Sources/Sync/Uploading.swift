import Keys
import Maildir
import Model
import Network
import Octets
import Platform
internal import Store

/// The only two ways in which mail goes up.
extension AccountSync {
    func sentFolder() throws -> Maildir {
        Folders(account: state.tree, all: try state.folders().map(\.maildir)).folder(for: .sent)
    }

    /// Gives the provider's Sent what has been sent, once a listing has shown that it has no copy of its own.
    /// Returns whether anything has changed.
    /// - Parameter wanted: the mailboxes to list.
    func uploadSent(wanting wanted: inout Set<Int>) throws -> Bool {
        let waiting = (try? Files.list(state.outbox)) ?? []
        let uploads = try state.rows("SELECT stem, message FROM uploads") {
            (stem: $0.systemString(0), message: $0.integer(1))
        }
        var hasActed = false
        for (stem, message) in uploads where !waiting.contains(where: { $0.hasPrefix(stem) }) {
            let isKept = try state.number("SELECT 1 FROM files WHERE message = ?", message) != nil
            guard isKept, try !state.hasPlace(message), let sealed = try? File(reading: state.uploadPath(stem)).blob()
            else {
                try state.cancelUpload(stem: stem)
                continue
            }
            do {
                guard let mail = try sealing.open(sealed) else { break }
                let folder = try folderAtProvider(try sentFolder())
                guard let mailbox = folder.mailbox, let name = folder.name, !failed.contains(mailbox) else { break }
                wanted.insert(mailbox)
                guard hasActed || listed.contains(mailbox) else { return true }
                listed.remove(mailbox)
                try provider.append(
                    try Spool.holding(mail.source().withCRLF().copy), to: name, flags: .seen,
                    date: Int(stem.prefix { $0 != "." }) ?? Clock.now)
                try state.cancelUpload(stem: stem)
                hasActed = true
            } catch let refusal as IMAPSession.Refusal {
                report(
                    Failure(
                        .tryAgain, "sent mail could not be put in the provider's Sent folder: \(refusal.text)",
                        hint: "it is kept here, and each sync tries again"))
                if let mailbox = try state.folders().first(where: { try $0.maildir == sentFolder() })?.mailbox {
                    failed.insert(mailbox)
                }
                break
            } catch let failure as Failure where failure.liesInInput {
                report(failure)
                try state.cancelUpload(stem: stem)
            }
        }
        return hasActed
    }

    /// Puts a mail from another account in a folder, and returns whether the provider has been seen to have all of it.
    public func take(_ mail: Blob, into target: Maildir, flags: MailFlags, date: Seconds) throws -> Bool {
        guard try !state.has(mail) else { return true }
        try refusing("the mail") {
            let name = try folderAtProvider(target).name ?? []
            try provider.append(try Spool.holding(mail.source().withCRLF().copy), to: name, flags: flags, date: date)
        }
        try run()
        return try state.has(mail)
    }
}
