import Mail
import Model
import Octets

/// The envelopes in a mail, wherever a server or a person has put them.
struct EnvelopeSearch {
    struct Found {
        let part: Part
        /// Whether the text around the encoding holds nothing that decoding passed over.
        let isClean: () throws -> Bool

        func isArchive() throws -> Bool { EnvelopeStart.isArchive(try part.prefix(8)) }
    }

    /// Each can cost a thousand key agreements for every subkey.
    private static let maximumEnvelopes = 32

    /// An envelope's first bytes, in base64.
    static let base64Start = "bWF5Zmx5".bytes

    /// Every envelope that `examine` finds has one of these in its part: as itself, in base64 or in armor.
    private static let marks = ["mayfly", base64Start.text, "-----BEGIN"]

    let message: Message
    let envelopes: [Found]
    private let findRest: () -> Part?
    /// The limit that kept its structure from being looked into.
    let limit: Failure?
    /// Each limit that was passed, for the reader.
    let notices: [String]
    /// How much of the mail may be held at a time.
    let memory: Int

    /// The rest of the mail; all of it if there is no envelope.
    var rest: Part? { findRest() }

    init(_ message: Message) throws { try self.init(parsing: message, memory: MailLimit.structureSize) }

    /// With little memory, as in delivery, a mail that can hold no envelope is parsed only if `rest` is asked for.
    init(_ message: Message, memory: Int) throws {
        if try memory >= MailLimit.structureSize || message.mayHold(anyOf: Self.marks) {
            try self.init(parsing: message, memory: memory)
        } else {
            self.init(withoutEnvelopes: message, memory: memory)
        }
    }

    private init(withoutEnvelopes message: Message, memory: Int) {
        self.message = message
        self.memory = memory
        envelopes = []
        limit = nil
        notices = []
        findRest = {
            let parsed = try? message.structureOrBytes(memory: memory).root
            return parsed ?? Part(mediaType: "application/octet-stream", content: .leaf(message.body, .identity))
        }
    }

    init(parsing message: Message, memory: Int) throws {
        self.message = message
        self.memory = memory
        let (root, limit) = try message.structureOrBytes(memory: memory)
        var notices = limit.map { ["\($0.what), so it is shown undecoded"] } ?? []
        var room = Self.maximumEnvelopes
        let extraction = try Extraction<Found>.walk(root, keepsStrayText: true) { part in
            guard case .leaf = part.content else { return nil }
            let extraction = try Self.examine(part, memory: memory, room: room) { notices.append($0) }
            room -= extraction?.found.count ?? 0
            return extraction
        }
        self.limit = limit
        self.notices = notices
        envelopes = extraction.found
        let rest = envelopes.isEmpty ? root : extraction.rest
        findRest = { rest }
    }

    /// Whether it holds one envelope and nothing else but the note, so that it is fit for a disk as it is.
    func isIntact() throws -> Bool {
        // A header must have room for the status field, or the carrier would not open once that is added.
        let hasRoom = message.header.end <= MailLimit.headerSize - 1024
        guard envelopes.count == 1, rest == nil, message.header.isWellFormed, hasRoom else { return false }
        return try envelopes[0].isClean()
    }

    private static func examine(_ leaf: Part, memory: Int, room: Int, notice: (String) -> Void) throws
        -> Extraction<Found>?
    {
        let tooMany = "it is past the limit of \(maximumEnvelopes) envelopes in one mail, so the others are not opened"
        var part = try leaf.encodedSize > memory ? Carrier.content(ofUntouchedArmor: leaf) ?? leaf : leaf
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
        guard leaf.encodedSize <= memory else {
            // Delivery tells nobody, and so need not look.
            if memory >= MailLimit.armorSize, try leaf.mayHoldArmor() {
                notice("its text is past the limit of \(memory >> 20) MiB for armor, so no block in it is opened")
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
