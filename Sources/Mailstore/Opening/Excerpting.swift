import Mail
import Model
import Octets
import Policy

extension Excerpt {
    /// What a new mail takes from these sections. Nil if none of that came encrypted.
    public init?(of mail: OpenedMail, sections: [Section], text: String) throws {
        let subject = mail.header.shown("subject") ?? ""
        let encrypted = sections.filter { $0.content != nil && $0.provenance.isEncrypted }
        guard let first = encrypted.first else {
            guard let own = try Self.ofOwn(mail, subject: subject, text: text) else { return nil }
            self = own
            return
        }
        self.init()
        self.text = text
        self.subject = mail.tracedHeader.provenance(of: "subject").isEncrypted ? subject : ""
        signer = first.provenance.signer
        let fleeting = encrypted.compactMap(\.letter).filter { $0.terms.lifetime != .lasting }
        letter = (fleeting.first(where: \.terms.burns) ?? fleeting.first)?.id
        lifetime = Lifetime(shortestOf: fleeting.map(\.terms.lifetime))
        isFullyTicketed = fleeting.contains { $0.terms.burns && $0.terms.isFullyTicketed }
        staysOutOfIndex = encrypted.contains(where: \.usedOwnKeyring)
    }

    /// A kept draft or a sent copy holds what its own original had, and that copy went encrypted itself.
    private static func ofOwn(_ mail: OpenedMail, subject: String, text: String) throws -> Excerpt? {
        let kept = try ExcerptField.read(from: mail.original.header, subject: subject, text: text)?.excerpt
        guard mail.marks.contains(.sentEncrypted) else { return kept }
        var excerpt = kept ?? Excerpt()
        excerpt.text = text
        excerpt.subject = subject
        excerpt.staysOutOfIndex = mail.marks.contains(.fleeting)
        return excerpt
    }
}

/// What a mail that is being written still holds of an excerpt.
public struct Quoted {
    public let excerpt: Excerpt
    public let held: Disclosure.Held

    public init(excerpt: Excerpt, held: Disclosure.Held) { (self.excerpt, self.held) = (excerpt, held) }

    public var lifetime: Lifetime { held.isAnything ? excerpt.lifetime : .lasting }
}

extension OpenedMail {
    /// Whether it is a kept draft or a sent copy that holds text of a burn letter.
    public var quotesBurnLetter: Bool {
        let kept = try? ExcerptField.read(from: original.header, subject: "", text: "")
        return isArchived && kept?.excerpt.lifetime.burns == true && kept?.held.text == true
    }

    /// What an answer calls it.
    public var messageID: String? {
        [header, original.header, outermostHeader].lazy.compactMap { $0.messageIDs("message-id").first }.first
    }

    /// The References of a mail that follows from it.
    public var lineage: String { (ancestors + (messageID.map { [$0] } ?? [])).joined(separator: " ") }
}
