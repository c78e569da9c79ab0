import Model
import Octets

/// Turns what was typed into a plan. Every entry is in the plan, or there is no plan.
public enum Recipients {
    /// An entry, with what the address book, the settings and the system say of it.
    public struct Typed: Sendable {
        public enum ClearRule: Sendable { case none, byDomain, exactly }

        public let entry: AddressEntry
        public var isBlind = false
        /// Those who have this address, name or fingerprint.
        public var contacts: [Contact] = []
        /// The members of the group of this name.
        public var group: [Contact]?
        /// For name+tag@domain, who has name@domain.
        public var untaggedOwner: Contact?
        /// How `allow-clear` covers it.
        public var clearRule = ClearRule.none
        public var isLocalAccount = false
        /// Whether a comma and a mailbox with a name follow it.
        public var mayBeSurname = false

        /// Nobody goes by it, so it is the first half of a name such as "Lee, Kim".
        public var isSurname: Bool { mayBeSurname && contacts.isEmpty && group == nil && clearRule == .none }

        public init(_ entry: AddressEntry) { self.entry = entry }
    }

    public enum Purpose: Sendable {
        /// `seal`, which prints one sealed mail, and so needs no address and allows no plaintext.
        case sealing
        /// A user sends, and a bare name is one from their address book.
        case writing
        /// A program sends, and a bare name may be a local account, as cron's is.
        case relaying
    }

    public enum Refusal: Error, Equatable, Sendable {
        case nobody
        case unreadable(String)
        case noKey([String])
        case severalContacts(String, [Contact])
        case groupAndContact(String)
        /// The name is a local one, and a key has given itself that name too.
        case localNameInKey(String, Contact)
        /// It would go in the clear, to what is most likely this contact's mailbox.
        case taggedAddress(String, Contact)
        case unusableKey(Contact, obstacle: CheckedKey.Obstacle)
        case noAddress(Contact)
    }

    /// - Parameter own: the fingerprint of the user's key.
    public static func plan(
        _ typed: [Typed], for purpose: Purpose, own: String, clear: ClearConsent = ClearConsent(), at now: Seconds
    ) throws(Refusal)
        -> [Recipient]
    {
        guard !typed.isEmpty else { throw .nobody }
        var recipients: [Recipient] = []
        var keyless: [String] = []
        for one in typed where !one.isSurname {
            let start = recipients.count
            defer { for index in start..<recipients.count { recipients[index].entry = one.entry } }
            if clear.isForAll, let mailbox = one.entry.mailbox {
                recipients.append(Recipient(mailbox: mailbox, key: nil, isBlind: one.isBlind))
                continue
            }
            let contacts = try contacts(for: one, purpose: purpose, own: own)
            for contact in contacts {
                let isClear = clear.isForAll || clear.fingerprints.contains(contact.fingerprint)
                recipients.append(
                    try isClear ? inClear(contact, one) : recipient(contact, one, purpose: purpose, own: own, at: now))
            }
            guard contacts.isEmpty else { continue }
            let isAgreed =
                clear.addresses.contains(one.entry.text.lowercased())
                || (clear.isForAll && purpose == .relaying && one.isLocalAccount)
            if purpose != .sealing, one.clearRule != .none || isAgreed {
                recipients.append(try inClear(one))
            } else {
                keyless.append(one.entry.text)
            }
        }
        guard keyless.isEmpty else { throw .noKey(keyless.distinct) }
        // Someone who is named both openly and blindly is known to all anyway.
        let openFirst = recipients.filter { !$0.isBlind } + recipients.filter(\.isBlind)
        return openFirst.distinct { $0.mailbox?.address.lowercased() ?? $0.key?.contact.fingerprint }
    }

    private static func contacts(for typed: Typed, purpose: Purpose, own: String) throws(Refusal) -> [Contact] {
        if case .unreadable(let text) = typed.entry { throw .unreadable(text) }
        if let group = typed.group, !group.isEmpty {
            guard typed.contacts.isEmpty else { throw .groupAndContact(typed.entry.text) }
            return group
        }
        var contacts = typed.contacts
        let isListedAsLocal = purpose != .sealing && typed.clearRule == .exactly
        if case .name = typed.entry, isListedAsLocal || (purpose == .relaying && typed.isLocalAccount) {
            // Whoever makes a key chooses its name, so only a name that the user gave can take local mail.
            let isSelfNamed = { (contact: Contact) in contact.name == contact.key.name && contact.fingerprint != own }
            let impostor = contacts.first(where: isSelfNamed)
            contacts.removeAll(where: isSelfNamed)
            let goesToAccount = purpose == .relaying && isListedAsLocal
            if let impostor, contacts.isEmpty, !goesToAccount { throw .localNameInKey(typed.entry.text, impostor) }
        }
        guard contacts.count <= 1 else { throw .severalContacts(typed.entry.text, contacts) }
        return contacts
    }

    private static func recipient(_ contact: Contact, _ typed: Typed, purpose: Purpose, own: String, at now: Seconds)
        throws(Refusal) -> Recipient
    {
        let forLetters = contact.key.envelopeSubkey(at: now)
        let obstacle = contact.key.obstacle(at: now)
        guard obstacle == nil, let subkey = forLetters ?? contact.key.pgpSubkey(at: now) else {
            throw .unusableKey(contact, obstacle: obstacle ?? .noSubkey)
        }
        let mailbox = mailbox(of: contact, typed)
        guard mailbox != nil || purpose == .sealing else { throw .noAddress(contact) }
        let key = Recipient.Key(
            contact: contact, subkey: subkey, readsLetters: forLetters != nil, isOwn: contact.fingerprint == own)
        return Recipient(mailbox: mailbox, key: key, isBlind: typed.isBlind)
    }

    private static func mailbox(of contact: Contact, _ typed: Typed) -> Address? {
        guard let written = typed.entry.mailbox else { return contact.mailbox }
        return written.name.isEmpty ? contact.mailbox(at: written.address) : written
    }

    private static func inClear(_ contact: Contact, _ typed: Typed) throws(Refusal) -> Recipient {
        guard let mailbox = mailbox(of: contact, typed) else { throw .noAddress(contact) }
        return Recipient(mailbox: mailbox, key: nil, isBlind: typed.isBlind)
    }

    private static func inClear(_ typed: Typed) throws(Refusal) -> Recipient {
        if typed.clearRule != .exactly, let owner = typed.untaggedOwner {
            throw .taggedAddress(typed.entry.text, owner)
        }
        return Recipient(
            mailbox: typed.entry.mailbox ?? Address(address: typed.entry.text), key: nil, isBlind: typed.isBlind)
    }
}
