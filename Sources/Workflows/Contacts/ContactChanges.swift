import Keys
import Mail
import Maildir
import Model
import Octets
import Platform
import Policy
import Settings

/// What `contact edit` may change. Nil and empty leave things as they are.
public struct ContactEdit {
    public var name: String?
    public var addedAddresses: [String] = []
    public var removedAddresses: [String] = []
    public var burnsByDefault: Bool?
    public var requiresTicket: Bool?

    public init() {}
}

extension Session {
    public func edit(_ contact: Contact, _ edit: ContactEdit) throws -> Contact {
        let added = try edit.addedAddresses.map(checkedAddress)
        let removed = try edit.removedAddresses.map(checkedAddress)
        let edited = try addressBook.transaction {
            let edited = try apply(edit, to: contact, adding: added, removing: removed)
            if isOwn(edited) { try publish(added) }
            return edited
        }
        for address in removed where isOwn(edited) && edited.key.addresses.contains(address) {
            person.tell("your key still names \(address), so contacts may write to it")
        }
        if edit.name != nil {
            for clash in try roster().clashes(of: edited, named: edited.name) { person.tell(clash.description) }
        }
        return edited
    }

    private func apply(_ edit: ContactEdit, to contact: Contact, adding added: [String], removing removed: [String])
        throws -> Contact
    {
        try addressBook.update(contact) { contact in
            for address in added {
                guard let owner = try addressBook.contacts(by: .address(address)).first,
                    owner.fingerprint != contact.fingerprint
                else { continue }
                throw Failure(
                    .badInput, "\(address) belongs to \(owner.label)",
                    hint: "take it from them first, with --remove-email")
            }
            if let absent = removed.first(where: { !contact.addresses.contains($0) }) {
                throw Failure(
                    .badInput, "\(absent) is not an address of \(contact.name)", hint: "see 'mayfly contact show'")
            }
            contact.name = try edit.name.map(checkedName) ?? contact.name
            contact.addresses = (contact.addresses.filter { !removed.contains($0) } + added).distinct
            let typed = edit.addedAddresses.flatMap { AddressEntry.typed($0.bytes) }.map(\.text)
            let earlier = contact.spellings.filter { !(added + removed).contains($0.lowercased()) }
            contact.spellings = earlier + typed.filter { $0 != $0.lowercased() }
            contact.burnsByDefault = edit.burnsByDefault ?? contact.burnsByDefault
            contact.requiresTicket = edit.requiresTicket ?? contact.requiresTicket
        }
    }

    /// Remembers that the fingerprint is the one that its owner gave, by another channel.
    /// - Parameter told: what they gave. Without it, the person is asked to compare.
    public func verify(_ contact: Contact, told: String?) throws {
        if let told {
            guard told.asFingerprint == contact.fingerprint else {
                throw Failure(
                    .badInput,
                    "that is NOT the fingerprint of \(contact.label), which is \(contact.fingerprint.inGroups)",
                    hint: "check all 40 digits; if they still differ, this key is not theirs")
            }
        } else {
            person.tell("yours:  \(addressBook.ownFingerprint.inGroups)")
            person.tell("theirs: \(contact.fingerprint.inGroups)")
            try person.mustAgree("Did \(contact.label) read you that very fingerprint?")
        }
        try addressBook.update(contact) { $0.verifiedAt = Clock.now }
    }

    public func setBlocked(_ contact: Contact, _ isBlocked: Bool) throws {
        try requireOther(contact)
        try addressBook.update(contact) { $0.isBlocked = isBlocked }
    }

    /// Burns their letters and destroys the ticket state with them, after asking. Returns the number of letters.
    public func remove(_ contact: Contact) throws -> Int {
        try requireOther(contact)
        func find() throws -> [(entry: Entry, letters: [Letter], isAll: Bool)] {
            try scanAll(for: .findLetters) { entry, mail in
                let letters = mail.letters.filter { $0.sender == contact.id }
                return letters.isEmpty
                    ? nil
                    : (entry: entry, letters: letters, isAll: letters.count == mail.sections.count && mail.rest == nil)
            }
        }
        let theirs = try find()
        let loss = "\(theirs.count.counting("letter")) (\(theirs.count { $0.entry.isUnread }) unread)"
        try person.mustAgree("Remove \(contact.label) and burn their \(loss)?")
        guard try !person.isPresent || find().count <= theirs.count else {
            throw Failure(
                .tryAgain, "another letter from them came meanwhile; nothing was changed", hint: "run it again")
        }
        for (entry, letters, isAll) in theirs { try burn(letters, in: entry.refreshed()?.path, removing: isAll) }
        // The contact goes last, so that running this again finishes an interrupted removal.
        try vault.tickets.forget(contact)
        try addressBook.remove(contact)
        return theirs.count
    }

    /// Restarts the tickets with a contact, and writes the letter that tells their mayfly so.
    /// - Parameter output: takes the letter as a block to paste, in place of the transport.
    public func sync(_ contact: Contact, output: (any ByteSink)? = nil) throws {
        try requireOther(contact)
        guard try usable([contact])[0].id != nil, contact.readsEnvelopes else {
            throw Failure(
                .noRecipientKey, "\(contact.label) is reached through PGP/MIME, which has no tickets",
                hint: "nothing needs doing")
        }
        var letter =
            output == nil
            ? try compose(to: [contact.fingerprint], subject: "Please answer, to renew our tickets") : Composition()
        letter.text =
            "My mayfly has lost or reset the tickets between us. Any answer to this letter renews them.\n"
            + "If you wrote to me lately, please send that again.\n"
        letter.options.burns = false
        try vault.tickets.restart(with: contact)
        let bytes = try letter.message()
        if let output { return try sealArmored(try Draft(try Message(bytes)), to: [contact], output: output) }
        var sendmail = Sendmail(self)
        sendmail.readsHeader = true
        try sendmail.send(bytes)
    }

    /// Those whom `sync` can write to.
    public func syncableContacts() throws -> [Contact] {
        try allContacts().filter {
            $0.key.envelopeSubkey(at: Clock.now) != nil && !$0.isBlocked && !$0.addresses.isEmpty
        }
    }

    /// Whether the next burn letter to them will use a ticket.
    public func hasTicket(for contact: Contact) throws -> Bool {
        try settings.usesTickets && vault.tickets.holdsTicket(from: contact)
    }

    public func setGroup(_ name: String, members: [String]) throws {
        let name = try checkedName(name)
        guard !name.contains("@"), name.asFingerprint == nil, try addressBook.contacts(by: .name(name)).isEmpty else {
            throw Failure(.usage, "'\(name)' could be taken for a contact", hint: "give the group another name")
        }
        try addressBook.save(Group(name: name, fingerprints: try contacts(named: members).map(\.fingerprint)))
    }

    public func removeGroup(_ name: String) throws {
        guard try addressBook.group(named: name) != nil else {
            throw Failure(.badInput, "there is no group '\(name)'", hint: "see 'mayfly group list'")
        }
        try addressBook.save(Group(name: name, fingerprints: []))
    }

    private func requireOther(_ contact: Contact) throws {
        if isOwn(contact) { throw Failure(.usage, "\(contact.label) is you", hint: "name another contact") }
    }
}
