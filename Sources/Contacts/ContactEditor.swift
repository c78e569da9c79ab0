import Keys
import Mail
import Mailstore
import Model
import Octets
import Platform
import Policy

/// What `contact edit` may change. Nil and empty leave things as they are.
public struct ContactEdit {
    public var name: String?
    public var addedAddresses: [String] = []
    public var removedAddresses: [String] = []
    public var burnsByDefault: Bool?
    public var requiresTicket: Bool?

    public init() {}
}

/// Changes what the user knows of a contact.
public struct ContactEditor {
    private let addressBook: AddressBook
    private let ownKey: OwnKey
    private let ui: any UserInterface

    public init(_ profile: UserProfile, _ vault: Vault) {
        addressBook = vault.addressBook
        ownKey = OwnKey(vault)
        ui = profile.ui
    }

    public func edit(_ contact: Contact, _ edit: ContactEdit) throws -> Contact {
        let added = try edit.addedAddresses.map(checkedAddress)
        let removed = try edit.removedAddresses.map(checkedAddress)
        let edited = try addressBook.transaction {
            let edited = try apply(edit, to: contact, adding: added, removing: removed)
            if addressBook.isOwn(edited) { try publish(added) }
            return edited
        }
        for address in removed where addressBook.isOwn(edited) && edited.key.addresses.contains(address) {
            ui.tell("your key still names \(address), so contacts may write to it")
        }
        if edit.name != nil {
            for clash in try addressBook.contactList().clashes(of: edited, named: edited.name) {
                ui.tell(clash.description)
            }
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
    /// - Parameter told: what they gave. Without it, the user is asked to compare.
    public func verify(_ contact: Contact, told: String?) throws {
        if let told {
            guard told.asFingerprint == contact.fingerprint else {
                throw Failure(
                    .badInput,
                    "that is NOT the fingerprint of \(contact.label), which is \(contact.fingerprint.inGroups)",
                    hint: "check all 40 digits; if they still differ, this key is not theirs")
            }
        } else {
            ui.tell("yours:  \(addressBook.ownFingerprint.inGroups)")
            ui.tell("theirs: \(contact.fingerprint.inGroups)")
            try ui.mustAgree("Did \(contact.label) read you that very fingerprint?")
        }
        try addressBook.update(contact) { $0.verifiedAt = Clock.now }
    }

    public func setBlocked(_ contact: Contact, _ isBlocked: Bool) throws {
        try addressBook.requireOther(contact)
        try addressBook.update(contact) { $0.isBlocked = isBlocked }
    }

    /// Puts addresses of the user's into their key, where contacts find them.
    private func publish(_ addresses: [String]) throws {
        let own = try addressBook.ownContact()
        let known = KeyImport.addresses(in: own.key)
        let missing = addresses.filter { !known.contains($0) }.distinct
        guard !missing.isEmpty, !own.key.isWithdrawn(at: Clock.now) else { return }
        let first = own.addresses.first { known.contains($0) || addresses.contains($0) }
        try ownKey.publish(missing, first: first, name: own.name)
        ui.tell("your key now names \(addresses.joined(separator: ", ")); give contacts 'mayfly key export' again")
    }
}
