/// What mayfly makes of a message. Scripts rely on these words.
public enum Status: String, CaseIterable, Sendable {
    case verified, partial, mismatch, unsigned, stranger, blocked, revoked, archived, plain, locked
    case spent, expired, damaged, unsupported
    case noKey = "no-key"
}

extension Status {
    /// What a row says in place of "verified" if the subject is not signed.
    public static let textSigned: String = "text-signed"

    /// The word for a row of a listing, where "archived" would read as filed away.
    public var listed: String { self == .archived ? "ordinary" : rawValue }
}
