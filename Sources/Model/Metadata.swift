import Octets

/// What a listing knows of a message once it has been opened. Its text is safe to show.
public struct Metadata: Equatable, Sendable {
    public var status: Status
    public var date: Seconds
    public var links: ThreadLinks
    /// The contact who signed it, or else what its From says.
    public var from = ""
    /// `from` without the address, where it has a name.
    public var shortFrom = ""
    /// The recipients in To and Cc, or their start.
    public var to = ""
    public var subject = ""
    public var isSubjectSigned = false
    public var burns = false
    /// The size of the plaintext.
    public var size = 0
    /// The fingerprint of the contact who signed it.
    public var author: String?
    /// The fingerprint of the contact whom a spent or lost letter names. Nothing proves it.
    public var claimedSender: String?
    /// The addresses of From, in lower case. Empty if a contact signed it.
    public var fromAddresses: [String] = []

    /// Whether a contact signed the mail and not its subject.
    public var hasUnsignedSubject: Bool { author != nil && !isSubjectSigned && !subject.isEmpty }
    public var isTextSigned: Bool { hasUnsignedSubject && status == .verified }

    public init(status: Status, date: Seconds, links: ThreadLinks) {
        self.status = status
        self.date = date
        self.links = links
    }
}

/// What metadata depends on besides its file. It counts only while all of this is unchanged.
public struct Dependencies: Equatable, Sendable {
    /// How a signature names its maker.
    public enum Signer: Hashable, Sendable {
        case point(Bytes)
        case keyID(String)
    }

    /// For each, a digest of the contacts who had that key.
    public var signers: [Signer: Bytes] = [:]
    /// The ids of its letters, which are not spent.
    public var letters: [Bytes] = []

    public init() {}

    public var isEmpty: Bool { signers.isEmpty && letters.isEmpty }
}
