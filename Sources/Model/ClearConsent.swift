/// Who may get one mail in plaintext, because the user has said so.
public struct ClearConsent: Equatable, Sendable {
    /// Contacts too.
    public var isForAll: Bool
    /// In lower case, of people who have no key.
    public var addresses: Set<String> = []
    /// The fingerprints of contacts whose keys cannot be used.
    public var fingerprints: Set<String> = []

    public init(isForAll: Bool = false) { self.isForAll = isForAll }
}
