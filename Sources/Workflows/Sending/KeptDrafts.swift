import Keys
import Mail
import Maildir
import Model
import Octets
import Policy
import View

/// The drafts that are kept, sealed: postponed, cut off, or not sent.
public struct KeptDrafts {
    /// Marks a draft whose text is the editor's whole file. It has no recipients, so no release sends it as it is.
    private static let mendingField = "X-Mayfly-Needs-Mending"

    private let maildir: Maildir
    private let locator: Locator
    /// Nil while the vault is locked. Keeping a draft needs only the archive key.
    private let opener: Opener?
    private let archiver: Archiver
    private let person: any Person

    public init(_ account: Account, _ vault: Vault?) throws {
        maildir = account.maildir
        locator = account.locator
        opener = vault.map { Opener($0, .letters) }
        archiver = Archiver(
            key: try account.lockedVault().archiveKey(), settings: account.settings)
        person = account.person
    }

    /// In every folder of drafts, newest first.
    static func all(in maildir: Maildir) throws -> [Entry] {
        let entries = try Folders(maildir).folders(for: .drafts).flatMap { try $0.entries() }
        return entries.filter { $0.hasFlag(Entry.draftFlag) }.sorted { $0.arrival > $1.arrival }
    }

    /// A kept draft, the newest if `name` is nil.
    public func resume(_ name: String?) throws -> Composition {
        guard let name = try name ?? Self.all(in: maildir).first?.path else {
            throw Failure(.noSuchFile, "there is no kept draft", hint: "start one with 'mayfly write CONTACT'")
        }
        guard let opener else { throw Failure(.locked, "the vault is locked", hint: "run 'mayfly unlock'") }
        let file = try locator.locate(name)
        let mail = try opener.open(file.bytes)
        guard file.path.flatMap(Entry.init(path:))?.flags.contains(Entry.draftFlag) == true, mail.isArchived else {
            throw Failure(
                .badInput, "that message is not a kept draft", hint: "leave out the name to resume the newest one")
        }
        let header = mail.original.header
        let belongings = try Belongings(try mail.original.structure())
        var draft = Composition()
        draft.fields = header.soundFields.filter { Composition.isEditable($0.name) }.map { field in
            let isList = Composer.addressFields.contains(field.name)
            let entries = isList ? AddressEntry.typed(field.value).map(\.typed).joined(separator: ", ") : nil
            return (field.title, entries ?? field.shown)
        }
        try draft.readOptions(header.shown(SealOptions.field.lowercased()) ?? "")
        draft.needsMending = header.has(Self.mendingField.lowercased())
        draft.text = belongings.text
        draft.attachments = belongings.attachments

        draft.excerpt = try ExcerptField.read(from: header, subject: draft.subject, text: draft.text)?.excerpt
        draft.resumed = file
        return draft
    }

    func keep(_ composition: Composition) throws {
        let held = composition.held
        let excerpt = held.isAnything ? composition.excerpt : nil
        let message = try Spool.holding { output in
            if let excerpt { try output.write(ExcerptField.text(of: excerpt, held: held, in: composition.text)) }
            if composition.needsMending { try output.write("\(Self.mendingField): yes\n") }
            try composition.message(isKept: true).copy(to: output)
        }
        try maildir.createIfMissing()
        let drafts = try Folders(maildir).folder(for: .drafts)
        let placement = try Delivery.Placement(flags: String([Entry.draftFlag, Entry.seenFlag]))
        let delivery = try archiver.stage(
            try Message(message), in: drafts, placement, marks: .fleeting, hidesSubject: held.subject)
        try delivery.commit()
        try dropEarlier(of: composition)
        person.tell("the draft is kept, sealed; 'mayfly write --resume \(delivery.entry.handle)' takes it up again")
        guard excerpt?.burnLetter != nil else { return }
        person.tell("the draft quotes a letter that burns, and outlasts it until you send or shred it")
    }

    /// Destroys the kept draft that it was taken up from, under the name that it has by now.
    func dropEarlier(of composition: Composition) throws {
        if let path = try composition.resumed.flatMap(locator.path) { try Shredder.shred(path) }
    }
}
