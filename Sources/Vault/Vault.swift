import Crypto
import Envelope
import Model
import Platform
import View

/// The unlocked vault: the user's keys, their contacts, and the way to their ticket state.
public final class Vault {
    public enum BackupState: Equatable {
        case none
        case current(Seconds)
        /// It lacks a subkey made since.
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

    init(_ locked: LockedVault, master: Secret) throws {
        self.locked = locked
        self.master = master
        records = try SealedRecords(locked.database, master: master)
        addressBook = AddressBook(records: records)
        identity = try Self.identity(in: records)
        let stateFile = Database(path: locked.locations.stateFile(vault: locked.id))
        state = try SealedRecords(stateFile, master: master, beforeWriting: locked.locations.makeStateFolder)
    }

    /// Where a vault's contents come from.
    public enum Origin {
        case newIdentity
        /// Takes the place of any vault that is there. Its ticket state counts as lost.
        case backup(madeAt: Seconds)
    }

    /// Writes a whole vault in one transaction.
    public static func create(_ contents: Backup, from origin: Origin, passphrase: Secret?, at locations: Locations)
        throws -> Vault
    {
        let (id, master) = (try Bytes.random(LockedVault.idSize), try Secret.random())
        let box = try PassphraseBox(master, passphrase: passphrase, label: id)
        try Files.makeFolder(locations.data)
        try locations.makeStateFolder()
        let database = Database(path: locations.vaultFile)
        let records = try SealedRecords(database, master: master)
        let replaced = try database.transaction {
            let old = try database.value(for: LockedVault.Row.header)
            switch origin {
            case .newIdentity:
                guard old == nil else {
                    throw Failure.vaultExists(locations)
                }
                // Before the vault exists, so that no vault is ever without it.
                let state = try SealedRecords(Database(path: locations.stateFile(vault: id)), master: master)
                try Tickets(store: state, ownID: contents.identity.id).begin()
            case .backup(let time):
                try database.remove(from: [], through: Bytes(repeating: 0xFF, count: 64))
                try records.write(backupRecord(contents.identity, at: time), at: backupKey)
            }
            try database.set(id + contents.identity.archiveKey.publicKey.point, for: LockedVault.Row.header)
            try database.set(box.bytes, for: LockedVault.Row.master)
            try records.write(try contents.identity.encoded(), at: identityKey)
            for contact in contents.contacts { try AddressBook(records: records).save(contact) }
            for group in contents.groups { try AddressBook(records: records).save(group) }
            return old.map { locations.stateFile(vault: Bytes($0.prefix(LockedVault.idSize))) }
        }
        // Any other state belongs to a vault that was moved away, and may come back.
        if let replaced { for path in [replaced, replaced + "-journal"] { try Shredder.shred(path) } }
        guard let locked = try LockedVault(at: locations) else { throw Failure.damagedRecord }
        return try Vault(locked, master: master)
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

    public func contents() throws -> Backup {
        Backup(identity: identity, contacts: try addressBook.allContacts(), groups: try addressBook.allGroups())
    }

    public func noteBackup() throws {
        try records.write(Self.backupRecord(identity, at: Clock.now), at: Self.backupKey)
    }

    public func backupState() throws -> BackupState {
        try records.read(Self.backupKey) { reader in
            let time = Seconds(clamping: try reader.number(UInt64.self))
            return try reader.field() == identity.subkeys.first?.publicKey.point ?? [] ? .current(time) : .stale(time)
        } ?? .none
    }

    private static func backupRecord(_ identity: Identity, at time: Seconds) -> Bytes {
        var record = time.bigEndianBytes
        record.append(field: identity.subkeys.first?.publicKey.point ?? [])
        return record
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
