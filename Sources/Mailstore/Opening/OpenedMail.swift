import Mail
import Model
import Octets
import Policy

/// A mail, taken out of its archive envelope if it had one, with all that is sealed or signed in it checked.
public struct OpenedMail {
    /// The mail as it arrived.
    public let original: Message
    public let isArchived: Bool
    public let sections: [Section]
    /// Whatever is outside the sections. Nobody signed it, and it came in the clear.
    public let rest: Part?
    /// Things that the reader should know, such as a signature that could not be checked.
    public let notices: [String]
    /// Whether the original is one envelope and nothing else.
    public let isIntact: () throws -> Bool
    /// The header of the file, outside any archive.
    var outermostHeader = HeaderBlock([])
    /// The marks of the archives that it came in.
    public var marks: ArchiveMarks = []
    /// The key IDs that its OpenPGP signatures name, whether they are contacts' or not.
    var keyIDs: [String] = []
    /// Whether it holds OpenPGP data that did not open, and that only a notice tells of.
    public var leftSomeClosed = false
    /// Whether more of it would open if GnuPG could ask for the passphrase of the user's own key.
    public var needsPassphrase = false
    /// Whether `original` has an envelope in it, be that one which does not open.
    public var holdsEnvelope = false
    /// `parserFault` is set if the parser failed while it was opened, so that it may hold more than was found.
    public var parserFault: Parser.Fault?

    public var readable: [Section] { sections.filter { $0.content != nil } }

    /// The section that stands for the mail.
    public var primary: Section? { Verdict.primary(among: sections.map(\.summary)).map { sections[$0] } }

    public var status: Status {
        Verdict.status(of: sections.map(\.summary), hasRest: rest != nil, isArchived: isArchived)
    }

    public var author: Contact? { primary?.author }

    /// What a reply may quote: the text of the section that it answers, or that around an attachment.
    public func answeredPart() throws -> Part? {
        primary?.isFile == true ? rest : try primary?.relabelled ?? primary?.structure() ?? rest
    }

    /// Every letter in it that verified.
    public var letters: [Letter] { sections.compactMap(\.letter) }
    /// The letters that are shown and ask to be burned.
    public var burnLetters: [Letter] { readable.filter(\.provenance.burns).compactMap(\.letter) }
    public var burns: Bool { !burnLetters.isEmpty }

    /// Whether all that is sealed in it came in post-quantum letters.
    public var isPostQuantum: Bool {
        let sealed = sections.filter { $0.isSealed || $0.content == nil }
        return !sealed.isEmpty && sealed.allSatisfy { $0.letter?.isPostQuantum == true }
    }

    public var lifetime: Lifetime { Lifetime(shortestOf: letters.map(\.terms.lifetime)) }
    public var holdsEphemeralLetter: Bool { lifetime != .lasting }

    /// `opensAsStored` is false if the file itself does not open, so that the provider's copy may be the only good one.
    public var opensAsStored: Bool { isArchived || !letters.isEmpty || status == .spent }

    /// The provider has not seen what a reader has made of it.
    public var marksOfEditedCopy: ArchiveMarks {
        let isEphemeral = holdsEphemeralLetter || sections.contains(where: \.usedOwnKeyring)
        return marks.subtracting(.seenByProvider).union(isEphemeral ? .ephemeral : [])
    }

    /// Whose keys have had a say in how it opened.
    public var signers: Set<Dependencies.Signer> {
        Set(letters.map { .point($0.sender) } + keyIDs.map(Dependencies.Signer.keyID))
    }

    /// The header to show and to answer by.
    public var tracedHeader: TracedHeader {
        guard let primary, primary.content != nil else { return TracedHeader(original.header, .open) }
        return primary.header
    }

    public var header: HeaderBlock { tracedHeader.block }

    /// Whether a signer vouches for every field that a reader relies on.
    public var isHeaderSigned: Bool { author != nil && primary?.unsignedFields.isEmpty == true }
    public var isSubjectSigned: Bool { tracedHeader.isSigned("subject") }

    /// The Subject of the mail around a letter, unless it is the carrier's, or says what the letter's own does.
    public var wrapperSubject: HeaderBlock.Field? {
        guard let section = readable.first(where: { $0.letter != nil }) else { return nil }
        let usual = [Carrier.subject, "", section.isRaw ? nil : section.header.block.shown("subject")]
        return original.header.fields("subject").first { !usual.contains($0.shown) }
    }

    /// Why nothing of what is sealed in it can be shown.
    public var problem: Failure? { readable.isEmpty ? primary?.problem : nil }

    /// Whether the file may go once its burn letters are read: all else in it must be text that a reader shows, and
    /// none of that may be another sealed message.
    public func holdsOnlyBurnLetters() throws -> Bool {
        guard burnLetters.count == sections.count else { return false }
        guard let layout = try rest.map({ try Layout($0) }) else { return true }
        let marks = ["-----BEGIN".bytes, EnvelopeSearch.base64Start]
        return try layout.isAllText && !layout.texts.contains { try $0.source().holds(anyOf: marks) }
    }

    /// The exact bytes of what was sealed: each opened section, or else the mail itself.
    public var exactBytes: [Blob] { exactBytes(of: sections) }

    private func exactBytes(of sections: [Section]) -> [Blob] {
        let decrypted = sections.filter(\.isSealed).compactMap(\.content?.bytes)
        return decrypted.isEmpty ? [original.bytes] : decrypted
    }

    /// What `open` gives: `exactBytes`, but of verified mail no body other than what was signed.
    public func vouchedBytes() throws -> [Blob] {
        // An attachment after a text would only read as more of that text.
        let hasText = rest != nil || readable.contains { !$0.isFile }
        let given = hasText ? sections.filter { !$0.isFile } : sections
        guard status == .verified else { return exactBytes(of: given) }
        if sections.count == 1, let frame = sections[0].frame, try frame.isAll(of: original), keepsItsHeader {
            return [original.bytes]
        }
        return given.compactMap(\.content?.bytes)
    }

    /// `keepsItsHeader` is false if signed fields overrule the mail's own.
    private var keepsItsHeader: Bool {
        HeaderTrust.relied.map { $0.lowercased() }.allSatisfy { name in
            !original.header.has(name) || original.header.fields(name).map(\.value) == header.fields(name).map(\.value)
        }
    }

    /// The mail as far as it is signed.
    public func signedOnly() throws -> OpenedMail {
        OpenedMail(
            original: try Message(Blob([])), isArchived: isArchived, sections: try readable.map { try $0.signedOnly() },
            rest: nil, notices: [], isIntact: isIntact)
    }
}

extension OpenedMail {
    /// Whether it holds a letter that a later mayfly, or a later OpenSSL, may open.
    public var isPartlyUnsupported: Bool { sections.contains { $0.status == .unsupported } }
}
