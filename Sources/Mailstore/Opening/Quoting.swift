import Mail
import Model
import Octets
import Policy

extension Quotation {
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
        let ephemeral = encrypted.compactMap(\.letter).filter { $0.terms.lifetime != .lasting }
        letter = (ephemeral.first(where: \.terms.burns) ?? ephemeral.first)?.id
        lifetime = Lifetime(shortestOf: ephemeral.map(\.terms.lifetime))
        isFullyTicketed = ephemeral.contains { $0.terms.burns && $0.terms.isFullyTicketed }
        staysOutOfIndex = encrypted.contains(where: \.usedOwnKeyring)
    }

    /// A kept draft or a sent copy holds what its own original had, and that copy went encrypted itself.
    private static func ofOwn(_ mail: OpenedMail, subject: String, text: String) throws -> Quotation? {
        let kept = try QuotationField.read(from: mail.original.header, subject: subject, text: text)?.quotation
        guard mail.marks.contains(.sentEncrypted) else { return kept }
        var quotation = kept ?? Quotation()
        quotation.text = text
        quotation.subject = subject
        quotation.staysOutOfIndex = mail.marks.contains(.ephemeral)
        return quotation
    }
}

/// What a mail that is being written still holds of a quotation.
public struct HeldQuotation {
    public let quotation: Quotation
    public let held: Disclosure.Held

    public init(quotation: Quotation, held: Disclosure.Held) { (self.quotation, self.held) = (quotation, held) }

    public var lifetime: Lifetime { held.isAnything ? quotation.lifetime : .lasting }
}

extension OpenedMail {
    /// Whether it is a kept draft or a sent copy that holds text of a burn letter.
    public var quotesBurnLetter: Bool {
        let kept = try? QuotationField.read(from: original.header, subject: "", text: "")
        return isArchived && kept?.quotation.lifetime.burns == true && kept?.held.text == true
    }

    /// What an answer calls it.
    public var messageID: String? {
        [header, original.header, outermostHeader].lazy.compactMap { $0.messageIDs("message-id").first }.first
    }

    /// The References of a mail that follows from it.
    public var lineage: String { (ancestors + (messageID.map { [$0] } ?? [])).joined(separator: " ") }
}
