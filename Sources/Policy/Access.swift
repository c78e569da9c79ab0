/// Whether a command that is still running may go on using the vault.
public enum Access: Equatable, Sendable {
    /// The command may open the vault, as any new command could.
    case open
    /// The command goes on by the passphrase that this command was given, which lasts until `lock`.
    case ownPassphrase
    case locked

    /// - Parameters:
    ///   - isUnlocked: whether the vault opens without a passphrase now.
    ///   - hasSeenLock: whether `lock` has run since the command started.
    public init(isUnlocked: Bool, wasGivenPassphrase: Bool, hasSeenLock: Bool) {
        if isUnlocked {
            self = .open
        } else {
            self = wasGivenPassphrase && !hasSeenLock ? .ownPassphrase : .locked
        }
    }
}
