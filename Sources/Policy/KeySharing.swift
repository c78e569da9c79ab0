import Model
import Octets

/// Anyone can bind another's public key to their own as a subkey. GnuPG may then take the one key for the other.
public enum KeySharing {
    /// The other contacts who have a primary key or a subkey in common with `key`.
    /// - Parameter known: the stored copy of the same key. What it holds already is passed over.
    public static func holders(of key: CheckedKey, beyond known: CheckedKey? = nil, among contacts: [Contact])
        -> [Contact]
    {
        let fresh = marks(of: key).subtracting(known.map(marks) ?? [])
        return contacts.filter { $0.fingerprint != key.fingerprint && !fresh.isDisjoint(with: marks(of: $0.key)) }
    }

    /// The points count too: the same one under another date has another fingerprint.
    static func marks(of key: CheckedKey) -> Set<Bytes> {
        Set(key.parts.map(\.fingerprint.bytes) + key.parts.compactMap(\.point))
    }
}
