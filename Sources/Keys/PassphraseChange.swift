internal import Envelope
import Platform
internal import Store

/// A new passphrase comes with a new master key, so that an old copy of the vault opens no later record.
///
/// The vault and the ticket state cannot commit together. So the vault goes first, and holds the last sealing key until
/// the ticket state has followed. Whoever opens the vault next finishes a change that was interrupted.
extension Vault {
    /// This object is of no use afterwards.
    public func setPassphrase(_ passphrase: Secret?) throws {
        try finishPassphraseChange()
        let (master, unlocking) = (try Secret.random(), try locked.cache().load())
        let box = try PassphraseBox(master, passphrase: passphrase, label: locked.id)
        let next = try recordKeys.succeeded(by: master)
        try records.transaction {
            try SealedRecords(vault: locked.database, keys: next).sealAnew()
            try next.store(in: locked.database)
            try locked.database.set(box.bytes, for: LockedVault.Row.master)
        }
        try locked.cache().clear()
        let renewed = try Vault(locked, master: master)
        if passphrase != nil, let unlocking, unlocking.expires > Clock.now {
            try renewed.remember(seconds: unlocking.expires - Clock.now)
        }
        try renewed.finishPassphraseChange()
    }

    func finishPassphraseChange() throws {
        guard try RecordKeys(master: master, in: locked.database)?.previous != nil else { return }
        if try Files.isPresent(locked.stateDatabase.path) {
            try state.sealAnew()
            // Whoever had the old vault may have this key too, and it would open what the index learns from now on.
            try IndexKey(self).destroy()
        }
        try records.transaction { try recordKeys.withoutPrevious.store(in: locked.database) }
    }
}
