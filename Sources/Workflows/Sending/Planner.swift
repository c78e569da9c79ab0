import Keys
import Model
import Octets
import Platform
import Policy
import Settings

/// Gathers the facts that `Recipients` decides by, and puts its refusals into words.
public struct Planner {
    private let addressBook: AddressBook
    private let settings: Settings
    private let person: any Person

    public init(_ account: Account, _ vault: Vault) {
        addressBook = vault.addressBook
        settings = account.settings
        person = account.person
    }

    /// The only way from what was typed to whom mail is sent.
    func plan(_ addressees: Addressees, for purpose: Recipients.Purpose) throws -> [Recipient] {
        let typed = try facts(of: addressees)
        let recipients = try plan(typed, for: purpose)
        for surname in typed where surname.isSurname {
            person.tell("'\(surname.entry.text)' is nobody's, so it is taken for part of the name after it")
        }
        return recipients
    }

    /// Refuses what `plan` would, and tells nothing.
    func check(_ addressees: Addressees, for purpose: Recipients.Purpose) throws {
        _ = try plan(try facts(of: addressees), for: purpose)
    }

    private func plan(_ typed: [Recipients.Typed], for purpose: Recipients.Purpose) throws -> [Recipient] {
        do {
            return try Recipients.plan(typed, for: purpose, own: addressBook.ownFingerprint, at: Clock.now)
        } catch {
            throw try failure(for: error, purpose: purpose)
        }
    }

    private func facts(of addressees: Addressees) throws -> [Recipients.Typed] {
        let entries = addressees.open.distinct.map { ($0, false) } + addressees.blind.distinct.map { ($0, true) }
        return try entries.map { entry, isBlind in
            var typed = try facts(of: entry, isBlind: isBlind)
            typed.mayBeSurname = addressees.surnames.contains(entry.text)
            return typed
        }
    }

    private func facts(of entry: AddressEntry, isBlind: Bool) throws -> Recipients.Typed {
        var typed = Recipients.Typed(entry)
        typed.isBlind = isBlind
        switch entry {
        case .mailbox(let mailbox):
            typed.contacts = try addressBook.contacts(by: .address(mailbox.address))
            typed.untaggedOwner = try mailbox.untagged.flatMap { try addressBook.contacts(by: .address($0)).first }
            if settings.allowsInClear(mailbox.address) { typed.clearRule = .byDomain }
        case .name(let name):
            // Never by a name with an @, or a key could call itself by someone else's address.
            guard !name.utf8.contains(UInt8(ascii: "@")) else { return typed }
            typed.contacts = try addressBook.contacts(called: name)
            typed.group = try addressBook.group(named: name).map(addressBook.members)
            typed.isLocalAccount = !typed.contacts.isEmpty && LocalAccounts.has(name.lowercased())
        case .unreadable: return typed
        }
        if settings.namesInClear(entry.text) { typed.clearRule = .exactly }
        return typed
    }

    private func failure(for refusal: Recipients.Refusal, purpose: Recipients.Purpose) throws -> Failure {
        func noKey(_ what: String, hint: String) -> Failure {
            Failure(.noRecipientKey, "\(what); nothing was sent", hint: hint)
        }
        switch refusal {
        case .nobody:
            let hint = purpose == .sealing ? "give it a To field, or use --to CONTACT" : "give it a To field"
            return Failure(.usage, "the draft names no recipient", hint: hint)
        case .unreadable(let text):
            return Failure(
                .badInput, "'\(text.prefix(200))' is not an address; nothing was sent",
                hint: "write each as 'Name <name@example.org>', with commas between")
        case .noKey(let names):
            let guess = try addressBook.suggestion(for: names[0]).map { "did you mean '\($0)'? " } ?? ""
            let clear = purpose == .sealing ? "" : "; the allow-clear setting lets an address have plaintext"
            let usual = "'mayfly contact list' shows who has one, and 'mayfly contact import FILE' adds one"
            return noKey("no key for \(names.joined(separator: ", "))", hint: guess + usual + clear)
        case .severalContacts(let name, let contacts): return Failure.ambiguous(name, among: contacts)
        case .groupAndContact(let name):
            return noKey("'\(name)' is both a group and a contact", hint: "rename one of them")
        case .localNameInKey(let name, let contact):
            return noKey(
                "'\(name)' is a local name, and the key of \(contact.label) calls itself so too",
                hint: "give an address, or rename the contact with 'mayfly contact edit'")
        case .taggedAddress(let address, let contact):
            return noKey(
                "\(address) would get plaintext, and looks like an address of \(contact.label)",
                hint: "add it to them with 'mayfly contact edit', or list it in full in allow-clear")
        case .unusableKey(let contact, let obstacle):
            return noKey(
                "the key of \(contact.label) \(obstacle)",
                hint: "ask for their current key, and add it with 'mayfly contact import FILE'")
        case .noAddress(let contact):
            return noKey(
                "\(contact.name) has no mail address",
                hint: "give them one with 'mayfly contact edit CONTACT --email ADDRESS', or use 'mayfly seal --armor'")
        }
    }

    public func requireUsable(_ contact: Contact) throws {
        _ = try plan(Addressees(arguments: [contact.fingerprint]), for: .sealing)
    }
}

extension Address {
    /// name@domain for name+tag@domain, which most servers deliver to the same mailbox (RFC 5233).
    fileprivate var untagged: String? {
        let bytes = address.chunk
        guard let plus = bytes.find(UInt8(ascii: "+")), let at = bytes.find(UInt8(ascii: "@")), plus < at else {
            return nil
        }
        return (bytes[..<plus] + bytes[at...]).text
    }
}
