internal import Crypto
import Model

extension Vault {
    /// The vault as it is now, under the master key that this one holds. Nil if another vault or key has taken its
    /// place.
    public func reopened(from current: LockedVault) throws -> Vault? {
        try current.id == locked.id && current.isCurrent(master) ? Vault(current, master: master) : nil
    }

    /// Whether the two are one vault, with no key made or forgotten in between.
    public func hasSameKeys(as other: Vault) -> Bool {
        master.matches(other.master) && identity.subkeys.map(\.publicKey) == other.identity.subkeys.map(\.publicKey)
    }
}

/// Vaults with fewer keys, which show what would still open.
extension Vault {
    public func withKeys(of backup: Backup) throws -> Vault {
        try Vault(locked, master: master, identity: identity(restoring: backup))
    }

    /// The keys that a restore over this vault leaves: the backup's, and the archive keys made since.
    func identity(restoring backup: Backup) -> Identity {
        var restored = backup.identity
        if restored.fingerprint == identity.fingerprint { restored.takeArchiveKeys(of: identity) }
        return restored
    }

    public func without(_ subkey: CheckedKey.Part) throws -> Vault {
        var reduced = identity
        reduced.subkeys.removeAll { $0.publicKey.point == subkey.point }
        return try Vault(locked, master: master, identity: reduced)
    }

    public func subkeyCount(missingFrom backup: Backup) -> Int {
        let saved = Set(backup.identity.subkeys.map(\.publicKey))
        return identity.subkeys.count { !saved.contains($0.publicKey) }
    }
}
