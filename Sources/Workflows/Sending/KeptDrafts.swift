import Keys
import Mail
import Maildir
import Model
import Octets
import Policy
import View

/// The drafts that are kept, sealed, when sending fails.
public struct KeptDrafts {
    /// Marks a draft whose text is the editor's whole file. It has no recipients, so no release sends it as it is.
    private static let mendingField = "X-Mayfly-Needs-Mending"

    private let maildir: Maildir
    private let locator: Locator
    private let opener: Opener
    private let archiver: Archiver
    private let person: any Person

    public init(_ account: Account, _ vault: Vault) {
        maildir = account.maildir
        locator = account.locator
        opener = Opener(vault, .letters)
        archiver = Archiver(key: vault.archiveKey, settings: account.settings)
        person = account.person
    }

    static func folder(in maildir: Maildir) -> Maildir { maildir.folder("Drafts") }

    private var drafts: Maildir { Self.folder(in: maildir) }

    /// A kept draft, the newest if `name` is nil.
    public func resume(_ name: String?) throws -> (draft: Composition, path: String?) {
        guard let name = try name ?? (drafts.exists ? drafts.entries().first?.path : nil) else {
            throw Failure(.noSuchFile, "there is no kept draft", hint: "start one with 'mayfly write CONTACT'")
        }
        let file = try locator.locate(name)
        let mail = try opener.open(file.bytes)
        guard file.path.flatMap(Entry.init(path:))?.flags.contains(Entry.draftFlag) == true, mail.isArchived else {
            throw Failure(
                .badInput, "that message is not a kept draft", hint: "leave out the name to resume the newest one")
        }
        let header = mail.original.header
        let layout = try Layout(try mail.original.structure())
        var draft = Composition()
        draft.fields = header.soundFields.filter { Composition.isEditable($0.name) }.map { field in
            let isList = Composer.addressFields.contains(field.name)
            let entries = isList ? AddressEntry.typed(field.value).map(\.typed).joined(separator: ", ") : nil
            return (field.title, entries ?? field.shown)
        }
        draft.options = try SealOptions(parsing: header.shown(SealOptions.field.lowercased()) ?? "")
        draft.needsMending = header.has(Self.mendingField.lowercased())
        draft.text = try layout.string()
        draft.attachments = try layout.attachments.map {
            Composer.Attachment(name: $0.fileName ?? "", contents: try Spool.holding($0.source().copy))
        }
        draft.excerpt = try ExcerptField.read(from: header, subject: draft.subject, text: draft.text)?.excerpt
        return (draft, file.path)
    }

    func keep(_ composition: Composition, replacing old: String?) throws {
        let held = composition.held
        let excerpt = held.isAnything ? composition.excerpt : nil
        let message = try Spool.holding { output in
            if let excerpt { try output.write(ExcerptField.text(of: excerpt, held: held)) }
            if composition.needsMending { try output.write("\(Self.mendingField): yes\n") }
            try composition.message().copy(to: output)
        }
        try maildir.create()
        let placement = try Delivery.Placement(flags: String([Entry.draftFlag, Entry.seenFlag]))
        let delivery = try archiver.stage(
            try Message(message), in: drafts, placement, marks: .fleeting, hidesSubject: held.subject)
        try delivery.commit()
        if let old { try Shredder.shred(old) }
        person.tell("the draft is kept, sealed; 'mayfly write --resume \(delivery.entry.handle)' takes it up again")
        guard excerpt?.burnLetter != nil else { return }
        person.tell("the draft quotes a letter that burns, and outlasts it until you send or shred it")
    }

}
