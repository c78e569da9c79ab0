import Crypto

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
