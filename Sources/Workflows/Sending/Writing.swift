import Mail
import Maildir
import Model
import Platform
import Vault
import View

/// Writing, replying, and the drafts that are kept when sending fails.
extension Session {
    private var drafts: Maildir { account.maildir.folder("Drafts") }

    /// `names` are contacts, groups, or addresses that may have mail in the clear.
    public func compose(to names: [String], subject: String?) throws -> Composition {
        let mailboxes = try plan(Addressees(arguments: names), for: .writing).compactMap(\.mailbox)
        return try composition(to: mailboxes, subject: subject ?? "")
    }

    public func composeReply(to reading: Reading, toAll: Bool, quoting: Bool) throws -> Composition {
        let (mail, own) = (reading.mail, try vault.ownContact())
        let header = mail.header
        if mail.status == .stranger, mail.primary?.letter != nil {
            throw Failure(
                .noRecipientKey, "the letter is from a stranger",
                hint: "accept them first with 'mayfly contact import MESSAGE'")
        }
        let claimed = header.entries(header.entries("reply-to").isEmpty ? "from" : "reply-to").compactMap(\.mailbox)
        // Signed mail is answered to whoever signed it, whatever its header asks.
        var to = mail.author?.mailbox.map { [$0] } ?? claimed
        let isOwn = { (mailbox: Address) in own.addresses.contains(mailbox.address.lowercased()) }
        if to.allSatisfy(isOwn), case let others = header.entries("to").compactMap(\.mailbox), !others.isEmpty {
            to = others
        }
        let everyone = (to + (toAll ? header.entries("to", "cc").compactMap(\.mailbox) : []).filter { !isOwn($0) })
            .distinct {
                $0.address.lowercased()
            }

        let subject = header.shown("subject") ?? ""
        var reply = try composition(
            to: to, subject: subject.lowercased().hasPrefix("re:") ? subject : "Re: \(subject)".trimmed)
        reply.fields.append(("Cc", everyone.filter { !to.contains($0) }.map(\.typed).joined(separator: ", ")))
        if let parent = header.messageIDs("message-id").first ?? mail.original.header.messageIDs("message-id").first {
            let ancestors = header.messageIDs(header.has("references") ? "references" : "in-reply-to")
            reply.fields += [
                ("In-Reply-To", parent), ("References", (ancestors.suffix(20) + [parent]).joined(separator: " ")),
            ]
        }
        guard quoting else { return reply }
        let quoted = try reading.quotableText().trimmed.lines.map {
            $0.isEmpty || $0.hasPrefix(">") ? ">\($0)\n" : "> \($0)\n"
        }
        reply.text = "\n\((mail.author?.name ?? header.shown("from") ?? "Someone").safeLine) wrote:\n" + quoted.joined()
        if mail.burns {
            reply.whileQuoting = SealOptions()
            reply.whileQuoting?.requiresTicket = mail.burnLetters.contains(where: \.terms.isFullyTicketed)
        }
        return reply
    }

    /// A kept draft, the newest if `name` is nil.
    public func resumeDraft(_ name: String?) throws -> (draft: Composition, path: String?) {
        guard let name = try name ?? (drafts.exists ? drafts.entries().first?.path : nil) else {
            throw Failure(.noSuchFile, "there is no kept draft", hint: "start one with 'mayfly write CONTACT'")
        }
        let file = try account.locate(name)
        let mail = try Opener(session: self, purpose: .findLetters).open(file.bytes)
        guard file.path.flatMap(Entry.init(path:))?.flags.contains(Entry.draftFlag) == true, mail.isArchived else {
            throw Failure(
                .badInput, "that message is not a kept draft", hint: "leave out the name to resume the newest one")
        }
        let (header, layout) = (mail.original.header, try Layout(try mail.original.structure()))
        var draft = Composition()
        for name in ["From", "To", "Cc", "Bcc", "Reply-To", "Subject", "In-Reply-To", "References"] {
            let isAddressList = !["Subject", "In-Reply-To", "References"].contains(name)
            let typed = isAddressList ? header.entries(name.lowercased()).map(\.typed).joined(separator: ", ") : nil
            if header.has(name.lowercased()) {
                draft.fields.append((name, typed ?? header.shown(name.lowercased()) ?? ""))
            }
        }
        draft.options = try SealOptions(parsing: header.shown(SealOptions.field.lowercased()) ?? "")
        draft.text = try layout.string()
        draft.attachments = try layout.attachments.map {
            Composer.Attachment(name: $0.fileName ?? "", contents: try Spool.holding($0.source().copy))
        }
        return (draft, file.path)
    }

    /// Sends, after the editor if `edits`. If that fails, the draft is kept sealed. False if the person gave up.
    /// - Parameter resumed: the kept draft that this one takes the place of.
    @discardableResult
    public func send(_ composition: Composition, edits: Bool, resumed: String? = nil) throws -> Bool {
        var composition = composition
        var isWorthKeeping = !edits
        do {
            if edits {
                let wasSaved = try edit(&composition, isChanged: &isWorthKeeping)
                guard wasSaved, isWorthKeeping || resumed != nil else {
                    if isWorthKeeping { try keep(composition, replacing: resumed) }
                    person.tell(
                        wasSaved
                            ? "the draft was not changed, so nothing was sent"
                            : "the editor failed, so nothing was sent")
                    return false
                }
            }
            var sendmail = Sendmail(self)
            sendmail.readsHeader = true
            try sendmail.send(try composition.message())
        } catch {
            if isWorthKeeping { try keep(composition, replacing: resumed) }
            throw error
        }
        if let resumed { try Shredder.shred(resumed) }
        return true
    }

    private func composition(to mailboxes: [Address], subject: String) throws -> Composition {
        var composition = Composition()
        composition.fields = [
            ("From", try vault.ownContact().mailbox?.typed ?? ""),
            ("To", mailboxes.distinct.map(\.typed).joined(separator: ", ")),
            ("Subject", subject),
        ]
        return composition
    }

    /// False if the editor failed.
    private func edit(_ composition: inout Composition, isChanged: inout Bool) throws -> Bool {
        let view = try View()
        try view.makeFolder("attachments")
        var names = AttachmentNames()
        let paths = try composition.attachments.map { attachment in
            var part = Part(text: [])
            part.fileName = attachment.name
            return try view.write(attachment.contents.source(), to: "attachments/\(names.name(for: part))")
        }
        let before = composition.editable(attachmentPaths: paths)
        let path = try view.write(before, to: "draft.eml")
        let editor = account.chosenEditor ?? "vi"
        let input = File.standardInput.isTerminal ? nil : Terminal()?.file
        // Followed as it is saved, so that the text outlives a view that `mayfly lock` wipes.
        var saved = before.bytes
        func follow() { saved = (try? Files.read(path, limit: 1 << 30)).flatMap { $0.contains(0) ? nil : $0 } ?? saved }
        let ending = Result {
            try view.run(
                ReaderEnvironment.arguments(running: editor, on: path), variables: account.inheritance, input: input,
                meanwhile: follow)
        }
        if view.isOpen { saved = try Files.read(path, limit: 1 << 30) }
        isChanged = saved != before.bytes
        let parsing = Result { try composition.read(edited: saved) }
        let status = try ending.get()
        if let failure = Failure(ifMissing: editor, status: status) { throw failure }
        try parsing.get()
        try view.close()
        return status == 0
    }

    private func keep(_ composition: Composition, replacing old: String?) throws {
        try account.maildir.create()
        let placement = try Delivery.Placement(flags: String([Entry.draftFlag, Entry.seenFlag]))
        let delivery = try archiver.stage(try Message(try composition.message()), in: drafts, placement)
        try delivery.commit()
        if let old { try Shredder.shred(old) }
        person.tell("the draft is kept, sealed; 'mayfly write --resume \(delivery.entry.handle)' takes it up again")
    }
}

extension Failure {
    /// For a command that the shell could not find or run.
    init?(ifMissing command: String, status: Int32) {
        guard status == 126 || status == 127 else { return nil }
        self.init(.programMissing, "cannot run '\(command)'", hint: "install it, or name another program")
    }
}
