/// What becomes of the things that a vault has learned since the backup that replaces it.
public struct RestorePlan: Equatable, Sendable {
    /// What the restore takes back, which the user must hear of.
    public enum Setback: Equatable, Sendable {
        /// The backup lacks this contact, and so any block or revocation of theirs.
        case contactLost(Contact)
        case addressReturns(String, to: Contact)
        /// One of the user's subkeys, revoked since, is in use again.
        case subkeyUnrevoked(fingerprint: String)
    }

    /// Contacts of the backup, with the keys and blocks that are carried over.
    public var amended: [Contact] = []
    public var setbacks: [Setback] = []

    public init() {}
}
