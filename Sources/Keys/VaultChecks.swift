internal import Crypto
internal import Envelope
import Model
import Octets
import Platform
internal import Store

/// Looking for damage. Each check throws what it finds first, and changes nothing.
extension LockedVault {
    /// All that can be checked without the passphrase.
    public func checkFiles() throws {
        try database.check()
        try checkOpenRows()
        try stateDatabase.check()
    }

    var stateDatabase: Database { Database(statePath: locations.stateFile(vault: id)) }
}

extension Vault {
    /// Opens every record of the vault and of the ticket state.
    public func checkRecords() throws {
        try records.checkAll()
        try state.checkAll()
        try addressBook.checkIndex()
        _ = try backupState()
        guard try addressBook.ownContact().id == identity.id else { throw Failure.damagedRecord }
        guard try locked.archiveKey().current() == identity.archiveKey.publicKey else {
            throw Failure(
                .badInput, "arriving mail is sealed to a key that is not yours",
                hint: "stop fetching mail, and run 'mayfly restore FILE'")
        }
    }

    /// Returns false after a restore, and when the file is lost.
    public func hasTicketState() throws -> Bool {
        try !state.isEmpty(apartFrom: IndexKey.record)
    }
}
extension Failure {
    /// This is the failure for a file that is there and holds no vault.
    public static let damagedVault: Failure = .damagedRecord
}

extension Locations {
    /// Whether there is a vault file with something in it, be that a vault or not.
    public var hasVaultFile: Bool { (FileInfo(vaultFile, followingLinks: false)?.size ?? 0) > 0 }
}
