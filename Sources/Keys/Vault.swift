internal import Crypto
internal import Envelope
import Model
import Octets
import Platform
internal import Store

/// The unlocked vault, with the keys as they were when it was opened. No private key leaves this module: each part
/// below does one kind of work with them. Threads may share it.
public final class Vault: Sendable {
    public enum BackupState: Equatable {
        case none
        case current(Seconds)
        /// It lacks a key, or a change to the contacts or groups, made since.
        case stale(Seconds)
    }

    public let locked: LockedVault
    public let addressBook: AddressBook
    public let envelopes: Envelopes
    public let pgp: PGPKeys
    public let merger: KeyMerger = KeyMerger()
    /// Whether it was opened for this command alone.
    public let wasGivenPassphrase: Bool

    let identity: Identity
    /// Tickets and text keys, which no backup holds.
    let state: SealedRecords
    let master: Secret
    let records: SealedRecords
    let recordKeys: RecordKeys

    static let identityKey = RecordKey(group: "self", name: "identity")
    static let backupKey = RecordKey(group: "self", name: "backup")
    static let firstVaultKey = RecordKey(group: "self", name: "first")

    /// - Parameter identity: in place of the stored keys.
    init(_ locked: LockedVault, master: Secret, identity: Identity? = nil, wasGivenPassphrase: Bool = false) throws {
        self.locked = locked
        self.master = master
        self.wasGivenPassphrase = wasGivenPassphrase
        guard let recordKeys = try RecordKeys(master: master, in: locked.database) else { throw Failure.damagedRecord }
        self.recordKeys = recordKeys
        records = SealedRecords(vault: locked.database, keys: recordKeys)
        let keys = try identity ?? Self.identity(in: records)
        self.identity = keys
        addressBook = AddressBook(records: records, ownFingerprint: keys.fingerprint)
        state = SealedRecords(state: locked.stateDatabase, of: locked.database, keys: recordKeys, at: locked.locations)
        envelopes = try Envelopes(keys, state: state)
        pgp = PGPKeys(keys, addressBook)
        // Every record opens meanwhile, so a full disk need not keep the owner out.
        if recordKeys.previous != nil { try? finishPassphraseChange() }
    }

    public var tags: TagStore { TagStore(records: records) }
    public var tickets: TicketState { TicketState(state: state, cards: cards) }

    /// Keeps the vault unlocked for other commands.
    @discardableResult
    public func remember(seconds: Int) throws -> KeyCache.Unlocking {
        try locked.cache().store(master, seconds: seconds)
    }

    /// Changes the private keys and the public key together. Open the vault again to use the result.
    func updateIdentity(_ change: (inout Identity, inout Contact) throws -> Void) throws {
        try records.transaction {
            var (identity, contact) = (try Self.identity(in: records), try addressBook.ownContact())
            try change(&identity, &contact)
            try Self.save(identity, in: records)
            try locked.database.set(locked.id + identity.archiveKey.publicKey.point, for: LockedVault.Row.header)
            try addressBook.save(contact)
        }
    }

    /// Gives `store` a backup file of all that the vault holds at one moment, and then notes that this much has a
    /// backup.
    public func backUp(passphrase: () throws -> Secret, store: (Bytes) throws -> Void) throws {
        let (contents, changes) = try records.reading {
            let contents = Backup(
                identity: try Self.identity(in: records), contacts: try addressBook.allContacts(),
                groups: try addressBook.allGroups(), tags: try tags.all())
            return (contents, try addressBook.changeCount())
        }
        try store(try contents.sealed(passphrase: try passphrase()))
        try records.write(Self.backupRecord(contents.identity, at: Clock.now, changes: changes), at: Self.backupKey)
    }

    public func backupState() throws -> BackupState {
        let changes = try addressBook.changeCount()
        return try records.read(Self.backupKey) { reader in
            let time = Seconds(clamping: try reader.number(UInt64.self))
            let hasNewestSubkey = try reader.field() == identity.subkeys.first?.publicKey.point ?? []
            // A record of release 1.0.0 has no count.
            let savedChanges: UInt64 = reader.isAtEnd ? 0 : try reader.number()
            // No release before the archive key could be replaced writes it.
            let hasArchiveKey = try reader.isAtEnd || reader.field() == identity.archiveKey.publicKey.point
            return hasNewestSubkey && hasArchiveKey && savedChanges == changes ? .current(time) : .stale(time)
        } ?? .none
    }

    /// Returns true if `init` made this vault, and false if a restore may have. Release 1.0.0 leaves no mark, but its
    /// restore always notes a backup.
    public func beganWithTicketState() throws -> Bool {
        try records.contains(Self.firstVaultKey) || !records.contains(Self.backupKey)
    }

    static func backupRecord(_ identity: Identity, at time: Seconds, changes: UInt64) -> Bytes {
        var record = time.bigEndianBytes
        record.append(field: identity.subkeys.first?.publicKey.point ?? [])
        record += changes.bigEndianBytes
        record.append(field: identity.archiveKey.publicKey.point)
        return record
    }

    static func save(_ identity: Identity, in records: SealedRecords) throws {
        try records.raiseVersion(to: identity.version)
        try records.write(try identity.encoded(), at: identityKey)
    }

    private static func identity(in records: SealedRecords) throws -> Identity {
        guard let record = try records.read(identityKey) else { throw Failure.damagedRecord }
        return try Identity(decoding: record)
    }
}
