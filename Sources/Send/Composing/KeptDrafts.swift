import Keys
import Mail
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Policy
import View

/// The drafts that are kept, sealed: postponed, cut off, or not sent.
public struct KeptDrafts {
    /// Marks a draft whose text is the editor's whole file. It has no recipients, so no release sends it as it is.
    private static let mendingField = "X-Mayfly-Needs-Mending"

    /// All that is taken from another mailer's draft, whose other fields may hold its logins and paths.
    private static let typedFields = Composer.addressFields.union([
        "subject", "in-reply-to", "references", "mail-followup-to",
    ])

    private let profile: UserProfile
    private var maildir: Maildir { profile.maildir }
    private let locator: Locator
    /// `opener` is nil while the vault is locked. Keeping a draft needs only the archive key.
    private let opener: Opener?
    private let quotationKeys: QuotationKeys?
    private let archiver: Archiver
    private let ui: any UserInterface

    public init(_ profile: UserProfile, _ vault: Vault?) throws {
        self.profile = profile
        locator = profile.locator
        opener = vault.map { Opener($0, .letters) }
        quotationKeys = vault.map(QuotationKeys.init)
        archiver = Archiver(
            key: try profile.lockedVault().archiveKey(), settings: profile.settings)
        ui = profile.ui
    }

    /// A kept draft. If `name` is nil, the newest that was not written on another device.
    public func resume(_ name: String?) throws -> Composition {
        guard let name = try name ?? maildir.drafts().first(where: { !Carrier.isFromProvider(at: $0.path) })?.path
        else {
            throw Failure(.noSuchFile, "there is no kept draft", hint: "start one with 'mayfly write CONTACT'")
        }
        guard let opener else { throw Failure(.locked, "the vault is locked", hint: "run 'mayfly unlock'") }
        let file = try locator.locate(name)
        let mail = try opener.open(file.bytes)
        guard file.path.flatMap(Entry.init(path:))?.flags.contains(Entry.draftFlag) == true, mail.isArchived else {
            throw Failure(
                .badInput, "that message is not a kept draft", hint: "leave out the name to resume the newest one")
        }
        let claim = try File(reading: file.path ?? name)
        guard claim.tryLock(), try claim.info().linkCount > 0 else {
            throw Failure(.busy, "another mayfly has this draft open", hint: "finish it there")
        }
        var draft = try withQuotation(try Self.composition(of: mail.original))
        draft.resumed = file
        draft.claim = claim
        draft.neighbour = file.entry?.folder
        return draft
    }

    /// The whole draft while the letter that it quotes lasts, and after that the user's own words.
    private func withQuotation(_ kept: Composition) throws -> Composition {
        guard kept.endsWithSealedQuotation, let file = kept.attachments.last else { return kept }
        if let sealed = try quotationKeys.flatMap({ try SealedQuotation.open(file.contents, with: $0) }) {
            var whole = try Self.composition(of: try Message(sealed.draft))
            whole.ownFiles = Set(kept.attachments.map(\.label))
            whole.quotation?.text = sealed.text
            whole.quotation?.subject = sealed.subject
            if whole.quotation?.lifetime.expires ?? .max > Clock.milliseconds { return whole }
        }
        ui.tell("the letter that this draft quoted is gone, and its words with it")
        var rest = kept
        rest.attachments.removeLast()
        rest.endsWithSealedQuotation = false
        return rest
    }

    private static func composition(of message: Message) throws -> Composition {
        let header = message.header
        let textAndAttachments = try TextAndAttachments(try message.structure())
        var draft = Composition()
        let words = Composition.words(in: header.shown(SealOptions.field.lowercased()) ?? "")
        let isOurs = !words.isEmpty || header.messageIDs("message-id").contains(where: OuterHeader.isMadeHere)
        draft.fields = header.soundFields.filter {
            isOurs ? Composition.isEditable($0.name) : typedFields.contains($0.name)
        }.map { field in
            let isList = Composer.addressFields.contains(field.name)
            let entries = isList ? AddressEntry.typed(field.value).map(\.typed).joined(separator: ", ") : nil
            return (field.title, entries ?? field.shown)
        }
        try draft.readOptions(header.shown(SealOptions.field.lowercased()) ?? "")
        draft.needsMending = header.has(Self.mendingField.lowercased())
        draft.text = textAndAttachments.text
        draft.attachments = textAndAttachments.attachments

        draft.quotation = try QuotationField.read(from: header, subject: draft.subject, text: draft.text)?.quotation
        draft.endsWithSealedQuotation = words.contains(Composition.sealedApartWord)
        if words.contains(Composition.partlySentWord) {
            draft.partlySent = header.messageIDs("message-id").first.map(draft.asSent)
        }
        return draft
    }

    public func keep(_ composition: Composition) throws {
        let entry = try replace(composition)
        ui.tell("the draft is kept, sealed; 'mayfly write --resume \(entry.handle)' takes it up again")
    }

    /// Stores it in place of the kept draft that it was taken up from, if any.
    public func replace(_ composition: Composition) throws -> Entry {
        let isApart = Retention.decide(.draft, quoting: composition.quoted?.lifetime ?? .lasting)?.quotation != .kept
        let message = try Self.message(of: isApart ? sealingQuotation(of: composition) : composition)
        try maildir.createIfMissing()
        let drafts = try Folders(maildir).folder(
            for: .drafts,
            beside: profile.provider(sendingAs: composition.author?.address).map { Maildir($0.maildir) }
                ?? composition.neighbour)
        let placement = try Delivery.Placement(flags: String([Entry.draftFlag, Entry.seenFlag]))
        let delivery = try archiver.stage(
            try Message(message), in: drafts, placement, marks: .ephemeral, hidesSubject: composition.held.subject)
        try delivery.commit()
        try dropEarlier(of: composition)
        return delivery.entry
    }

    /// The user's own words, with the whole draft attached under the key of the letter that it quotes.
    private func sealingQuotation(of composition: Composition) throws -> Composition {
        var rest = composition.redacted()
        guard let quotation = composition.quotation, let letter = quotation.letter else { return rest }
        let whole = SealedQuotation(
            draft: try Self.message(of: composition), text: quotation.text, subject: quotation.subject)
        // The user's own words must be kept even if the vault has been locked meanwhile.
        if let keys = quotationKeys, let file = try? whole.sealed(with: keys, quoting: letter) {
            rest.attachments.append(file)
            rest.endsWithSealedQuotation = true
            ui.tell("what the draft quotes of the letter lasts only as long as the letter does")
        } else {
            ui.tell("the draft keeps your own words, and nothing of the letter that it quoted")
        }
        return rest
    }

    private static func message(of composition: Composition) throws -> Blob {
        try Spool.holding { output in
            if let quoted = composition.quoted, quoted.held.isAnything {
                try output.write(QuotationField.text(of: quoted.quotation, held: quoted.held, in: composition.text))
            }
            if composition.needsMending { try output.write("\(mendingField): yes\n") }
            try composition.message(isKept: true).copy(to: output)
        }
    }

    /// Destroys the kept draft that it was taken up from, under the name that it has by now.
    func dropEarlier(of composition: Composition) throws {
        if let path = try composition.resumed.flatMap(locator.path) { try Removal.shred(path) }
    }
}
