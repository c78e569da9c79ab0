/// What mayfly makes of a message. Scripts rely on these words.
public enum Status: String, CaseIterable, Sendable {
    case verified, partial, mismatch, unsigned, stranger, blocked, revoked, archived, plain, locked
    case spent, expired, damaged, unsupported
    case noKey = "no-key"
}

extension Status {
    /// The word for a row of a listing, where "archived" would read as filed away.
    public var listed: String { self == .archived ? "ordinary" : rawValue }
}
