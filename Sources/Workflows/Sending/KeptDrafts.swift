import Keys
import Mail
import Maildir
import Model
import Octets
import Policy
import View

/// The drafts that are kept, sealed, when sending fails.
extension Session {
    /// Marks a draft whose text is the editor's whole file. It has no recipients, so no release sends it as it is.
    private static let mendingField = "X-Mayfly-Needs-Mending"

    private var drafts: Maildir { account.maildir.folder("Drafts") }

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
        try account.maildir.create()
        let placement = try Delivery.Placement(flags: String([Entry.draftFlag, Entry.seenFlag]))
        let delivery = try archiver.stage(try Message(message), in: drafts, placement, hidesSubject: held.subject)
        try delivery.commit()
        if let old { try Shredder.shred(old) }
        person.tell("the draft is kept, sealed; 'mayfly write --resume \(delivery.entry.handle)' takes it up again")
        guard excerpt?.burnLetter != nil else { return }
        person.tell("the draft quotes a letter that burns, and outlasts it until you send or shred it")
    }

    /// Burning leaves the drafts that quote a letter, since they hold the person's own words too.
    func tellOfDrafts(quoting letters: [Letter]) {
        guard !letters.isEmpty, drafts.exists, let entries = try? drafts.entries() else { return }
        let ids = Set(letters.map(\.id))
        let quoting = scan(entries, for: .findLetters) { entry, mail in
            let excerpt = try? ExcerptField.read(from: mail.original.header, subject: "", text: "")?.excerpt
            return excerpt?.burnLetter.map(ids.contains) == true ? entry : nil
        }
        for entry in quoting.found {
            person.tell("a kept draft still quotes the burned letter; 'mayfly shred \(entry.handle)' destroys it")
        }
    }
}

/// How a kept draft remembers its excerpt, so that resuming it asks the same questions. No recipient gets the field.
enum ExcerptField {
    static let name = "X-Mayfly-Excerpt"

    static func text(of excerpt: Excerpt, held: Disclosure.Held) -> String {
        var record = Bytes()
        for flag in [held.text, held.subject, excerpt.isFullyTicketed] { record.append(flag: flag) }
        record.append(string: excerpt.signer ?? "")
        record.append(field: excerpt.burnLetter ?? [])
        record.append(list: excerpt.unvouched) { $0.append(string: $1) }
        return "\(name):\n \(record.batches(of: 48).map(Base64.encode).joined(separator: "\n "))\n"
    }

    /// The draft's own subject and quotation stand in for the original's.
    static func read(from header: HeaderBlock, subject: String, text: String) throws -> (
        excerpt: Excerpt, held: Disclosure.Held
    )? {
        guard let value = header.value(name.lowercased()) else { return nil }
        let damaged = Failure(.badInput, "the draft's \(name) field is damaged", hint: "'mayfly view' shows its text")
        var reader = ByteReader(Base64.decode(value[...])[...], shortfall: damaged)
        let quotation = text.lines.filter { $0.hasPrefix(">") }.joined(separator: "\n")
        var excerpt = Excerpt()
        let held = Disclosure.Held(text: try reader.flag(), subject: try reader.flag())
        if held.text { excerpt.text = quotation.isEmpty ? text : quotation }
        if held.subject { excerpt.subject = subject }
        excerpt.isFullyTicketed = try reader.flag()
        let (signer, letter) = (try reader.string(), try reader.field())
        excerpt.signer = signer.isEmpty ? nil : signer
        excerpt.burnLetter = letter.isEmpty ? nil : letter
        excerpt.unvouched = try reader.list { try $0.string() }
        return (excerpt, held)
    }
}
