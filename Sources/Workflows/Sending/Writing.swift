import Keys
import Mail
import Model
import Octets
import Platform
import Policy
import View

/// Writing, in the editor or not, and sending what was written.
extension Session {
    /// `names` are contacts, groups, or addresses that may have mail in the clear.
    public func compose(to names: [String], subject: String?) throws -> Composition {
        try composition(to: try spelledOut(Addressees(arguments: names)), subject: subject ?? "")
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
            try dispatch(composition)
        } catch {
            if isWorthKeeping { try keep(composition, replacing: resumed) }
            throw error
        }
        if let resumed { try Shredder.shred(resumed) }
        return true
    }

    private func dispatch(_ typed: Composition) throws {
        guard !typed.needsMending else {
            throw Failure(
                .badInput, "the draft has a mistake in its header; nothing was sent",
                hint: "mend it with 'mayfly write --resume --edit'")
        }
        let transport = try Transport(account)
        var composition = typed
        let lists = typed.fields.enumerated().filter { ["to", "cc", "bcc"].contains($1.name.lowercased()) }
        // All at once, so that one refusal names everyone who has no key.
        let everyone = Addressees(open: lists.map { AddressEntry.typed($1.value.bytes) }, blind: [])
        if !everyone.open.isEmpty { try check(everyone, for: .writing) }
        for (index, field) in lists {
            let entries = try spelledOut(Addressees(list: field.value.bytes))
            composition.fields[index].value = entries.map(\.typed).joined(separator: ", ")
        }
        let draft = try Draft(try Message(try composition.message()))
        let recipients = try plan(try draft.addressees(), for: .writing)
        var sendmail = Sendmail(self)
        sendmail.quoted = composition.excerpt.map { ($0, composition.held) }
        try sendmail.send(draft, to: recipients, through: transport)
    }

    /// With addresses in place of the names of contacts and groups, which mean nothing to the recipients.
    private func spelledOut(_ addressees: Addressees) throws -> [AddressEntry] {
        guard !addressees.open.isEmpty else { return [] }
        let mailboxes = try plan(addressees, for: .writing).compactMap(\.mailbox)
        return mailboxes.map { $0.address.utf8.contains(UInt8(ascii: "@")) ? .mailbox($0) : .name($0.address) }
    }

    func composition(to entries: [AddressEntry], subject: String) throws -> Composition {
        var composition = Composition()
        composition.fields = [
            ("From", try vault.addressBook.ownContact().mailbox?.typed ?? ""),
            ("To", entries.map(\.typed).joined(separator: ", ")),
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
        let parsing = Result { try composition.read(edited: saved, attachmentPaths: paths) }
        let status = try ending.get()
        if let failure = Failure(ifMissing: editor, status: status) { throw failure }
        try parsing.get()
        try view.close()
        return status == 0
    }
}

extension Failure {
    /// For a command that the shell could not find or run.
    init?(ifMissing command: String, status: Int32) {
        guard status == 126 || status == 127 else { return nil }
        self.init(.programMissing, "cannot run '\(command)'", hint: "install it, or name another program")
    }
}
