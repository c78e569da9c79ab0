internal import Envelope
import Model
import Octets

/// Contacts and groups. Every look-up reads a few records, however many there are.
public struct AddressBook: Sendable {
    /// What contacts can be found by.
    public enum Index: Hashable {
        case name(String)
        case address(String)
        case id(Bytes)
        /// The last 16 digits of the primary's or a subkey's fingerprint.
        case keyID(String)

        fileprivate var key: RecordKey {
            let name: Bytes =
                switch self {
                case .name(let name): [0] + name.lowercased().utf8
                case .address(let address): [1] + address.lowercased().utf8
                case .id(let point): [2] + point
                case .keyID(let digits): [3] + digits.suffix(16).uppercased().utf8
                }
            return RecordKey(group: AddressBook.index.bytes, name: name)
        }
    }

    let records: SealedRecords
    /// The user is in the book too.
    public let ownFingerprint: String

    private static let contacts = "contacts"
    private static let groups = "groups"
    private static let index = "index"
    private static let changesKey = RecordKey(group: "self", name: "changes")

    /// Makes several changes one.
    public func transaction<Result>(_ body: () throws -> Result) throws -> Result { try records.transaction(body) }

    public func contact(fingerprint: String) throws -> Contact? {
        try records.read(RecordKey(group: Self.contacts, name: fingerprint), as: Contact.init)
    }

    public func ownContact() throws -> Contact {
        guard let contact = try contact(fingerprint: ownFingerprint) else { throw Failure.damagedRecord }
        return contact
    }

    public func isOwn(_ contact: Contact) -> Bool { contact.fingerprint == ownFingerprint }

    /// The one whose key has this signing point.
    public func contact(id: Bytes) throws -> Contact? { try contacts(by: .id(id)).first }

    public func contacts(by index: Index) throws -> [Contact] {
        try fingerprints(at: index.key).compactMap(contact)
    }

    /// By name, the user's own entry included.
    public func allContacts() throws -> [Contact] {
        try all(Self.contacts, Contact.init).map { ($0.name.lowercased() + $0.fingerprint, $0) }.sorted { $0.0 < $1.0 }
            .map(\.1)
    }

    /// Everyone but the user.
    public func otherContacts() throws -> [Contact] { try allContacts().filter { !isOwn($0) } }

    public func save(_ contact: Contact) throws {
        try transaction {
            guard try self.contact(fingerprint: contact.fingerprint)?.encoded != contact.encoded else { return }
            try countChange()
            try reindex(contact.fingerprint, as: contact)
            try records.write(contact.encoded, at: RecordKey(group: Self.contacts, name: contact.fingerprint))
        }
    }

    /// Changes the contact as it is stored now, so that another process's change is not undone.
    @discardableResult
    public func update(_ contact: Contact, _ change: (inout Contact) throws -> Void) throws -> Contact {
        try transaction {
            guard var current = try self.contact(fingerprint: contact.fingerprint) else {
                throw Failure(.tryAgain, "\(contact.label) was removed meanwhile", hint: "see 'mayfly contact list'")
            }
            try change(&current)
            try save(current)
            return current
        }
    }

    public func remove(_ contact: Contact) throws {
        try transaction {
            try countChange()
            try reindex(contact.fingerprint, as: nil)
            try records.remove(RecordKey(group: Self.contacts, name: contact.fingerprint))
            for var group in try allGroups() where group.fingerprints.contains(contact.fingerprint) {
                group.fingerprints.removeAll { $0 == contact.fingerprint }
                try save(group)
            }
        }
    }

    public func group(named name: String) throws -> Group? { try records.read(groupKey(name), as: Group.init) }
    public func allGroups() throws -> [Group] { try all(Self.groups, Group.init).sorted { $0.name < $1.name } }

    /// A group with no members is removed.
    public func save(_ group: Group) throws {
        try transaction {
            guard try self.group(named: group.name) != group else { return }
            try countChange()
            let key = groupKey(group.name)
            try group.fingerprints.isEmpty ? records.remove(key) : records.write(group.encoded, at: key)
        }
    }

    /// How often anything here has changed, by which a backup is known to be stale.
    func changeCount() throws -> UInt64 { try records.read(Self.changesKey) { try $0.number() } ?? 0 }

    private func countChange() throws {
        try records.write((try changeCount() &+ 1).bigEndianBytes, at: Self.changesKey)
    }

    /// Throws unless the index and the groups lead to the contacts that there are, and to no others.
    func checkIndex() throws {
        let mismatch = Failure(
            .badInput, "the contacts do not match their index or their groups", hint: Failure.damagedRecord.hint)
        try records.reading {
            let contacts = try allContacts()
            var expected: [RecordKey: Set<String>] = [:]
            for contact in contacts {
                for key in Self.indexKeys(of: contact) { expected[key, default: []].insert(contact.fingerprint) }
            }
            guard try records.readGroup(Self.index.bytes).count == expected.count else { throw mismatch }
            for (key, listed) in expected where try Set(fingerprints(at: key)) != listed { throw mismatch }
            let members = Set(try allGroups().flatMap(\.fingerprints))
            guard members.isSubset(of: contacts.map(\.fingerprint)) else { throw mismatch }
        }
    }

    private func groupKey(_ name: String) -> RecordKey { RecordKey(group: Self.groups, name: name.lowercased()) }

    private func all<Value>(_ group: String, _ decode: (inout ByteReader) throws -> Value) throws -> [Value] {
        try records.readGroup(group.bytes).map { try $0.decoded(by: decode) }
    }

    private func fingerprints(at key: RecordKey) throws -> [String] {
        try records.read(key) { try $0.list { try $0.string() } } ?? []
    }

    private static func indexKeys(of contact: Contact?) -> Set<RecordKey> {
        guard let contact else { return [] }
        var indexes: [Index] = [.name(contact.name)] + contact.addresses.map(Index.address)
        indexes += contact.key.parts.map { .keyID($0.fingerprint) }
        if let id = contact.id { indexes.append(.id(id)) }
        return Set(indexes.map(\.key))
    }

    private func reindex(_ fingerprint: String, as contact: Contact?) throws {
        let old = Self.indexKeys(of: try self.contact(fingerprint: fingerprint))
        let new = Self.indexKeys(of: contact)
        for key in old.symmetricDifference(new) {
            let listed =
                try fingerprints(at: key).filter { $0 != fingerprint } + (new.contains(key) ? [fingerprint] : [])
            var record = Bytes()
            record.append(list: listed) { $0.append(string: $1) }
            try listed.isEmpty ? records.remove(key) : records.write(record, at: key)
        }
    }
}
