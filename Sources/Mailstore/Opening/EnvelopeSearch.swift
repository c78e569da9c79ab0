import Mail
import Model
import Octets

/// The envelopes in a mail, wherever a server or a user has put them.
public struct EnvelopeSearch {
    public struct Found {
        public let part: Part
        /// Whether the text around the encoding holds nothing that decoding passed over.
        let isClean: () throws -> Bool

        public func isArchive() throws -> Bool { EnvelopeStart.isArchive(try part.prefix(8)) }
    }

    /// Each can cost a thousand key agreements for every subkey.
    private static let maximumEnvelopes = 32

    /// An envelope's first bytes, in base64.
    static let base64Start = "bWF5Zmx5".bytes

    public let message: Message
    public let envelopes: [Found]
    /// The rest of the mail; all of it if there is no envelope.
    public let rest: Part?
    /// The limit that kept its structure from being looked into.
    public let limit: Failure?
    /// Each limit that was passed, for the reader.
    public let notices: [String]
    /// Finds only the envelope of a carrier that is still as mayfly wrote it. That takes constant memory and no
    /// parser, so delivery can rely on it. Any other envelope is found when the mail is read.
    public init(unparsed mail: Blob) throws {
        message = try Message(mail)
        let parts = try Carrier.structure(ofUntouched: message)?.children ?? []
        envelopes = try parts.filter { EnvelopeStart.isEnvelope(try $0.prefix(128)) }.map {
            Found(part: $0, isClean: $0.isCleanlyEncoded)
        }
        let body = Part(mediaType: "application/octet-stream", content: .leaf(message.body, .identity))
        rest = envelopes.isEmpty ? body : nil
        limit = nil
        notices = []
    }

    public init(parsing mail: Blob) throws {
        message = try Message(mail)
        let (root, limit) = try message.structureOrBytes()
        var notices = limit.map { ["\($0.what), so it is shown undecoded"] } ?? []
        var room = Self.maximumEnvelopes
        let extraction = try Extraction<Found>.walk(root, keepsStrayText: true) { part in
            guard case .leaf = part.content else { return nil }
            let extraction = try Self.examine(part, room: room) { notices.append($0) }
            room -= extraction?.found.count ?? 0
            return extraction
        }
        self.limit = limit
        self.notices = notices
        envelopes = extraction.found
        rest = envelopes.isEmpty ? root : extraction.rest
    }

    /// Whether it holds one envelope and nothing else but the note, so that it is fit for a disk as it is.
    public func isIntact() throws -> Bool {
        // A header must have room for the status field, or the carrier would not open once that is added.
        let hasRoom = message.header.end <= MailLimit.headerSize - 1024
        guard envelopes.count == 1, rest == nil, message.header.isWellFormed, hasRoom else { return false }
        return try envelopes[0].isClean()
    }

    private static func examine(_ leaf: Part, room: Int, notice: (String) -> Void) throws
        -> Extraction<Found>?
    {
        let tooMany = "it is past the limit of \(maximumEnvelopes) envelopes in one mail, so the others are not opened"
        var part = try leaf.encodedSize > MailLimit.armorSize ? Carrier.content(ofUntouchedArmor: leaf) ?? leaf : leaf
        var start = try part.prefix(128)
        // A gateway may drop the header that says "base64".
        if case .leaf(let body, .identity) = part.content, start.trimmed.starts(with: base64Start) {
            part.content = .leaf(body, .base64)
            start = try part.prefix(128)
        }
        if EnvelopeStart.isEnvelope(start) {
            if room > 0 { return Extraction(found: [Found(part: part, isClean: part.isCleanlyEncoded)], rest: nil) }
            notice(tooMany)
            return nil
        }
        guard try leaf.isText || leaf.prefix(1024).asSavedText.find("-----BEGIN".bytes) != nil || start.isEmpty else {
            return nil
        }
        guard leaf.encodedSize <= MailLimit.armorSize else {
            if try leaf.mayHoldArmor() {
                notice(
                    "its text is past the limit of \(MailLimit.armorSize >> 20) MiB for armor, so no block in it is opened"
                )
            }
            return nil
        }
        guard try leaf.mayHoldArmor() else {
            return try Carrier.isNoteOrBlank(leaf) ? Extraction(found: [], rest: nil) : nil
        }
        let text = try leaf.searchableText()
        let all = Carrier.armor.blocks(in: text).filter { EnvelopeStart.isEnvelope($0.bytes[...]) }
        if all.count > room { notice(tooMany) }
        let blocks = all.prefix(room)
        guard !blocks.isEmpty else { return Carrier.isNoteOrBlank(text) ? Extraction(found: [], rest: nil) : nil }
        let found = blocks.map { block in
            Found(part: Part(mediaType: "application/x-mayfly", content: .leaf(Blob(block.bytes), .identity))) {
                var decoder = Base64Decoder()
                for line in Array(text[block.range].lines).dropFirst().dropLast() { _ = decoder.decode(line) }
                return leaf.mediaType != "text/html" && !decoder.sawForeignText && block.isComplete
            }
        }
        return Extraction(found: found, rest: leaf.leftover(of: text, without: blocks.map(\.range)))
    }
}
