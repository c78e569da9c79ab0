import KeyBlock
import Mail
import Model
import Platform
import Vault

/// Finding contacts. Nothing here guesses: a letter to the wrong person cannot be called back.
extension Session {
    /// The one contact with this address, fingerprint or name.
    public func contact(named query: String) throws -> Contact {
        guard let contact = try lookUp(query) else {
            let names = try addressBook.allContacts().flatMap { [$0.name] + $0.addresses }
            let guess = query.lowercased().closest(among: names.map { $0.lowercased() })
            throw Failure(
                .noRecipientKey, "no key for \(query): there is no such contact",
                hint: guess.map { "did you mean '\($0)'?" }
                    ?? "see 'mayfly contact list', or add one with 'mayfly contact import FILE'")
        }
        return contact
    }

    /// The contacts that these names stand for, groups included.
    public func contacts(named queries: [String]) throws -> [Contact] {
        try queries.flatMap { query in
            guard let group = try addressBook.group(named: query) else { return [try contact(named: query)] }
            guard try lookUp(query) == nil else {
                throw Failure(.noRecipientKey, "'\(query)' is both a group and a contact", hint: "rename one of them")
            }
            return try members(of: group)
        }.distinct(by: \.fingerprint)
    }

    public func members(of group: Group) throws -> [Contact] { try group.fingerprints.compactMap(addressBook.contact) }

    /// Everyone but the user.
    public func allContacts() throws -> [Contact] { try addressBook.allContacts().filter { !isOwn($0) } }

    func contact(id: Bytes) throws -> Contact? { try addressBook.contacts(by: .id(id)).first }

    /// `contact(named:)`, with nil for an unknown one.
    func lookUp(_ query: String) throws -> Contact? {
        let query = query.trimmed
        var matches: [Contact]
        if query.contains("@") {
            // Never by name, or a key could call itself by someone else's address.
            matches = try addressBook.contacts(by: .address(query))
            if matches.isEmpty, let parsed = Address.list(query.bytes), parsed.count == 1 {
                matches = try addressBook.contacts(by: .address(parsed[0].address))
            }
        } else if let digits = query.asFingerprint {
            matches = try addressBook.contacts(by: .keyID(digits)).filter { $0.fingerprint.hasSuffix(digits) }
        } else {
            matches = try addressBook.contacts(by: .name(query))
        }
        guard matches.count <= 1 else {
            throw Failure(
                .noRecipientKey,
                "'\(query)' could be \(matches.map { "\($0.label) \($0.fingerprint)" }.joined(separator: " or "))",
                hint: "give an address or a fingerprint")
        }
        return matches.first
    }
}

extension Contact {
    /// False for those who are reached through PGP/MIME.
    public var readsEnvelopes: Bool { key.readsEnvelopes(at: Clock.now) }

    var mailbox: Address? { addresses.first.map { Address(name: name.lowercased() == $0 ? "" : name, address: $0) } }

    /// At the first of `wanted` that is theirs, or else at their first address.
    func requireMailbox(preferring wanted: [String]) throws -> Address {
        guard let mailbox else {
            throw Failure(
                .noRecipientKey, "\(name) has no mail address",
                hint: "give them one with 'mayfly contact edit CONTACT --email ADDRESS', or use 'mayfly seal --armor'")
        }
        return wanted.first { addresses.contains($0.lowercased()) }.map { Address(name: mailbox.name, address: $0) }
            ?? mailbox
    }
}

extension CheckedKey {
    /// The key with only the subkey that is in use.
    func compactBlock() throws -> KeyBlock {
        try KeyBlock(block).keeping(subkey: (envelopeSubkey(at: Clock.now) ?? subkeys.last)?.fingerprint)
    }
}

/// Checks an address that the user typed.
func checkedAddress(_ text: String) throws -> String {
    guard let address = Address.normalized(text) else {
        throw Failure(.usage, "'\(text)' is not a mail address", hint: "give it bare, as name@example.org")
    }
    return address
}

/// Checks a name that the user typed.
func checkedName(_ text: String) throws -> String {
    let name = text.trimmed
    guard !name.isEmpty, name.utf8.count <= 200, name == name.safeLine, !name.contains(where: "<>".contains) else {
        throw Failure(.usage, "'\(text)' cannot be a name", hint: "use one short line, without < or >")
    }
    return name
}
