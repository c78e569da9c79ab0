import Octets

/// What a reply or a forward has taken from mail that came encrypted, and what follows from that for as long as it
/// holds it.
public struct Quotation: Equatable, Sendable {
    /// `text` is empty if the text was not quoted, or came in the clear.
    public var text = ""
    /// `subject` is empty if it came in the clear.
    public var subject = ""
    /// The fingerprint of the contact who signed it.
    public var signer: String?
    /// The addresses, in lower case, that only fields which nobody signed have named.
    public var unvouched: [String] = []
    /// The id of the letter, if it burns or expires.
    public var letter: Bytes?
    public var lifetime: Lifetime = .lasting
    /// Whether that letter had a ticket for every recipient.
    public var isFullyTicketed = false
    /// Whether the index must not hold it, as it holds nothing that the user's own GnuPG has opened.
    public var staysOutOfIndex = false
    /// A forward takes the attachments too, and its text is not marked as a quotation.
    public var isForward = false

    public init() {}
}
