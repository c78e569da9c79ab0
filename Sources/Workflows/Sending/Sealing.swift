import Crypto
import Envelope
import KeyBlock
import Mail
import Model
import OpenPGP
import Platform
import Vault

extension Session {
    /// Everyone that the draft names, each with a usable key.
    public func recipients(of draft: Draft) throws -> [Contact] {
        let addresses = try draft.addresses("to", "cc", "bcc")
        guard !addresses.isEmpty else {
            throw Failure(.usage, "the draft names no recipient", hint: "give it a To field, or use --to CONTACT")
        }
        let found = try addresses.map { (address: $0, contact: try lookUp($0)) }
        let missing = found.filter { $0.contact == nil }.map(\.address)
        guard missing.isEmpty else { throw Failure.noKey(for: missing) }
        return try usable(found.compactMap(\.contact))
    }

    /// The contacts, once each, if all can be written to.
    public func usable(_ contacts: [Contact]) throws -> [Contact] {
        for contact in contacts {
            guard let obstacle = contact.key.obstacle(at: Clock.now) else { continue }
            throw Failure(
                .noRecipientKey, "the key of \(contact.label) \(obstacle); nothing was sent",
                hint: "ask for their current key, and add it with 'mayfly contact import FILE'")
        }
        return contacts.distinct(by: \.fingerprint)
    }

    /// Writes one sealed mail for all the recipients: a letter, or PGP/MIME if any of them cannot read letters.
    public func seal(_ draft: Draft, to recipients: [Contact], output: any ByteSink) throws {
        guard recipients.allSatisfy(\.readsEnvelopes) else {
            try requireNoBurning(draft.options, for: recipients)
            if recipients.contains(where: \.readsEnvelopes) {
                person.tell(
                    "all recipients get PGP/MIME, since some cannot read letters; 'mayfly sendmail' sends each their own kind"
                )
            }
            return try sealWithPGP(draft, to: recipients, output: output)
        }
        try writeLetter(draft, to: try address(recipients, draft.options), output: output)
    }

    /// Writes a letter as a block to paste.
    public func sealArmored(_ draft: Draft, to recipients: [Contact], output: any ByteSink) throws {
        if let other = recipients.first(where: { !$0.readsEnvelopes }) {
            throw Failure(
                .noRecipientKey, "\(other.label) does not use mayfly, and could not open the block",
                hint: "write to them by mail")
        }
        let plan = try address(recipients, draft.options)
        try Carrier.writeArmor(to: output) { try writeEnvelope(draft, plan, to: $0) }
    }

    /// A letter's recipients, with their tickets taken.
    struct LetterPlan {
        let recipients: [Contact]
        let addressees: [Addressee]
        let burns: Bool
    }

    /// Takes the tickets for a letter, and says who goes without.
    func address(_ recipients: [Contact], _ options: SealOptions, burns decided: Bool? = nil) throws -> LetterPlan {
        guard recipients.count <= Format.maximumRecipients else {
            throw Failure(
                .badInput, "a letter has at most \(Format.maximumRecipients) recipients", hint: "send it in several")
        }
        let burns = decided ?? options.burns(for: recipients)
        let keys = try recipients.map { contact in
            guard let id = contact.id, let point = contact.key.envelopeSubkey(at: Clock.now)?.point,
                let subkey = try PublicKey(point: point)
            else { throw Failure.noKey(for: [contact.label]) }
            return (id: id, subkey: subkey)
        }
        var without: [Contact] = []
        let addressees = try tickets.address(keys, burns: burns) { addressees in
            let ticketed = Set(addressees.filter(\.usesTicket).map(\.id))
            without = burns ? recipients.filter { !ticketed.contains($0.id ?? []) } : []
            guard let refused = without.first(where: { options.requiresTicket || $0.requiresTicket }) else { return }
            throw Failure(
                .noRecipientKey, "no ticket from \(refused.label), and one is required; nothing was sent",
                hint: "their next letter brings one; 'mayfly contact sync CONTACT' asks for it")
        }
        if !without.isEmpty {
            let reason =
                settings.usesTickets
                ? "no ticket from \(without.map(\.label).joined(separator: ", "))" : "tickets are off"
            person.tell(
                "\(reason): the letter goes without a ticket, so a recorded copy can be opened with their key even after burning"
            )
        }
        return LetterPlan(recipients: recipients, addressees: addressees, burns: burns)
    }

    func writeLetter(_ draft: Draft, to plan: LetterPlan, output: any ByteSink) throws {
        let fields = try outerFields(draft, naming: plan.recipients)
        try output.write(draft.header.mboxLine)
        try Carrier.write(fields: fields, to: output) { try writeEnvelope(draft, plan, to: $0) }
    }

    private func writeEnvelope(_ draft: Draft, _ plan: LetterPlan, to output: any ByteSink) throws {
        let now = Clock.milliseconds
        let terms = Terms(sent: now, expires: draft.options.lifetimeSeconds.map { now + $0 * 1000 }, burns: plan.burns)
        let own = try vault.ownContact().key
        if own.isWithdrawn(at: Clock.now) {
            person.tell("your key is revoked or expired, and its letters will be shown so")
        }
        let block = own.block.count <= Format.maximumKeyBlockSize ? own.block : try own.compactBlock().bytes
        let envelope = try EnvelopeWriter(
            letterFrom: identity.signingKey, to: plan.addressees, terms: terms, keyBlock: block, output: output)
        try draft.content().copy(to: envelope)
        try envelope.finish()
    }

    /// Throws if mail to these recipients, which cannot burn, was meant to.
    func requireNoBurning(_ options: SealOptions, for recipients: [Contact], inClear: [String] = []) throws {
        let insisting = options.burns == false ? nil : recipients.first(where: \.requiresTicket)
        guard options.insistsOnBurning || insisting != nil else { return }
        let names = recipients.filter { !$0.readsEnvelopes }.map(\.label) + inClear
        throw Failure(
            .noRecipientKey,
            "\(names.joined(separator: ", ")) cannot burn a letter, and this one must burn; nothing was sent",
            hint: options.mustBurn
                ? "it quotes a burn letter: reply with --no-quote, or leave them out"
                : "leave them out, or do not require a ticket")
    }

    func sealWithPGP(_ draft: Draft, to recipients: [Contact], output: any ByteSink) throws {
        guard let bytes = try draft.content().readAll(limit: PGPLimit.size) else {
            throw Failure(
                .badInput, "the mail is past the size limit of \(PGPLimit.size >> 20) MiB for PGP/MIME",
                hint: "send less at once")
        }
        let fields = try outerFields(draft, naming: recipients)
        let entity = try PGPMIME.protectedEntity(try Message(Blob(bytes)), outer: fields)
        // A key ID in the ciphertext would name a Bcc recipient to the others.
        let blind = recipients.count > 1 ? try draft.addresses("bcc").compactMap { try lookUp($0)?.fingerprint } : []
        let ciphertext = try keyring.use(with: recipients, secrets: true) {
            try $0.signAndEncrypt(
                entity, to: recipients.map(\.fingerprint), hiding: blind, signer: identity.fingerprint)
        }
        let names = recipients.filter { !$0.readsEnvelopes }.map(\.label).joined(separator: ", ")
        person.tell("PGP/MIME for \(names): it cannot burn or expire, and stays readable to their key")
        try output.write(draft.header.mboxLine)
        try PGPMIME.write(armored: ciphertext, fields: fields, to: output)
    }

    private func outerFields(_ draft: Draft, naming recipients: [Contact]) throws -> Bytes {
        let sender = draft.header.has("from") ? nil : try vault.ownContact().mailbox
        return try OuterHeader.forLetter(
            draft.header, sender: sender,
            recipients: recipients.compactMap { $0.addresses.first.map { Address(address: $0) } })
    }
}

extension SealOptions {
    /// One recipient whose letters burn is enough.
    func burns(for recipients: [Contact]) -> Bool {
        burns ?? recipients.contains { $0.burnsByDefault || $0.requiresTicket }
    }
}

extension Failure {
    static func noKey(for names: [String]) -> Failure {
        Failure(
            .noRecipientKey, "no key for \(names.joined(separator: ", ")); nothing was sent",
            hint: "add one with 'mayfly contact import FILE'; 'mayfly contact list' shows who has one")
    }
}
