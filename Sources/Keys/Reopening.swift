internal import Crypto
import Model

extension Vault {
    /// The vault as it is now, under the master key that this one holds. Nil if another has taken its place.
    public func reopened(from current: LockedVault) throws -> Vault? {
        current.id == locked.id ? try Vault(current, master: master) : nil
    }

    /// Whether the two are one vault, with no subkey made or forgotten in between.
    public func hasSameKeys(as other: Vault) -> Bool {
        locked.id == other.locked.id && identity.subkeys.map(\.publicKey) == other.identity.subkeys.map(\.publicKey)
    }
}

/// Vaults with fewer keys, which show what would still open.
extension Vault {
    public func withKeys(of backup: Backup) throws -> Vault {
        try Vault(locked, master: master, identity: backup.identity)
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
