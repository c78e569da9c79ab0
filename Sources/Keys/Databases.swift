internal import Envelope
import Octets
internal import Store

extension Database {
    convenience init(vaultPath path: String) { self.init(path: path, remedy: Failure.damagedRecord.hint) }

    /// Ticket state can be done without, whereas a restore would also take back the vault's newer keys.
    convenience init(statePath path: String) {
        let loss = "which loses only unread letters that use a ticket, and text pairings"
        self.init(path: path, remedy: "remove \(path), \(loss); then run 'mayfly contact sync --all'")
    }
}

extension FormatVersion {
    /// The format version of the vault and of the ticket state.
    public static let database: Int = Database.formatVersion
}
