import Model
import Platform

extension CheckedKey.Obstacle: CustomStringConvertible {
    /// Follows "the key".
    public var description: String {
        switch self {
        case .revoked: "is revoked"
        case .expired(let time): "expired on \(Clock.day(time))"
        case .datedInFuture: "is dated in the future; check the clock"
        case .noSubkey: "cannot encrypt: it has no encryption subkey"
        case .subkeyRevoked: "cannot encrypt: its encryption subkey is revoked"
        case .subkeyExpired(let time): "cannot encrypt: its encryption subkey expired on \(Clock.day(time))"
        }
    }
}
