import Keys
import Mailstore
import Model
import Octets
import Platform
import Policy
import Settings

/// Gathers the facts that `Recipients` decides by, and puts its refusals into words.
public struct Planner {
    /// `addressBook` is nil while the vault is locked, when nobody can tell who is a contact.
    private let addressBook: AddressBook?
    private let settings: Settings
    private let ui: any UserInterface
    public var clear = ClearConsent()
    /// Who else a name that is nobody's may have meant.
    var candidates: (String) -> [String] = { _ in [] }

    public init(_ profile: UserProfile, _ vault: Vault?) {
        addressBook = vault?.addressBook
        settings = profile.settings
        ui = profile.ui
    }

    /// The only way from what was typed to whom mail is sent.
    public func plan(_ addressees: Addressees, for purpose: Recipients.Purpose) throws -> [Recipient] {
        let typed = try facts(of: addressees, for: purpose)
        let recipients = try plan(typed, for: purpose)
        for surname in typed where surname.isSurname {
            ui.tell("'\(surname.entry.text)' is nobody's, so it is taken for part of the name after it")
        }
        return recipients
    }

    /// Asks about each who cannot get sealed mail, until the user declines or nobody is left.
    mutating func askAboutPlaintext(for addressees: Addressees) throws {
        let typed = try facts(of: addressees, for: .writing)
        while case .failure(let refusal) = outcome(typed, for: .writing) {
            switch refusal {
            case .noKey(let names) where names.allSatisfy({ $0.contains("@") }) && addressBook != nil:
                let guess = try names.lazy.compactMap { try addressBook?.suggestion(for: $0) }.first
                let what =
                    "No key for \(names.joined(separator: ", "))\(guess.map { " (there is one for \($0))" } ?? "")"
                let agreement = try ui.agreement("\(what). Write in the clear?")
                guard agreement != .refused else { throw try failure(for: refusal, purpose: .writing) }
                if agreement == .always { try addressBook?.setWrittenToInClear(true, for: names) }
                clear.addresses.formUnion(names.map { $0.lowercased() })
            case .unusableKey(let contact, let obstacle):
                guard try ui.agrees("The key of \(contact.label) \(obstacle). Write in the clear?") else {
                    throw try failure(for: refusal, purpose: .writing)
                }
                clear.fingerprints.insert(contact.fingerprint)
            default: return
            }
        }
    }

    private func plan(_ typed: [Recipients.Typed], for purpose: Recipients.Purpose) throws -> [Recipient] {
        switch outcome(typed, for: purpose) {
        case .success(let recipients): return recipients
        case .failure(let refusal): throw try failure(for: refusal, purpose: purpose)
        }
    }

    private func outcome(_ typed: [Recipients.Typed], for purpose: Recipients.Purpose) -> Result<
        [Recipient], Recipients.Refusal
    > {
        let own = addressBook?.ownFingerprint ?? ""
        return Result { () throws(Recipients.Refusal) in
            try Recipients.plan(typed, for: purpose, own: own, clear: clear, at: Clock.now)
        }
    }

    private func facts(of addressees: Addressees, for purpose: Recipients.Purpose) throws -> [Recipients.Typed] {
        let entries = addressees.open.distinct.map { ($0, false) } + addressees.blind.distinct.map { ($0, true) }
        return try entries.map { entry, isBlind in
            var typed = try facts(of: entry, isBlind: isBlind)
            // Of another program's mail, nothing tells whether it quotes text that came encrypted.
            if purpose == .writing, typed.clearRule == .none, try addressBook?.isWrittenToInClear(entry.text) == true {
                typed.clearRule = .byDomain
            }
            typed.mayBeSurname = addressees.surnames.contains(entry.text)
            return typed
        }
    }

    private func facts(of entry: AddressEntry, isBlind: Bool) throws -> Recipients.Typed {
        var typed = Recipients.Typed(entry)
        typed.isBlind = isBlind
        switch entry {
        case .mailbox(let mailbox):
            guard let addressBook else { return typed }
            typed.contacts = try addressBook.contacts(by: .address(mailbox.address))
            typed.untaggedOwner = try mailbox.untagged.flatMap { try addressBook.contacts(by: .address($0)).first }
            if settings.allowsInClear(mailbox.address) { typed.clearRule = .byDomain }
        case .name(let name):
            // A contact is never found by a name with an @, or a key could call itself by someone else's address.
            guard !name.utf8.contains(UInt8(ascii: "@")) else { return typed }
            if let addressBook {
                typed.contacts = try addressBook.contacts(called: name)
                typed.group = try addressBook.group(named: name).map(addressBook.members)
            }
            typed.isLocalAccount = (!typed.contacts.isEmpty || clear.isForAll) && LocalAccounts.has(name.lowercased())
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
        case .noKey(let names): return try failure(forKeyless: names, purpose: purpose)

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
                hint:
                    "ask for their current key, and add it with 'mayfly contact import FILE'\(Self.clearHint(purpose))")
        case .noAddress(let contact):
            return noKey(
                "\(contact.name) has no mail address",
                hint: "give them one with 'mayfly contact edit CONTACT --email ADDRESS', or use 'mayfly seal --armor'")
        }
    }

    private func failure(forKeyless names: [String], purpose: Recipients.Purpose) throws -> Failure {
        guard let addressBook else {
            return Failure(.locked, "the vault is locked; nothing was sent", hint: "run 'mayfly unlock'")
        }
        let unknown = names.first { !$0.contains("@") }
        let near = unknown.map(candidates) ?? []
        let suggestion = try addressBook.suggestion(for: unknown ?? names[0])
        let guesses = near.isEmpty ? suggestion.map { ["'\($0)'"] } ?? [] : near
        let guess = guesses.isEmpty ? "" : "did you mean \(guesses.joined(separator: " or "))? "
        let usual = "'mayfly contact list' shows who has one, and 'mayfly contact import FILE' adds one"
        let setting = purpose == .sealing ? "" : ", as does the allow-clear setting"
        return Failure(
            .noRecipientKey, "no key for \(names.joined(separator: ", ")); nothing was sent",
            hint: guess + usual + Self.clearHint(purpose) + setting)
    }

    private static func clearHint(_ purpose: Recipients.Purpose) -> String {
        purpose == .sealing ? "" : "; --clear sends plaintext to an address"
    }

    public func requireUsable(_ contact: Contact) throws {
        _ = try plan(Addressees(arguments: [contact.fingerprint]), for: .sealing)
    }
}
