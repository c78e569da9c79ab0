import Model
import Octets

/// The life of the user's own subkeys. Which one is current depends on the clock, and clocks go wrong; a revocation
/// does not. So no secret is destroyed until its subkey is revoked.
public enum Subkeys {
    public enum Forgetting: Equatable, Sendable {
        case allowed
        case onceRevoked
        case inUse
        case datedInFuture
    }

    public static func state(of subkey: CheckedKey.Part, in key: CheckedKey, isHeld: Bool, now: Seconds) -> SubkeyState
    {
        if !isHeld { return .forgotten }
        if subkey == key.envelopeSubkey(at: now) { return .current }
        return !subkey.isRevoked && subkey.created > now ? .future : .old
    }

    /// The subkeys that are current by some clock. A rotation revokes them all.
    public static func live(in key: CheckedKey) -> [CheckedKey.Part] {
        key.primary.isRevoked ? [] : key.subkeys.filter { $0.readsEnvelopes && !$0.isRevoked }
    }

    public static func forgetting(_ subkey: CheckedKey.Part, in key: CheckedKey, now: Seconds) -> Forgetting {
        if subkey.isRevoked || key.primary.isRevoked { return .allowed }
        if subkey.created > now { return .datedInFuture }
        if subkey == key.envelopeSubkey(at: now) || live(in: key) == [subkey] { return .inUse }
        return .onceRevoked
    }

    /// The parts of anyone's key that are not revoked, and that were made later than it is now.
    public static func datedInFuture(in key: CheckedKey, now: Seconds) -> [CheckedKey.Part] {
        key.parts.filter { !$0.isRevoked && $0.created > now }
    }
}
