import Mail
import Model
import Octets
import Policy

/// A letter or an OpenPGP message inside a mail.
public struct Section {
    public internal(set) var status: Status
    /// The contact whose signature checked out.
    public internal(set) var author: Contact?
    /// `letter` is set whenever a letter verified, even if it may not be shown.
    public internal(set) var letter: Letter?
    /// `content` is nil if it cannot be shown; `problem` then says why.
    public var content: Message?
    /// The provenance of every part of `content`.
    public var provenance = Provenance.open
    /// The header to go by. For content that is no mail, it is that of the mail around it.
    public var header = TracedHeader(HeaderBlock([]), .open)
    public var problem: Failure?
    /// `isSealed` is false for OpenPGP mail that is only signed, whose exact bytes are the mail's own.
    public var isSealed = true
    /// Whether the content is any bytes, and not a mail.
    public var isRaw = false
    /// `file` is set if the content is one attachment of the mail, under a name that nobody signed.
    public var file: Blob?
    /// What is left of the content, if other sections have come out of it.
    public var remainder: Part?
    var frame: SignedFrame?
    /// The section's text in the charset that an unsigned label names, where that is not how the signed bytes read
    /// alone.
    public var relabelled: Part?
    /// Who a spent or lost letter says it is from. Nothing proves it.
    public var claimedSender: Contact?
    /// If it is an archive.
    public var marks: ArchiveMarks = []
    public var usedOwnKeyring = false
    /// Whether its status may differ the next time, though no contact has changed.
    public var isProvisional = false

    init(_ status: Status) { self.status = status }

    init(_ status: Status, _ what: String, hint: String) {
        self.status = status
        problem = Failure(.badInput, "\(status.rawValue): \(what)", hint: hint)
    }

    /// The fields that a reader relies on and the author did not sign.
    public var unsignedFields: [String] { author == nil ? [] : HeaderTrust.unsigned(in: header) }

    public var isFile: Bool { file != nil }

    public var summary: Verdict.Section {
        Verdict.Section(status: status, signer: provenance.signer, isReadable: content != nil)
    }

    public func structure() throws -> Part? { try structureAndLimit()?.root }

    public func structureAndLimit() throws -> (root: Part, limit: Failure?)? {
        guard let content else { return nil }
        if let remainder { return (remainder, nil) }
        if isRaw { return (try Part(unlabelled: content.bytes), nil) }
        let (root, limit) = try content.structureOrBytes()
        return (letter == nil && provenance.isEncrypted ? try root.withoutLegacyDisplay(of: header.block) : root, limit)
    }

    /// Returns the section without anything that the author did not sign.
    public func signedOnly() throws -> Section {
        var section = self
        section.header = header.signedOnly
        section.relabelled = nil
        section.frame = nil
        // A letter or a bare file is signed whole, and its bytes stay exact.
        guard letter == nil, !isRaw, let content else { return section }
        let nameless = try file.map { try Part(file: $0, named: "").asEntity() }
        section.content = try nameless ?? Message(header: section.header.block, body: content.body)
        return section
    }
}
