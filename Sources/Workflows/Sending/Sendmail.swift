import Keys
import Mail
import Maildir
import Model
import Octets
import Platform
import Policy
import Settings

/// One run of `sendmail`: every copy is sealed before the first is sent, so a refusal sends nothing to anyone.
public struct Sendmail {
    private let planner: Planner
    /// Nil while the vault is locked, when only plaintext can go.
    private let sealer: Sealer?
    private let archiver: Archiver
    private let sources: DraftSources
    private let settings: Settings
    private let person: any Person
    private let isClear: Bool

    public var sender: String?
    /// Besides those of the header, if `readsHeader`.
    public var addresses: [String] = []
    public var readsHeader = false
    /// Besides those of the draft.
    public var options = SealOptions()
    /// Whether the person is told how it goes to each.
    public var showsWays = false
    /// What a reply has taken from mail that came encrypted.
    var quoted: (excerpt: Excerpt, held: Disclosure.Held)?

    /// - Parameter isClear: whether everyone gets plaintext.
    public init(_ account: Account, _ vault: Vault?, isClear: Bool = false) throws {
        var planner = Planner(account, vault)
        planner.clear.isForAll = isClear
        self.planner = planner
        self.isClear = isClear
        sealer = vault.map { Sealer(account, $0) }
        sources = DraftSources(account: account, vault: vault)
        archiver = Archiver(
            key: try account.lockedVault().archiveKey(), settings: account.settings)
        settings = account.settings
        person = account.person
    }

    public func send(_ bytes: Blob) throws {
        let transport = try Transport(settings)
        let draft = try Draft(try Message(bytes), options: options).withoutMboxLine()
        let addressees = try addressees(of: draft)
        guard sealer != nil, try isSealedAlready(bytes) else {
            let recipients = try planner.plan(addressees, for: .relaying)
            let mayQuoteFleeting = try settings.sent != nil && sources.mayBeFleeting(draft)
            return try send(draft, to: recipients, through: transport, mayQuoteFleeting: mayQuoteFleeting)
        }
        if draft.options.isPostQuantum == true,
            !EnvelopeStart.isPostQuantum(try Receiver.search(bytes).envelopes[0].part.prefix(8)[...])
        {
            throw Failure(
                .noRecipientKey, "it is sealed already, and not post-quantum; nothing was sent",
                hint: "give the draft itself")
        }
        let addresses = try (addressees.open + addressees.blind).map { entry in
            if case .unreadable = entry { _ = try planner.plan(Addressees(open: [[entry]], blind: []), for: .relaying) }
            return entry.text
        }
        let copy = Transport.Copy(addresses: addresses.distinct, mail: try Spool.holding(draft.content().copy))
        try transport.send([copy], from: try envelopeSender(of: draft))
    }

    func send(_ draft: Draft, to recipients: [Recipient], through transport: Transport, mayQuoteFleeting: Bool = false)
        throws
    {
        var draft = draft
        if recipients.contains(where: { $0.route == .clear }), let author = try author(of: draft) {
            draft.spareID = try OuterHeader.freshMessageID(from: author)
        }
        let burns = draft.options.burns(for: recipients)
        try draft.options.requireNoBurning(for: recipients.filter { $0.route != .letter })
        let classical = try recipients.filter {
            try $0.route != .letter || sealer?.isPostQuantum($0, draft.options) != true
        }
        try draft.options.requireNoPostQuantum(for: classical)
        if showsWays { draft.options.ways(to: recipients).forEach(person.tell) }
        let taken = try quoted ?? ExcerptField.read(from: draft.typedHeader, subject: "", text: "")
        if let taken, taken.held.isAnything {
            try confirmDisclosure(of: taken.excerpt, held: taken.held, to: recipients)
        }
        let copies = try seal(draft, for: recipients, burns: burns)
        let quotesBurnLetter = taken?.excerpt.burnLetter != nil && taken?.held.isAnything == true
        let isFleeting = quotesBurnLetter || (taken?.excerpt.staysOutOfIndex == true && taken?.held.isAnything == true)
        var sentCopy = SentCopy(of: draft, to: recipients)
        if isFleeting || mayQuoteFleeting { sentCopy.marks.insert(.fleeting) }
        sentCopy.hidesSubject = taken?.held.subject == true
        sentCopy.addedFields = try missingFields(of: draft, to: recipients)
        // So that a forward of the copy burns too.
        if quotesBurnLetter, let (excerpt, held) = quoted {
            sentCopy.addedFields += ExcerptField.text(of: excerpt, held: held).utf8
        }
        let record = try stage(sentCopy, burns: burns)
        if record != nil, quotesBurnLetter {
            person.tell("the sent copy keeps what this quotes of a letter that burns")
        }
        if record != nil, draft.options.isPostQuantum == true {
            person.tell("the sent copy is not post-quantum, and a provider gets it if the sent folder is synced")
        }
        let sender = try envelopeSender(of: draft)
        try person.lendingTerminal {
            try transport.send(copies, from: sender) {
                // The mail has left, so failing now would have it sent twice.
                do { try record?.commit() } catch { person.tell("sent, but no copy was kept: \(Failure(error).what)") }
            }
        }
    }

    /// Asks before text that came encrypted goes where its sender did not send it.
    private func confirmDisclosure(of excerpt: Excerpt, held: Disclosure.Held, to recipients: [Recipient]) throws {
        let doubts = Disclosure.doubts(
            about: recipients, getting: excerpt, own: sealer?.vault.addressBook.ownFingerprint ?? "")
        guard !doubts.isEmpty else { return }
        let ways = [
            doubts.inClear.isEmpty ? nil : "in the clear to \(doubts.inClear.joined(separator: ", "))",
            doubts.unvouched.isEmpty
                ? nil : "to \(doubts.unvouched.joined(separator: ", ")), whom only an unsigned field names",
        ]
        let what = held.text ? "text" : "a Subject"
        let disclosure = "\(what) that came encrypted \(ways.compactMap { $0 }.joined(separator: ", and "))"
        try person.mustAgree("Send \(disclosure)?")
        // --yes is given before anyone knows the names.
        person.tell("sending \(disclosure)")
    }

    private func addressees(of draft: Draft) throws -> Addressees {
        var addressees = readsHeader ? try draft.addressees() : Addressees(arguments: [])
        let given = Addressees(arguments: addresses).hiding(allBut: Addressees(header: draft.typedHeader))
        addressees.open += given.open
        addressees.blind += given.blind
        addressees.surnames.formUnion(given.surnames)
        guard !addressees.open.isEmpty || !addressees.blind.isEmpty else {
            throw Failure(.usage, "no recipient was given", hint: "name one, or use -t to take them from the header")
        }
        return addressees
    }

    /// As from `mayfly seal | mayfly sendmail`.
    private func isSealedAlready(_ bytes: Blob) throws -> Bool {
        let search = try Receiver.search(bytes)
        guard search.message.header.shown("subject") == Carrier.subject, try search.isIntact() else { return false }
        return try !search.envelopes[0].isArchive()
    }

    private func envelopeSender(of draft: Draft) throws -> String? {
        let author = draft.typedHeader.entries("from").first
        if case .name(let account) = author, sender == nil, LocalAccounts.has(account) { return account }
        return try sender ?? author?.mailbox?.address ?? sealer?.vault.addressBook.ownContact().addresses.first
    }

    private func author(of draft: Draft) throws -> Address? {
        let given = sender.flatMap { AddressEntry.typed($0.bytes).first?.mailbox }
        return try draft.typedHeader.entries("from").first?.mailbox ?? given ?? sealer?.ownMailbox()
    }

    /// One copy of each kind for those whom the header names, and one for each of the others.
    private func seal(_ draft: Draft, for recipients: [Recipient], burns: Bool) throws -> [Transport.Copy] {
        let inClear = recipients.filter { $0.route == .clear }.map(\.label)
        if !inClear.isEmpty, draft.options.burns == true || draft.options.lifetimeSeconds != nil {
            person.tell("\(inClear.joined(separator: ", ")) will get plaintext, which cannot burn or expire")
        }
        let named = recipients.filter { !$0.isBlind }
        let postQuantum = try named.filter { try sealer?.isPostQuantum($0, draft.options) == true }
        let open =
            [postQuantum]
            + Recipient.Route.allCases.map { route in named.filter { $0.route == route && !postQuantum.contains($0) } }
        let groups = (open + recipients.filter(\.isBlind).map { [$0] }).filter { !$0.isEmpty }
        // One transaction, so that a refusal for one group uses up nobody's ticket.
        let letters = try sealer?.vault.tickets.transaction {
            try groups.map { group in
                group[0].route == .letter ? try sealer?.takeTickets(for: group, draft.options, burns: burns) : nil
            }
        }
        return try groups.enumerated().map { index, group in
            let mail = try Spool.holding { output in
                guard group[0].route != .clear else {
                    try output.write(try missingFields(of: draft, to: group))
                    return try draft.content().copy(to: output)
                }
                guard let sealer else { preconditionFailure("a key was found with no vault") }
                if let letter = letters?[index] { return try sealer.writeLetter(draft, to: letter, output: output) }
                try sealer.sealWithPGP(draft, to: group, output: output)
            }
            return Transport.Copy(addresses: group.compactMap(\.mailbox?.address), mail: mail)
        }
    }

    /// Text gets a header of ours, or the next program would take its first lines for one.
    private func missingFields(of draft: Draft, to recipients: [Recipient]) throws -> Bytes {
        guard draft.isText else {
            let usual =
                [("Date", OuterHeader.date(Clock.now))]
                + (OuterHeader.isMadeHere(draft.spareID) ? [] : [("Message-ID", draft.spareID)])
            return usual.filter { isClear && !draft.header.has($0.0.lowercased()) }.flatMap {
                "\($0): \($1)".bytes + draft.header.lineEnd
            }
        }
        let type = "MIME-Version: 1.0\nContent-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: 8bit\n\n"
        let outer = try draft.outerFields(naming: recipients, by: .clear) { try sealer?.ownMailbox() }
        return outer + (draft.leadingSubject?.normalized ?? []) + type.utf8
    }

    private func stage(_ copy: SentCopy, burns: Bool) throws -> Delivery? {
        guard let folder = settings.sent else { return nil }
        if burns, !settings.keepsSentBurnLetters {
            // Whoever writes only burn letters expects no copy; mail that lasts for someone else is a surprise.
            if copy.recipients.contains(where: { $0.route != .letter }) { person.tell(Self.noCopy) }
            return nil
        }
        return try copy.stage(in: Maildir(folder), with: archiver)
    }

    static let noCopy = "no sent copy is kept of a letter that burns; the sent-burn setting keeps one"
}
