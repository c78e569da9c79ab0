import Crypto
import Envelope
import Model
import Octets
import Platform
import Store
import View

/// The unlocked vault: the user's keys, their contacts, and the way to their ticket state.
public final class Vault {
    public enum BackupState: Equatable {
        case none
        case current(Seconds)
        /// It lacks a subkey, or a change to the contacts or groups, made since.
        case stale(Seconds)
    }

    public let locked: LockedVault
    public let identity: Identity
    public let addressBook: AddressBook
    /// Tickets and text keys, which no backup holds.
    public let state: any RecordStore

    let master: Secret
    private let records: SealedRecords

    private static let identityKey = RecordKey(group: "self", name: "identity")
    private static let backupKey = RecordKey(group: "self", name: "backup")
    private static let firstVaultKey = RecordKey(group: "self", name: "first")

    init(_ locked: LockedVault, master: Secret) throws {
        self.locked = locked
        self.master = master
        records = try SealedRecords(locked.database, master: master)
        addressBook = AddressBook(records: records)
        identity = try Self.identity(in: records)
        state = try SealedRecords(locked.stateDatabase, master: master, beforeWriting: locked.locations.makeStateFolder)
    }

    /// Where a vault's contents come from.
    public enum Origin {
        case newIdentity
        /// Takes the place of any vault that is there. Its ticket state counts as lost.
        case backup(Restoration)
    }

    public struct Restoration {
        let madeAt: Seconds
        /// Contacts to store in place of the backup's.
        public var amended: [Contact] = []
        /// Whether the old files are damaged, and so are kept beside the new vault and not overwritten.
        public var setsAside = false

        public init(madeAt: Seconds) { self.madeAt = madeAt }
    }

    /// Writes a whole vault in one transaction.
    public static func create(_ contents: Backup, from origin: Origin, passphrase: Secret?, at locations: Locations)
        throws -> Vault
    {
        let (id, master) = (try Bytes.random(LockedVault.idSize), try Secret.random())
        let box = try PassphraseBox(master, passphrase: passphrase, label: id)
        try Files.makeFolder(locations.data)
        try locations.makeStateFolder()

        /// Returns the header of the vault that was there.
        func write(to path: String) throws -> Bytes? {
            let database = Database(vaultPath: path)
            return try database.transaction {
                let old = try database.value(for: LockedVault.Row.header)
                if case .newIdentity = origin {
                    guard old == nil else { throw Failure.vaultExists(locations) }
                    // Before the vault exists, so that no vault is ever without it.
                    let state = try SealedRecords(Database(statePath: locations.stateFile(vault: id)), master: master)
                    try Tickets(store: state, ownID: contents.identity.id).begin()
                } else {
                    try database.remove(from: [], through: Bytes(repeating: 0xFF, count: 64))
                }
                try database.set(id + contents.identity.archiveKey.publicKey.point, for: LockedVault.Row.header)
                try database.set(box.bytes, for: LockedVault.Row.master)
                try fill(try SealedRecords(database, master: master), with: contents, from: origin)
                return old
            }
        }

        if case .backup(let restoration) = origin, restoration.setsAside {
            try locations.replaceDamagedVault { _ = try write(to: $0) }
        } else if let old = try write(to: locations.vaultFile) {
            // Any other state belongs to a vault that was moved away, and may come back.
            let replaced = locations.stateFile(vault: Bytes(old.prefix(LockedVault.idSize)))
            for path in [replaced, replaced + "-journal"] { try Shredder.shred(path) }
        }
        guard let locked = try LockedVault(at: locations) else { throw Failure.damagedRecord }
        return try Vault(locked, master: master)
    }

    private static func fill(_ records: SealedRecords, with contents: Backup, from origin: Origin) throws {
        let book = AddressBook(records: records)
        try records.write(try contents.identity.encoded(), at: identityKey)
        for contact in contents.contacts { try book.save(contact) }
        for group in contents.groups { try book.save(group) }
        guard case .backup(let restoration) = origin else { return try records.write(Bytes(), at: firstVaultKey) }
        let record = backupRecord(contents.identity, at: restoration.madeAt, changes: try book.changeCount())
        try records.write(record, at: backupKey)
        for contact in restoration.amended { try book.save(contact) }
    }

    /// Keeps the vault unlocked for other commands.
    @discardableResult
    public func remember(seconds: Int) throws -> KeyCache.Entry { try locked.cache().store(master, seconds: seconds) }

    public func setPassphrase(_ passphrase: Secret?) throws {
        try locked.database.set(
            try PassphraseBox(master, passphrase: passphrase, label: locked.id).bytes, for: LockedVault.Row.master)
    }

    /// The user's own entry in the address book.
    public func ownContact() throws -> Contact {
        guard let contact = try addressBook.contact(fingerprint: identity.fingerprint) else {
            throw Failure.damagedRecord
        }
        return contact
    }

    /// Changes the private keys and the public key together. Open the vault again to use the result.
    public func updateIdentity(_ change: (inout Identity, inout Contact) throws -> Void) throws {
        try records.transaction {
            var (identity, contact) = (try Self.identity(in: records), try ownContact())
            try change(&identity, &contact)
            try records.write(try identity.encoded(), at: Self.identityKey)
            try addressBook.save(contact)
        }
    }

    /// Gives `store` all that the vault holds at one moment, and then notes that this much has a backup.
    public func backUp(store: (Backup) throws -> Void) throws {
        let (contents, changes) = try records.reading {
            let contents = Backup(
                identity: try Self.identity(in: records), contacts: try addressBook.allContacts(),
                groups: try addressBook.allGroups())
            return (contents, try addressBook.changeCount())
        }
        try store(contents)
        try records.write(Self.backupRecord(contents.identity, at: Clock.now, changes: changes), at: Self.backupKey)
    }

    public func backupState() throws -> BackupState {
        let changes = try addressBook.changeCount()
        return try records.read(Self.backupKey) { reader in
            let time = Seconds(clamping: try reader.number(UInt64.self))
            let hasNewestSubkey = try reader.field() == identity.subkeys.first?.publicKey.point ?? []
            // Release 1.0.0 neither writes nor reads the count.
            let savedChanges: UInt64 = reader.isAtEnd ? 0 : try reader.number()
            return hasNewestSubkey && savedChanges == changes ? .current(time) : .stale(time)
        } ?? .none
    }

    /// True if `init` made this vault, and false if a restore may have. Release 1.0.0 leaves no mark, but its restore
    /// always notes a backup.
    public func beganWithTicketState() throws -> Bool {
        try records.contains(Self.firstVaultKey) || !records.contains(Self.backupKey)
    }

    private static func backupRecord(_ identity: Identity, at time: Seconds, changes: UInt64) -> Bytes {
        var record = time.bigEndianBytes
        record.append(field: identity.subkeys.first?.publicKey.point ?? [])
        return record + changes.bigEndianBytes
    }

    private static func identity(in records: SealedRecords) throws -> Identity {
        guard let record = try records.read(identityKey) else { throw Failure.damagedRecord }
        return try Identity(decoding: record)
    }
}

extension Failure {
    public static func vaultExists(_ locations: Locations) -> Failure {
        Failure(
            .badInput, "there is already a vault in \(locations.data); nothing was changed",
            hint: "use --home DIR for a second identity, or 'mayfly wipe' to destroy this one")
    }
}
