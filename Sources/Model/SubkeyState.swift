/// What one of the user's own subkeys is. Scripts rely on these words.
public enum SubkeyState: String, Sendable {
    case current, old, forgotten
    /// The subkey is not revoked, and dated ahead of the clock: contacts will write to it when that day comes.
    case future
}
