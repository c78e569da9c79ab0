internal import Crypto
internal import Envelope
import Model
import Octets
import Platform
internal import Store
import View

extension Vault {
    /// Where a vault's contents come from.
    enum Origin {
        case newIdentity
        /// Takes the place of any vault that is there. Its ticket state counts as lost.
        case backup(Restoration)
    }

    public struct Restoration {
        let madeAt: Seconds
        /// Contacts to store in place of the backup's.
        public var amended: [Contact] = []
        /// The vault that is there, if it opens. Mail that came since the backup may need its archive keys.
        public var replaced: Vault?
        /// Whether the old files are damaged, and so are kept beside the new vault and not overwritten.
        public var setsAside = false

        public init(madeAt: Seconds) { self.madeAt = madeAt }
    }

    /// Takes the place of any vault that is there.
    public static func restore(
        _ backup: Backup, _ restoration: Restoration, passphrase: Secret?, at locations: Locations
    ) throws -> Vault {
        try create(backup, from: .backup(restoration), passphrase: passphrase, at: locations)
    }

    /// Writes a whole vault in one transaction.
    static func create(_ contents: Backup, from origin: Origin, passphrase: Secret?, at locations: Locations)
        throws -> Vault
    {
        let (id, master) = (try Bytes.random(LockedVault.idSize), try Secret.random())
        let box = try PassphraseBox(master, passphrase: passphrase, label: id)
        var identity = contents.identity
        var laterTags = Tags()
        if case .backup(let restoration) = origin {
            identity = restoration.replaced?.identity(restoring: contents) ?? identity
            laterTags = (try? restoration.replaced?.tags.all()) ?? laterTags
        }
        try Files.makeFolder(locations.data)
        try locations.makeStateFolder()

        /// Returns the header of the vault that was there.
        func write(to path: String) throws -> Bytes? {
            let database = Database(vaultPath: path)
            return try database.transaction {
                let old = try database.value(for: LockedVault.Row.header)
                if case .newIdentity = origin, old != nil { throw Failure.vaultExists(locations) }
                try database.remove(from: [], through: Bytes(repeating: 0xFF, count: 64))
                guard let keys = try RecordKeys(master: master, in: database) else { throw Failure.damagedRecord }
                if case .newIdentity = origin {
                    // The ticket state is made before the vault exists, so that no vault is ever without it.
                    let file = Database(statePath: locations.stateFile(vault: id))
                    let state = SealedRecords(state: file, of: database, keys: keys, at: locations)
                    try Tickets(store: state, ownID: identity.id).begin()
                }
                try database.set(id + identity.archiveKey.publicKey.point, for: LockedVault.Row.header)
                try database.set(box.bytes, for: LockedVault.Row.master)
                let records = SealedRecords(vault: database, keys: keys)
                try save(identity, in: records)
                try fill(records, with: contents, from: origin)
                for tags in [contents.tags, laterTags] { try TagStore(records: records).change(adding: tags) }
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
        try locations.claimState()
        guard let locked = try LockedVault(at: locations) else { throw Failure.damagedRecord }
        return try Vault(locked, master: master)
    }

    private static func fill(_ records: SealedRecords, with contents: Backup, from origin: Origin) throws {
        let book = AddressBook(records: records, ownFingerprint: contents.fingerprint)
        for contact in contents.contacts { try book.save(contact) }
        for group in contents.groups { try book.save(group) }
        guard case .backup(let restoration) = origin else { return try records.write(Bytes(), at: firstVaultKey) }
        let record = backupRecord(contents.identity, at: restoration.madeAt, changes: try book.changeCount())
        try records.write(record, at: backupKey)
        for contact in restoration.amended { try book.save(contact) }
    }
}

extension Failure {
    public static func vaultExists(_ locations: Locations) -> Failure {
        Failure(
            .badInput, "there is already a vault in \(locations.data); nothing was changed",
            hint: "use --home DIR for a second identity, or 'mayfly wipe' to destroy this one")
    }
}
