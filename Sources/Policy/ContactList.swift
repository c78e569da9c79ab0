import Model
import Octets

/// The address book as a value, indexed so that importing a large keyring does not compare every pair of keys.
public struct ContactList: Sendable {
    private enum Mark: Hashable {
        case name(String)
        case address(String)
        case key(Bytes)
        case nameWithForeignAddress
    }

    public let ownFingerprint: String
    public private(set) var groups: [Group]
    private var contacts: [String: Contact] = [:]
    private var index: [Mark: Set<String>] = [:]

    /// - Parameter contacts: the user's own entry included.
    public init(contacts: [Contact], groups: [Group], ownFingerprint: String) {
        self.groups = groups
        self.ownFingerprint = ownFingerprint
        for contact in contacts { put(contact) }
    }

    public subscript(fingerprint: String) -> Contact? { contacts[fingerprint] }

    public mutating func apply(_ plan: ImportPlan) {
        for contact in plan.others + [plan.contact] { put(contact) }
        groups = groups.map { group in plan.groups.first { $0.name == group.name } ?? group }
    }

    public func owners(of address: String) -> [Contact] {
        find(Lookalikes.forms(of: address).map(Mark.address)).filter { $0.addresses.contains(address) }
    }

    /// Everyone for whom a contact who goes by `name` could be taken.
    public func clashes(of contact: Contact, named name: String) -> [NameClash] {
        let namesakes = find(Lookalikes.forms(of: name).map(Mark.name), except: contact)
        var clashes = namesakes.map { NameClash.sameName(as: $0) }
        clashes += groups.filter { Lookalikes.areAlike($0.name, name) }.map { .sameNameAsGroup($0.name) }
        guard Self.holdsForeignAddress(name, of: contact) else { return clashes }
        let others = contacts.values.filter { $0.fingerprint != contact.fingerprint }
        for other in others.sorted(by: { $0.fingerprint < $1.fingerprint }) {
            let held = other.addresses.filter { Lookalikes.text(name, holds: $0) }
            clashes += held.map { .nameHolds(address: $0, of: other) }
        }
        return clashes
    }

    /// Everyone for whom a contact who has `address` could be taken, or who could be taken for them.
    public func clashes(of contact: Contact, at address: String) -> [NameClash] {
        var clashes: [NameClash] = []
        for other in find(Lookalikes.forms(of: address).map(Mark.address), except: contact) {
            let similar = other.addresses.filter { Lookalikes.areAlike($0, address) }
            clashes += similar.map { .similarAddress(to: $0, of: other) }
        }
        let posers = find([.nameWithForeignAddress], except: contact).filter {
            Lookalikes.text($0.name, holds: address)
        }
        return clashes + posers.map { .addressInName(address: address, of: $0) }
    }

    func holders(of key: CheckedKey) -> [Contact] {
        let candidates = find(KeySharing.marks(of: key).map(Mark.key))
        return KeySharing.holders(of: key, beyond: contacts[key.fingerprint]?.key, among: candidates)
    }

    mutating func put(_ contact: Contact) {
        let fingerprint = contact.fingerprint
        for mark in contacts[fingerprint].map(Self.marks) ?? [] { index[mark]?.remove(fingerprint) }
        for mark in Self.marks(of: contact) { index[mark, default: []].insert(fingerprint) }
        contacts[fingerprint] = contact
    }

    private func find(_ marks: [Mark], except contact: Contact? = nil) -> [Contact] {
        let fingerprints = Set(marks.flatMap { index[$0] ?? [] }).filter { $0 != contact?.fingerprint }
        return fingerprints.sorted().compactMap { contacts[$0] }
    }

    private static func marks(of contact: Contact) -> [Mark] {
        var marks = Lookalikes.forms(of: contact.name).map(Mark.name)
        marks += contact.addresses.flatMap(Lookalikes.forms).map(Mark.address)
        marks += KeySharing.marks(of: contact.key).map(Mark.key)
        if holdsForeignAddress(contact.name, of: contact) { marks.append(.nameWithForeignAddress) }
        return marks
    }

    /// A key with no name goes by its own address, which is honest.
    private static func holdsForeignAddress(_ name: String, of contact: Contact) -> Bool {
        Lookalikes.text(name, holds: "@") && !contact.addresses.contains(name.lowercased())
    }
}
