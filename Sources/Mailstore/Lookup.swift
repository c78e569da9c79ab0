import KeyBlock
import Keys
import Mail
import Model
import Octets
import Platform
import Policy

/// Finding contacts. Nothing here guesses: a letter to the wrong person cannot be called back.
extension AddressBook {
    /// The one contact with this address, fingerprint or name.
    public func contact(named query: String) throws -> Contact {
        guard let contact = try lookUp(query) else {
            let usual = "see 'mayfly contact list', or add one with 'mayfly contact import FILE'"
            throw Failure(
                .noRecipientKey, "no key for \(query): there is no such contact",
                hint: try suggestion(for: query).map { "did you mean '\($0)'?" } ?? usual)
        }
        return contact
    }

    /// The name or address that this may be a typo for.
    public func suggestion(for query: String) throws -> String? {
        guard query.utf8.count <= 200 else { return nil }
        let current = try otherContacts().filter { !$0.name.hasSuffix(Importing.retiredSuffix) }
        let names = current.flatMap { [$0.name] + $0.addresses }
        return query.lowercased().closest(among: names.map { $0.lowercased() })
    }

    /// The contacts that these names stand for, groups included.
    public func contacts(named queries: [String]) throws -> [Contact] {
        try queries.flatMap { query in
            guard let group = try group(named: query) else { return [try contact(named: query)] }
            guard try lookUp(query) == nil else {
                throw Failure(.noRecipientKey, "'\(query)' is both a group and a contact", hint: "rename one of them")
            }
            return try members(of: group)
        }.distinct(by: \.fingerprint)
    }

    public func members(of group: Group) throws -> [Contact] {
        try group.fingerprints.compactMap(contact(fingerprint:))
    }

    public func requireOther(_ contact: Contact) throws {
        if isOwn(contact) { throw Failure(.usage, "\(contact.label) is you", hint: "name another contact") }
    }

    /// Returns the contacts with this fingerprint, or else with this name.
    public func contacts(called query: String) throws -> [Contact] {
        guard let digits = query.asFingerprint else { return try contacts(by: .name(query)) }
        return try contacts(by: .keyID(digits)).filter { $0.fingerprint.hasSuffix(digits) }
    }

    /// `contact(named:)`, with nil for an unknown one.
    private func lookUp(_ query: String) throws -> Contact? {
        let query = query.trimmed
        // A query never goes by name if it has an @, or a key could call itself by someone else's address.
        let matches = try query.contains("@") ? contacts(at: query) : contacts(called: query)
        guard matches.count <= 1 else { throw Failure.ambiguous(query, among: matches) }
        return matches.first
    }

    private func contacts(at typed: String) throws -> [Contact] {
        let exact = try contacts(by: .address(typed))
        let entries = AddressEntry.typed(typed.bytes)
        guard exact.isEmpty, entries.count == 1, let mailbox = entries[0].mailbox else { return exact }
        return try contacts(by: .address(mailbox.address))
    }
}

extension Failure {
    public static func ambiguous(_ query: String, among contacts: [Contact]) -> Failure {
        let choices = contacts.map { "\($0.label) \($0.fingerprint)" }.joined(separator: " or ")
        return Failure(.noRecipientKey, "'\(query)' could be \(choices)", hint: "give an address or a fingerprint")
    }
}

extension Contact {
    /// Returns the contact's key, armored.
    /// - Parameter compact: with only the subkey in use, which keeps a QR code small.
    public func exportedKey(compact: Bool = false) throws -> String {
        try (compact ? key.compactBlock() : KeyBlock(key.block)).armored()
    }

    /// `readsEnvelopes` is false for those who are reached through PGP/MIME.
    public var readsEnvelopes: Bool { key.readsEnvelopes(at: Clock.now) }
}

extension Vault {
    /// Returns the contacts' key blocks, and then their cards: some programs read no key after a card.
    public func export(_ contacts: [Contact]) throws -> String {
        try contacts.map { try $0.exportedKey() }.joined()
            + contacts.compactMap(cards.currentCard).map(\.armored).joined()
    }
}

/// Checks an address that the user typed.
public func checkedAddress(_ text: String) throws -> String {
    guard let address = Address.normalized(text) else {
        throw Failure(.usage, "'\(text)' is not a mail address", hint: "give it bare, as name@example.org")
    }
    return address
}

/// Checks a name that the user typed.
public func checkedName(_ text: String) throws -> String {
    let name = text.trimmed
    guard !name.isEmpty, name.utf8.count <= 200, name == name.safeLine, !name.contains(where: "<>".contains) else {
        throw Failure(.usage, "'\(text)' cannot be a name", hint: "use one short line, without < or >")
    }
    return name
}
