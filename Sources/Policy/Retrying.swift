/// How long a command that watches waits before it tries again, if nothing changes meanwhile.
public enum Retrying {
    public enum Trouble: Sendable {
        case none
        /// Looking again costs next to nothing, and the user expects `unlock` to act at once.
        case locked
        /// No message could be tried, as when the vault or the maildir is away.
        case everything
        /// Some messages failed, and may do so for good.
        case someMessages
    }

    /// - Parameter repeats: how many times in a row it has been tried again already.
    public static func seconds(after trouble: Trouble, repeats: Int) -> Int {
        let doubling = 1 << min(max(repeats, 0), 10)
        switch trouble {
        case .none: return 300
        case .locked: return 1
        case .everything: return min(doubling, 8)
        case .someMessages: return min(doubling, 60)
        }
    }
}
