/// What deleting a message does to the letters in it. `shred` and the inbox ask here.
public enum Shredding {
    public enum Decision<Letter: Hashable & Sendable>: Equatable, Sendable {
        /// Burn these letters, and remove the file.
        case remove(burning: Set<Letter>)
        /// Change nothing: burning might destroy unread mail, and removing alone would leave a key that nothing can
        /// burn.
        case keep
    }

    /// - Parameters:
    ///   - elsewhere: the letters that were found in files which stay.
    ///   - isCertain: whether every other file was looked into.
    public static func decide<Letter>(letters: Set<Letter>, elsewhere: Set<Letter>, isCertain: Bool) -> Decision<Letter>
    {
        let last = letters.filter { !elsewhere.contains($0) }
        return last.isEmpty || isCertain ? .remove(burning: last) : .keep
    }
}
