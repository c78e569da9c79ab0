import Envelope
import Mail
import Model
import Platform
import Vault

/// A letter or an OpenPGP message inside a mail.
public struct Section {
    public internal(set) var status: Status
    /// The contact whose signature checked out.
    public internal(set) var author: Contact?
    /// Set whenever a letter verified, even if it may not be shown.
    public internal(set) var letter: Letter?
    /// Nil if it cannot be shown; `problem` then says why.
    var content: Message?
    var problem: Failure?
    /// False for OpenPGP mail that is only signed, whose exact bytes are the mail's own.
    var isEncrypted = true
    /// Whether the content is any bytes, and not a mail.
    var isRaw = false
    /// Whether a shown header field comes from outside the signature.
    public internal(set) var hasUnsignedHeader = false
    /// Who a spent or lost letter says it is from. Nothing proves it.
    var claimedSender: Contact?

    init(_ status: Status) { self.status = status }

    init(_ status: Status, _ what: String, hint: String) {
        self.status = status
        problem = Failure(.badInput, "\(status.rawValue): \(what)", hint: hint)
    }

    func structure() throws -> Part? { try structureAndLimit()?.root }

    func structureAndLimit() throws -> (root: Part, limit: Failure?)? {
        guard let content else { return nil }
        return try isRaw ? (Part(unlabelled: content.bytes), nil) : content.structureOrBytes()
    }
}

/// A mail, taken out of its archive envelope if it had one, with all that is sealed or signed in it checked.
public struct OpenedMail {
    /// The mail as it arrived.
    let original: Message
    let isArchived: Bool
    let sections: [Section]
    /// Whatever is outside the sections.
    let rest: Part?
    /// Things that the reader should know, such as a signature that could not be checked.
    let notices: [String]
    /// Whether the original is one envelope and nothing else.
    let isIntact: () throws -> Bool

    var readable: [Section] { sections.filter { $0.content != nil } }

    /// The section that stands for the mail.
    public var primary: Section? {
        sections.first { $0.status == .verified } ?? sections.first { $0.content != nil } ?? sections.first
    }

    public var status: Status {
        guard let primary else { return isArchived ? .archived : .plain }
        guard primary.status == .verified else { return primary.status }
        let isWhole = rest == nil && sections.allSatisfy { $0.status == .verified && $0.author == primary.author }
        return isWhole ? .verified : .partial
    }

    public var author: Contact? { primary?.author }

    /// Every letter in it that verified.
    var letters: [Letter] { sections.compactMap(\.letter) }
    /// The letters that are shown and ask to be burned.
    var burnLetters: [Letter] { readable.compactMap(\.letter).filter(\.terms.burns) }
    public var burns: Bool { !burnLetters.isEmpty }

    /// Whether the file may go once its burn letters are read: all else in it must be text that a reader shows, and
    /// none of that may be another sealed message.
    func holdsOnlyBurnLetters() throws -> Bool {
        guard burnLetters.count == sections.count else { return false }
        guard let layout = try rest.map({ try Layout($0) }) else { return true }
        let marks = ["-----BEGIN".bytes, EnvelopeSearch.base64Start]
        return layout.isAllText && !layout.texts.contains { text in marks.contains { text.chunk.find($0) != nil } }
    }

    /// The header to show: the primary section's, if it has one.
    var header: HeaderBlock {
        guard let primary, let content = primary.content, !primary.isRaw else { return original.header }
        return content.header
    }

    /// Why nothing of what is sealed in it can be shown.
    public var problem: Failure? { readable.isEmpty ? primary?.problem : nil }

    /// The exact bytes of what was sealed: each opened section, or else the mail itself.
    var exactBytes: [Blob] {
        let decrypted = readable.filter(\.isEncrypted).compactMap(\.content?.bytes)
        return decrypted.isEmpty ? [original.bytes] : decrypted
    }
}
