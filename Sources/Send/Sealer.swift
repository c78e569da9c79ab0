import Keys
import Mail
import Mailstore
import Model
import Octets
import Platform
import Policy
import Settings

/// Seals a draft to its recipients, as a letter or as PGP/MIME.
public struct Sealer {
    public let vault: Vault
    private let planner: Planner
    private var usesTickets: Bool { vault.locked.keepsTickets }
    public let ui: any UserInterface
    let pgpKey: String?

    public init(_ profile: UserProfile, _ vault: Vault) {
        self.vault = vault
        planner = Planner(profile, vault)

        ui = profile.ui
        pgpKey = profile.settings.pgpKey
    }

    /// What `seal` does: one sealed mail, or a block to paste, for those named or else for those in its header.
    public func seal(_ input: File, to names: [String], options: SealOptions, armored: Bool, output: any ByteSink)
        throws
    {
        let named = names.isEmpty ? nil : try planner.plan(Addressees(arguments: names), for: .sealing)
        let draft = try armored && named != nil ? Draft(raw: input, options: options) : Draft(input, options: options)
        let recipients =
            try named.map { try hidingBcc(of: draft, among: $0) } ?? planner.plan(draft.addressees(), for: .sealing)
        guard armored else { return try seal(draft, to: recipients, output: output) }
        try sealArmored(draft, to: recipients, output: output)
    }

    /// Writes one sealed mail for all the recipients: a letter, or PGP/MIME if any of them cannot read letters.
    public func seal(_ draft: Draft, to recipients: [Recipient], output: any ByteSink) throws {
        guard recipients.contains(where: { $0.route != .letter }) else {
            return try writeLetter(draft, to: try takeTickets(for: recipients, draft.options), output: output)
        }
        try draft.options.requireNoBurning(for: recipients)
        try draft.options.requireNoPostQuantum(for: recipients.filter { $0.route != .letter })
        if recipients.contains(where: { $0.route == .letter }) {
            ui.tell(
                "all recipients get PGP/MIME, since some cannot read letters; 'mayfly sendmail' sends each their own kind"
            )
        }
        try sealWithPGP(draft, to: recipients, output: output)
    }

    /// Writes a letter as a block to paste.
    func sealArmored(_ draft: Draft, to contacts: [Contact], output: any ByteSink) throws {
        let recipients = try planner.plan(Addressees(arguments: contacts.map(\.fingerprint)), for: .sealing)
        try sealArmored(draft, to: recipients, output: output)
    }

    private func sealArmored(_ draft: Draft, to recipients: [Recipient], output: any ByteSink) throws {
        if let other = recipients.first(where: { $0.route != .letter }) {
            throw Failure(
                .noRecipientKey, "\(other.label) does not use mayfly, and could not open the block",
                hint: "write to them by mail")
        }
        let letter = try takeTickets(for: recipients, draft.options)
        try Carrier.writeArmor(to: output) { try writeEnvelope(draft, letter, to: $0) }
    }

    /// `--to` takes the place of the header's recipients, but whom that has in Bcc stays unnamed.
    private func hidingBcc(of draft: Draft, among recipients: [Recipient]) throws -> [Recipient] {
        let addresses = Set(Addressees(header: draft.typedHeader).blind.compactMap { $0.mailbox?.address.lowercased() })
        return recipients.map { recipient in
            let isBlind = recipient.key?.contact.addresses.contains(where: addresses.contains) ?? false
            return Recipient(mailbox: recipient.mailbox, key: recipient.key, isBlind: isBlind)
        }
    }

    /// A letter's recipients, with their tickets taken.
    struct AddressedLetter {
        let recipients: [Recipient]
        let tickets: TicketState.Used
        let burns: Bool
    }

    /// Uses up a ticket's slot for each recipient who gave us one, and says who goes without.
    func takeTickets(for recipients: [Recipient], _ options: SealOptions, burns decided: Bool? = nil) throws
        -> AddressedLetter
    {
        let burns = decided ?? options.burns(for: recipients)
        let classical = try recipients.filter { try !isPostQuantum($0, options) }
        try options.requireNoPostQuantum(for: classical)
        if vault.locked.isFromElsewhere {
            ui.tell("this home folder comes from another machine, so it uses no tickets; \(UserProfile.machineHint)")
        }
        var without: [Contact] = []
        let used = try vault.tickets.use(
            for: recipients.keys, burns: burns, isPostQuantum: classical.isEmpty, isEnabled: usesTickets
        ) {
            without = burns ? $0 : []
            guard let refused = without.first(where: { options.requiresTicket || $0.requiresTicket }) else { return }
            throw Failure(
                .noRecipientKey, "no ticket from \(refused.label), and one is required; nothing was sent",
                hint: "their next letter brings one; 'mayfly contact sync CONTACT' asks for it")
        }
        if !without.isEmpty {
            let names = without.map(\.label).joined(separator: ", ")
            let reason = usesTickets ? "no ticket from \(names)" : "tickets are off"
            ui.tell(
                "\(reason): the letter goes without a ticket, so a recorded copy can be opened with their key even after burning"
            )
        }
        return AddressedLetter(recipients: recipients, tickets: used, burns: burns)
    }

    /// Whether a letter to them alone would be.
    public func isPostQuantum(_ recipient: Recipient, _ options: SealOptions) throws -> Bool {
        try options.isPostQuantum != false && recipient.key.map { try vault.cards.isPostQuantum($0.contact) } == true
    }

    func writeLetter(_ draft: Draft, to letter: AddressedLetter, output: any ByteSink) throws {
        let fields = try draft.outerFields(naming: letter.recipients, by: .letter, sender: ownMailbox)
        try output.write(MboxLine.outer(for: draft.header.mboxLine))
        try Carrier.write(fields: fields, to: output) { try writeEnvelope(draft, letter, to: $0) }
    }

    private func writeEnvelope(_ draft: Draft, _ letter: AddressedLetter, to output: any ByteSink) throws {
        let now = Clock.milliseconds

        if try vault.addressBook.ownContact().key.isWithdrawn(at: Clock.now) {
            ui.tell("your key is revoked or expired, and its letters will be shown so")
        }
        let terms = Terms(sent: now, expires: draft.options.expiry(at: now), burns: letter.burns)
        try vault.writeLetter(draft.content(), using: letter.tickets, terms: terms, to: output)
    }

    /// Writes a letter that only the user can open, and only until it expires.
    func writeLetterToSelf(_ mail: Blob, expires: Int, to output: any ByteSink) throws {
        let own = try planner.plan(Addressees(arguments: [vault.addressBook.ownFingerprint]), for: .sealing)
        let letter = try takeTickets(for: own, SealOptions(), burns: false)
        let terms = Terms(sent: Clock.milliseconds, expires: expires, burns: false)
        try Carrier.write(fields: "Date: \(OuterHeader.date(Clock.now))\n".bytes, to: output) {
            try vault.writeLetter(mail.source(), using: letter.tickets, terms: terms, to: $0)
        }
    }

    func ownMailbox() throws -> Address? { try vault.addressBook.ownContact().mailbox }
}

extension [Recipient] {
    /// One for each contact, though several of their addresses may be named.
    public var keys: [Recipient.Key] { compactMap(\.key).distinct(by: \.contact.fingerprint) }
}

extension SealOptions {
    public func burns(for recipients: [Recipient]) -> Bool {
        Retention.burns(to: recipients.keys.filter(\.readsLetters), asked: burns)
    }

    /// Throws if mail to these recipients, which can neither burn nor expire, has to.
    func requireNoBurning(for recipients: [Recipient]) throws {
        let isRequiredByContact = burns != false && recipients.keys.contains(where: \.contact.requiresTicket)
        guard !recipients.isEmpty, insistsOnBurning || isRequiredByContact || notAfter != nil else { return }
        let names = recipients.filter { $0.route != .letter }.map(\.label)
        guard insistsOnBurning || isRequiredByContact else {
            throw Failure(
                .noRecipientKey,
                "mail to \(names.joined(separator: ", ")) cannot expire, and this one must; nothing was sent",
                hint:
                    "it holds part of a letter that expires: leave them out, or take that part out (reply has --no-quote)"
            )
        }
        throw Failure(
            .noRecipientKey,
            "\(names.joined(separator: ", ")) cannot burn a letter, and this one must burn; nothing was sent",
            hint: mustBurn
                ? "it holds part of a burn letter: leave them out, or take that part out (reply has --no-quote)"
                : "leave them out, or do not require a ticket")
    }

    /// Throws if mail to these recipients, which cannot be post-quantum, was meant to be.
    func requireNoPostQuantum(for recipients: [Recipient]) throws {
        guard isPostQuantum == true, !recipients.isEmpty else { return }
        guard CardKeeping.isPostQuantumAvailable else {
            throw Failure(
                .noRecipientKey,
                "this system's OpenSSL has no ML-KEM, so no letter can be post-quantum; nothing was sent",
                hint: "it needs OpenSSL 3.5 or later")
        }
        throw Failure(
            .noRecipientKey,
            "mail to \(recipients.map(\.label).joined(separator: ", ")) cannot be post-quantum; nothing was sent",
            hint:
                "they need mayfly on OpenSSL 3.5 or later and perhaps 'mayfly key rotate'; their next letter then brings a card"
        )
    }

    /// Each recipient, after how the mail goes to them.
    func ways(to recipients: [Recipient]) -> [String] {
        let words: [Recipient.Route: String] = [
            .letter: burns(for: recipients) ? "burning" : "sealed", .pgp: "OpenPGP", .clear: "clear",
        ]
        return recipients.map { recipient in
            let name = recipient.key?.contact.name ?? recipient.mailbox?.name ?? ""
            let address = recipient.mailbox?.address ?? ""
            let label = name.isEmpty || name == address ? address : "\(name) <\(address)>"
            return "\(words[recipient.route, default: ""].fitted(to: 7))  \(label)\(recipient.isBlind ? " (Bcc)" : "")"
                + (signs && recipient.route == .clear ? ", signed" : "")
        }
    }
}
