import Keys
import Mail
import Model
import Octets
import Platform
import Policy

/// Works out what a mail is, from its contents alone. It changes nothing; `KeyCollector` takes up what a letter brings.
public struct Opener: Sendable {
    public enum Scope: Sendable {
        case everything
        /// The same, with a user at hand for pinentry.
        case everythingAttended
        /// Passes over OpenPGP, and the keys that letters carry.
        case letters
        /// Opens a mail for the status alone, in constant memory, and without OpenPGP or the parser.
        case status
    }

    /// A server and then the user's own machine may each archive a mail; more layers than this are not honest.
    private static let maximumArchiveLayers = 4
    /// A larger mail waits in a spool while it is verified, so that memory does not grow with it.
    private static let largestInMemory = 40 << 20

    private let envelopes: Envelopes
    private let pgp: PGPKeys
    private let addressBook: AddressBook
    private let carriedKeys: CarriedKeys
    private let scope: Scope
    private let keepsTickets: Bool

    public init(_ vault: Vault, _ scope: Scope = .everything) {
        envelopes = vault.envelopes
        pgp = vault.pgp
        addressBook = vault.addressBook
        carriedKeys = CarriedKeys(vault)
        self.scope = scope
        keepsTickets = vault.locked.keepsTickets
    }

    public func open(_ bytes: Blob) throws -> OpenedMail {
        var (mail, fault) = try Parser.noticingFault { try open(try EnvelopeSearch(parsing: bytes)) }
        mail.parserFault = fault
        return mail
    }

    public func open(_ outermost: EnvelopeSearch) throws -> OpenedMail {
        var search = outermost
        var headers = [search.message.header]
        var marks: ArchiveMarks = []
        while let archive = try unarchived(search, under: headers), let content = archive.content {
            search =
                try scope == .status ? EnvelopeSearch(unparsed: content.bytes) : EnvelopeSearch(parsing: content.bytes)
            headers.append(content.header)
            marks.formUnion(archive.marks)
        }
        var found = Extraction(found: try letters(in: search, under: headers), rest: search.rest)
        var notices = search.notices
        if headers.count > Self.maximumArchiveLayers, found.found.contains(where: { $0.status == .archived }) {
            notices.append("it is past the limit of \(Self.maximumArchiveLayers) archives, one inside another")
        }
        let layers = PGPLayers(pgp: pgp, addressBook: addressBook, mayPrompt: scope == .everythingAttended)
        let opensPGP = scope == .everything || scope == .everythingAttended
        if opensPGP, search.limit == nil, found.found.isEmpty, let root = found.rest {
            found = try layers.open(root, within: PGPSurroundings(headers: headers))
            notices += layers.notices
        }
        return OpenedMail(
            original: search.message, isArchived: headers.count > 1, sections: found.found, rest: found.rest,
            notices: notices.distinct, isIntact: search.isIntact, outermostHeader: headers[0],
            marks: found.found.reduce(marks) { $0.union($1.marks) }, keyIDs: layers.keyIDs,
            leftSomeClosed: layers.leftSomeClosed, needsPassphrase: layers.needsPassphrase,
            holdsEnvelope: !search.envelopes.isEmpty)
    }

    /// Returns nil unless this mail is an archive and nothing else.
    private func unarchived(_ search: EnvelopeSearch, under headers: [HeaderBlock]) throws -> Section? {
        guard headers.count <= Self.maximumArchiveLayers, search.rest == nil, search.envelopes.count == 1 else {
            return nil
        }
        let envelope = search.envelopes[0]
        guard try envelope.isArchive(), scope != .status || envelope.part.encodedSize <= MailLimit.headerSize else {
            return nil
        }
        return try section(envelope, under: headers)
    }

    private func letters(in search: EnvelopeSearch, under headers: [HeaderBlock]) throws -> [Section] {
        var seen = Set<Bytes>()
        // An HTML alternative or a quotation can repeat a letter.
        return try search.envelopes.map { try section($0, under: headers) }
            .filter { $0.letter.map { seen.insert($0.id).inserted } ?? true }
    }

    private func section(_ found: EnvelopeSearch.Found, under headers: [HeaderBlock]) throws -> Section {
        let opened: Envelopes.Opened
        do {
            opened = try unseal(found.part)
        } catch let fault as Unopenable {
            if case .notForUs = fault, try isFromUser(headers[headers.count - 1]) {
                return Section(
                    .noKey, "it seems to be a letter that you sent, which only its recipients can open",
                    hint: "your own copy, if one was kept, is in Sent")
            }
            return try section(for: fault)
        }
        var section = Section(.archived)
        let content = try Message(opened.mail)
        section.content = content
        section.marks = opened.marks
        section.header = TracedHeader(content.header, .open)
        guard let letter = opened.letter else { return section }

        section.letter = letter
        if let stored = try addressBook.contact(id: letter.sender) {
            // A failure here must not keep mail from being stored or read.
            let current = try? author(of: letter, stored: stored)
            section.author = current ?? stored
            section.isProvisional = current == nil
        }
        section.provenance = Provenance(
            signer: section.author?.fingerprint, isEncrypted: true, burns: letter.terms.burns)
        // Mail is told from text by the signed bytes alone, so that no wrapping can turn a line of text into a hidden
        // field.
        section.isRaw = !MailOrText.isMail(content.header)
        section.header =
            section.isRaw
            ? TracedHeader(headers[headers.count - 1], .open) : TracedHeader(content.header, section.provenance)
        let claimsSender = !section.isRaw || ["to", "subject"].contains(where: content.header.has)
        section.status = try addressBook.judge(
            section.author, headers: headers + (claimsSender ? [content.header] : []))
        if letter.terms.hasExpired(at: Clock.milliseconds) {
            let day = Clock.minute((letter.terms.expires ?? 0) / 1000)
            let hint = "check your clock, or ask for it again"
            section.status = .expired
            section.content = nil
            section.problem = Section(.expired, "the letter expired on \(day)", hint: hint).problem
        }
        return section
    }

    private func isFromUser(_ header: HeaderBlock) throws -> Bool {
        let own = try addressBook.ownContact().addresses
        let names = { (field: String) in
            header.entries(field).compactMap(\.mailbox).contains { own.contains($0.address.lowercased()) }
        }
        return names("from") && !names("to")
    }

    private func unseal(_ envelope: Part) throws -> Envelopes.Opened {
        let size = scope == .status ? min(envelope.encodedSize, MailLimit.headerSize + 1) : envelope.encodedSize
        guard size > Self.largestInMemory else {
            return try envelopes.open(try envelope.source(), keeping: size)
        }
        return try envelopes.openIntoSpool(try envelope.source())
    }

    /// The contact as they are after the letter, which may carry their key's revocation.
    private func author(of letter: Letter, stored contact: Contact) throws -> Contact {
        scope == .letters || contact.isBlocked ? contact : try carriedKeys.preview(from: letter, of: contact)
    }

    private func section(for fault: Unopenable) throws -> Section {
        switch fault {
        case .unsupported:
            return Section(.unsupported, "the envelope is in a later format", hint: "keep it, and upgrade mayfly")
        case .needsMLKEM:
            return Section(
                .unsupported, "the letter is post-quantum, and this system's OpenSSL has no ML-KEM",
                hint:
                    "keep it, and read it with OpenSSL 3.5 or later; a sender who has read a letter from here writes format 1"
            )
        case .damaged:
            return Section(
                .damaged, "the envelope was cut short or altered", hint: "look for a whole copy, or ask for it again")
        case .notForUs:
            return Section(
                .noKey, "it is sealed to a key that is not in this vault: someone else's, or a subkey since forgotten",
                hint: "'mayfly contact sync CONTACT' sends them your current key; then ask for it again")
        case .spent(let sender):
            var section = Section(.spent, "the letter has been burned", hint: "'mayfly sweep' removes spent copies")
            section.claimedSender = try addressBook.contact(id: sender)
            return section
        case .ticketLost(let sender):
            let contact = try addressBook.contact(id: sender)
            let name = contact?.mailbox?.address ?? contact?.fingerprint
            let renewal = "run 'mayfly contact sync \(name?.shellQuoted ?? "CONTACT")' and ask for it again"
            var section =
                keepsTickets
                ? Section(
                    .noKey, "the letter's ticket is not here, as happens after a restore or on a second machine",
                    hint: renewal)
                : Section(
                    .noKey, "the letter waits on the machine that keeps your tickets",
                    hint: "read it there, and do not delete it here; if no machine keeps them, \(renewal)")
            section.claimedSender = contact
            return section
        }
    }
}
