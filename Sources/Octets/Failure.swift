/// What went wrong and what to do about it. Programs go by `kind`; the two texts are for people, and neither may quote
/// a secret or a mail body.
public struct Failure: Error, Sendable {
    public enum Kind: Equatable, Sendable {
        case usage
        case badInput
        /// The input may be sound, but would cost too much to look into.
        case pastLimit
        case noSuchFile
        case noRecipientKey
        case programMissing
        case plaintextOnDisk
        case tryAgain
        /// A server cannot be reached, or has stopped answering.
        case offline
        /// Another process holds the file, which says nothing of what is in it.
        case busy
        case locked
        case notSetUp
        /// A system call failed with this `errno`.
        case system(Int32)
        /// The transport ended with this status of its own.
        case transport(status: Int32)
    }

    public let kind: Kind
    public let what: String
    public let hint: String

    public init(_ kind: Kind, _ what: String, hint: String) {
        self.kind = kind
        self.what = what
        self.hint = hint
    }

    public init(_ error: any Error) {
        self = error as? Failure ?? Failure(.tryAgain, "\(error)", hint: "try again, and report it if it persists")
    }

    /// Whether the same input would fail again, however well the machine works.
    public var liesInInput: Bool { kind == .badInput || kind == .pastLimit }

    /// The same failure in other words.
    public func saying(_ what: String) -> Failure { Failure(kind, what, hint: hint) }
}

extension Result {
    public var failure: Octets.Failure? {
        if case .failure(let error) = self { Octets.Failure(error) } else { nil }
    }
}
