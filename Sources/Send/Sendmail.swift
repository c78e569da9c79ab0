import Keys
import Mail
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Policy
import Settings
import Sync

/// One run of `sendmail`: every copy is sealed before the first is sent, so a refusal sends nothing to anyone.
public struct Sendmail {
    private let planner: Planner
    /// `sealer` is nil while the vault is locked, when only plaintext can go.
    private let sealer: Sealer?
    private let archiver: Archiver
    private let sources: DraftSources
    private let profile: UserProfile
    private var settings: Settings { profile.settings }
    private var ui: any UserInterface { profile.ui }
    private let isClear: Bool

    public var sender: String?
    /// Besides those of the header, if `readsHeader`.
    public var addresses: [String] = []
    public var readsHeader = false
    /// Besides those of the draft.
    public var options = SealOptions()
    /// Whether the user is told how it goes to each.
    public var showsWays = false
    /// What a reply has taken from mail that came encrypted.
    public var quoted: HeldQuotation?
    var keepsCopy: Bool
    /// The folder of the mail that it answers.
    var neighbour: Maildir?
    /// Whether it differs from what an earlier try has sent to some.
    var isChanged = false
    /// This function is told who has the mail so far, after each copy that is not the last.
    var noteServed: ([String]) throws -> Void = { _ in }

    /// - Parameter isClear: whether everyone gets plaintext.
    public init(_ profile: UserProfile, _ vault: Vault?, isClear: Bool = false) throws {
        var planner = Planner(profile, vault)
        planner.clear.isForAll = isClear
        self.planner = planner
        self.isClear = isClear
        sealer = vault.map { Sealer(profile, $0) }
        sources = DraftSources(profile: profile, vault: vault)
        archiver = Archiver(
            key: try profile.lockedVault().archiveKey(), settings: profile.settings)
        self.profile = profile
        keepsCopy = profile.settings.keepsSent
    }

    public func send(_ bytes: Blob) throws {
        let draft = try Draft(try Message(bytes), options: options).withoutMboxLine()
        let transport = try transport(for: draft)
        let addressees = try addressees(of: draft)
        guard sealer != nil, try isSealedAlready(bytes) else {
            return try relay(draft, to: try planner.plan(addressees, for: .relaying), through: transport)
        }
        if draft.options.isPostQuantum == true,
            !EnvelopeStart.isPostQuantum(try EnvelopeSearch(unparsed: bytes).envelopes[0].part.prefix(8)[...])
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

    /// Chooses the transport by the mail's From, which is what the recipients see, and else by the sender that was
    /// given.
    public func transport(for draft: Draft) throws -> Transport {
        try Transport(
            profile,
            from: draft.typedHeader.entries("from").first?.mailbox?.address
                ?? sender.flatMap { $0.contains("@") ? $0 : nil })
    }

    /// Sends for another program, which after a failure hands over the same mail again, for everyone.
    private func relay(_ draft: Draft, to recipients: [Recipient], through transport: Transport) throws {
        var (sendmail, draft) = (self, draft)
        sendmail.quoted = try QuotationField.read(
            from: draft.typedHeader, subject: draft.typedHeader.shown("subject") ?? "", text: "")
        draft.options = try draft.options.bound(by: sendmail.quoted)
        let mayQuoteEphemeral = try keepsCopy && sources.mayBeEphemeral(draft)
        // With one recipient, or with the vault locked, the transport runs once.
        let tries = try sealer.flatMap { recipients.count > 1 ? PartialSends($0.vault, of: try draft.digest()) : nil }
        draft.options.served += try tries?.served() ?? []
        var isNoted = !draft.options.served.isEmpty
        sendmail.noteServed = {
            try tries?.note(served: $0)
            isNoted = true
        }
        try sendmail.send(draft, to: recipients, through: transport, mayQuoteEphemeral: mayQuoteEphemeral)
        if isNoted { afterSending("it is still noted as partly sent") { try tries?.forget() } }
    }

    public func send(
        _ draft: Draft, to everyone: [Recipient], through transport: Transport, mayQuoteEphemeral: Bool = false
    )
        throws
    {
        var draft = draft
        if draft.options.signs, sealer == nil {
            throw Failure(
                .locked, "signing needs the vault, which is locked; nothing was sent", hint: "run 'mayfly unlock'")
        }
        if everyone.contains(where: { $0.route == .clear }), let author = try author(of: draft) {
            draft.spareID = try OuterHeader.freshMessageID(from: author)
        }
        let recipients = everyone.filter { !draft.options.isServed($0) }
        let passedOver = everyone.filter(draft.options.isServed).map(\.label)
        if !passedOver.isEmpty { ui.tell("not sent again to \(passedOver.joined(separator: ", "))") }
        let burns = draft.options.burns(for: everyone)
        try draft.options.requireNoBurning(for: recipients.filter { $0.route != .letter })
        let classical = try recipients.filter {
            try $0.route != .letter || sealer?.isPostQuantum($0, draft.options) != true
        }
        try draft.options.requireNoPostQuantum(for: classical)
        if showsWays { draft.options.ways(to: recipients).forEach(ui.tell) }
        if let quoted, quoted.held.isAnything {
            try confirmDisclosure(of: quoted.quotation, held: quoted.held, to: recipients)
        }
        let copies = try seal(draft, for: recipients, burns: burns)
        // The try that served the first has kept the copy, unless the draft has changed since.
        let isKeptAlready = !passedOver.isEmpty && !isChanged
        var record =
            try keepsCopy && !isKeptAlready
            ? stageCopy(of: draft, to: everyone, in: transport.provider, mayQuoteEphemeral: mayQuoteEphemeral) : nil
        let sender = try envelopeSender(of: draft)
        let state = try transport.provider.map { try SyncState(of: Maildir($0.maildir)) }
        let own = record?.entry.folder.accountTree == state?.tree ? record : nil
        // With no copy of ours, the provider's is worth having unless it is a letter.
        let paired = copies.filter { own != nil || isKeptAlready || $0.route == .letter }
        try state?.expectSent(try paired.compactMap { try HeaderBlock($0.mail).value("message-id")?.text }, as: own)
        try ui.lendingTerminal {
            try transport.send(copies, from: sender, name: own?.entry.stem) { served, isLast in
                afterSending("no copy was kept") { try record.take()?.commit() }
                if isLast, let own, own.isPublished {
                    afterSending("the provider gets no copy") {
                        try orderUpload(among: copies, for: own.entry, in: state)
                    }
                }
                guard !isLast else { return }
                afterSending("another try would send it again") {
                    try noteServed(draft.options.served + served.map(SealOptions.word))
                }
            }
        }
    }

    /// The provider's Sent gets only what it has seen go out, and no letter, which nobody there could open.
    private func orderUpload(among copies: [Transport.Copy], for own: Entry, in state: SyncState?) throws {
        guard let copy = copies.first(where: { $0.route == .clear }) ?? copies.first(where: { $0.route == .pgp }),
            copy.addresses.contains(where: SentCopy.leavesMachine)
        else { return }
        try state?.orderUpload(of: try Spool.holding { try archiver.key.seal(copy.mail, marks: [], to: $0) }, for: own)
    }

    /// The mail has left, so failing now would have it sent twice.
    private func afterSending(_ consequence: String, _ work: () throws -> Void) {
        do { try work() } catch { ui.tell("sent, but \(consequence): \(Failure(error).what)") }
    }

    /// Asks before text that came encrypted goes where its sender did not send it.
    private func confirmDisclosure(of quotation: Quotation, held: Disclosure.Held, to recipients: [Recipient]) throws {
        let doubts = Disclosure.doubts(
            about: recipients, getting: quotation, own: sealer?.vault.addressBook.ownFingerprint ?? "")
        guard !doubts.isEmpty else { return }
        let ways = [
            doubts.inClear.isEmpty ? nil : "in the clear to \(doubts.inClear.joined(separator: ", "))",
            doubts.unvouched.isEmpty
                ? nil : "to \(doubts.unvouched.joined(separator: ", ")), whom only an unsigned field names",
        ]
        let what = held.text ? "text" : "a Subject"
        let disclosure = "\(what) that came encrypted \(ways.compactMap { $0 }.joined(separator: ", and "))"
        try ui.mustAgree("Send \(disclosure)?")
        // --yes is given before anyone knows the names.
        ui.tell("sending \(disclosure)")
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

    /// Whether the mail is a carrier already, as from `mayfly seal | mayfly sendmail`.
    private func isSealedAlready(_ bytes: Blob) throws -> Bool {
        let search = try EnvelopeSearch(unparsed: bytes)
        guard search.message.header.shown("subject") == Carrier.subject, try search.isIntact() else { return false }
        return try !search.envelopes[0].isArchive()
    }

    private func envelopeSender(of draft: Draft) throws -> String? {
        let author = draft.typedHeader.entries("from").first
        if case .name(let account) = author, sender == nil, LocalAccounts.has(account) { return account }
        return try sender ?? author?.mailbox?.address ?? profile.providers.first?.address
            ?? sealer?.vault.addressBook.ownContact().addresses.first
    }

    private func author(of draft: Draft) throws -> Address? {
        let given = sender.flatMap { AddressEntry.typed($0.bytes).first?.mailbox }
        return try draft.typedHeader.entries("from").first?.mailbox ?? given ?? profile.providers.first.map {
            Address(address: $0.address)
        } ?? sealer?.ownMailbox()
    }

    /// One copy of each kind for those whom the header names, and a sealed one for each of the others.
    private func seal(_ draft: Draft, for recipients: [Recipient], burns: Bool) throws -> [Transport.Copy] {
        let inClear = recipients.filter { $0.route == .clear }.map(\.label)
        if !inClear.isEmpty, draft.options.burns == true || draft.options.lifetimeSeconds != nil {
            ui.tell("\(inClear.joined(separator: ", ")) will get plaintext, which cannot burn or expire")
        }
        let isApart = { (recipient: Recipient) in recipient.isBlind && recipient.route != .clear }
        let named = recipients.filter { !isApart($0) }
        let postQuantum = try named.filter { try sealer?.isPostQuantum($0, draft.options) == true }
        let open =
            [postQuantum]
            + Recipient.Route.allCases.map { route in named.filter { $0.route == route && !postQuantum.contains($0) } }
        let groups = (open + recipients.filter(isApart).map { [$0] }).filter { !$0.isEmpty }
        // One transaction, so that a refusal for one group uses up nobody's ticket.
        let letters = try sealer?.vault.tickets.transaction {
            try groups.map { group in
                group[0].route == .letter ? try sealer?.takeTickets(for: group, draft.options, burns: burns) : nil
            }
        }
        return try groups.enumerated().map { index, group in
            let mail = try Spool.holding { output in
                guard group[0].route != .clear else {
                    let added = try missingFields(of: draft, to: group)
                    if draft.options.signs, let sealer { return try sealer.sign(draft, adding: added, output: output) }
                    try output.write(added)
                    return try draft.content().copy(to: output)
                }
                guard let sealer else { preconditionFailure("a key was found with no vault") }
                if let letter = letters?[index] { return try sealer.writeLetter(draft, to: letter, output: output) }
                try sealer.sealWithPGP(draft, to: group, output: output)
            }
            return Transport.Copy(addresses: group.compactMap(\.mailbox?.address), mail: mail, route: group[0].route)
        }
    }

    /// Text gets a header of ours, or the next program would take its first lines for one.
    private func missingFields(of draft: Draft, to recipients: [Recipient]) throws -> Bytes {
        guard draft.isText else {
            let usual =
                [("Date", OuterHeader.date(Clock.now))]
                + (OuterHeader.isMadeHere(draft.spareID) ? [] : [("Message-ID", draft.spareID)])
            return usual.filter { (isClear || !profile.providers.isEmpty) && !draft.header.has($0.0.lowercased()) }
                .flatMap {
                    "\($0): \($1)".bytes + draft.header.lineEnd
                }
        }
        let type = "MIME-Version: 1.0\nContent-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: 8bit\n\n"
        let outer = try draft.outerFields(naming: recipients, by: .clear) { try sealer?.ownMailbox() }
        return outer + (draft.leadingSubject?.normalized ?? []) + type.utf8
    }

    private func stageCopy(
        of draft: Draft, to recipients: [Recipient], in provider: ProviderAccount?, mayQuoteEphemeral: Bool
    ) throws -> Delivery? {
        guard var copy = try SentCopy(of: draft, to: recipients, quoting: quoted, settings),
            let folder = try profile.sentFolder(of: provider, beside: neighbour)
        else { return nil }
        copy.staysOutOfIndex = copy.staysOutOfIndex || mayQuoteEphemeral
        copy.addedFields = copy.addedFields + (try missingFields(of: draft, to: recipients))
        if draft.options.isPostQuantum == true {
            ui.tell("the sent copy, which stays on this machine, is not post-quantum")
        }
        return try copy.stage(in: folder, try Delivery.Placement(flags: "S"), with: archiver, sealer)
    }
}
