import Octets

/// Which messages are wanted.
public indirect enum Query: Equatable, Sendable {
    case term(Term)
    /// All of none is everything.
    case all([Query])
    case any([Query])
    case not(Query)

    public static let everything: Query = .all([])

    public enum Term: Hashable, Sendable {
        case words(Words)
        case date(Range<Seconds>)
        case folder(FolderName)
        case account(String)
        case tag(String)
        /// The name of a saved search, until `Query.resolved` puts its query there.
        case saved(String)
        case thread(ThreadID)
        /// A maildir flag, by its letter.
        case flag(Character)
        case status(Status)
        /// Mail that a listing calls text-signed.
        case textSigned
        case sender(Sender)
    }

    /// Text that must stand in a message, in any letter case.
    public struct Words: Hashable, Sendable {
        public let text: String
        /// `field` is nil for anywhere.
        public let field: Field?

        /// Whether no letter or digit may stand right before or after it.
        public let isWhole: Bool

        public init(_ text: String, in field: Field? = nil, isWhole: Bool = false) {
            self.text = text
            self.field = field
            self.isWhole = isWhole
        }
    }

    /// In the order in which a message's searchable text has them, a line each. The body is all further lines.
    public enum Field: Int, Sendable { case from, to, subject, attachment, messageID, otherHeader, body }

    /// A contact, or an address that is no contact's.
    public struct Sender: Hashable, Sendable {
        public let fingerprint: String?
        /// The label is as a listing shows the contact.
        public let label: String?
        public let addresses: [String]

        public init(_ contact: Contact) {
            fingerprint = contact.fingerprint
            label = contact.label
            addresses = contact.addresses
        }

        public init(address: String) {
            fingerprint = nil
            label = nil
            addresses = [address]
        }
    }

    public var terms: [Term] {
        switch self {
        case .term(let term): [term]
        case .all(let queries), .any(let queries): queries.flatMap(\.terms)
        case .not(let query): query.terms
        }
    }

    public func replacingTerms(by replacement: (Term) throws -> Query) rethrows -> Query {
        switch self {
        case .term(let term): try replacement(term)
        case .all(let queries): .all(try queries.map { try $0.replacingTerms(by: replacement) })
        case .any(let queries): .any(try queries.map { try $0.replacingTerms(by: replacement) })
        case .not(let query): .not(try query.replacingTerms(by: replacement))
        }
    }

    /// Returns nil if that depends on a term for which `test` gives nil.
    public func holds(_ test: (Term) -> Bool?) -> Bool? {
        switch self {
        case .term(let term): test(term)
        case .all(let queries): Self.first(false, among: queries, test)
        case .any(let queries): Self.first(true, among: queries, test)
        case .not(let query): query.holds(test).map(!)
        }
    }

    /// - Parameter decisive: the answer which, from any one of them, is that of all.
    private static func first(_ decisive: Bool, among queries: [Query], _ test: (Term) -> Bool?) -> Bool? {
        var isOpen = false
        for query in queries {
            let answer = query.holds(test)
            if answer == decisive { return decisive }
            isOpen = isOpen || answer == nil
        }
        return isOpen ? nil : !decisive
    }
}

/// What a listing is sorted by, newest first. Scripts rely on these words.
public enum Order: String, Sendable { case arrival, date }

/// A query that the settings give a name.
public struct SavedSearch: Equatable, Sendable {
    public let name: String
    public let query: String

    public init(name: String, query: String) { (self.name, self.query) = (name, query) }
}
