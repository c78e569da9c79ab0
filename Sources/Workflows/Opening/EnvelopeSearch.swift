import Envelope
import Mail
import Platform

/// The envelopes in a mail, wherever a server or a person has put them.
struct EnvelopeSearch {
    struct Found {
        let part: Part
        let isArmored: Bool
        /// Whether the text around the encoding holds nothing that decoding passed over.
        let isClean: () throws -> Bool

        func isArchive() throws -> Bool { Format.startsArchive(try part.prefix(8)) }
    }

    /// Each can cost a thousand key agreements for every subkey.
    private static let maximumEnvelopes = 32

    /// An envelope's first bytes, in base64.
    static let base64Start = "bWF5Zmx5".bytes

    let message: Message
    let envelopes: [Found]
    /// The rest of the mail; all of it if there is no envelope.
    let rest: Part?
    /// The limit that kept its structure from being looked into.
    let limit: Failure?

    /// - Parameter memory: how much of the mail may be held at a time.
    init(_ message: Message, memory: Int = MailLimit.structureSize) throws {
        self.message = message
        let (root, limit) = try message.structureOrBytes(memory: memory)
        self.limit = limit
        var room = Self.maximumEnvelopes
        let extraction = try Extraction<Found>.walk(root, keepsStrayText: true) { part in
            guard case .leaf = part.content, room > 0 else { return nil }
            let extraction = try Self.examine(part, memory: memory, room: room)
            room -= extraction?.found.count ?? 0
            return extraction
        }
        envelopes = extraction.found
        rest = envelopes.isEmpty ? root : extraction.rest
    }

    /// Whether it holds one envelope and nothing else but the note, so that it is fit for a disk as it is.
    func isIntact() throws -> Bool {
        // A header must have room for the status field, or the carrier would not open once that is added.
        let hasRoom = message.header.end <= MailLimit.headerSize - 1024
        guard envelopes.count == 1, rest == nil, message.header.isWellFormed, hasRoom else { return false }
        return try envelopes[0].isClean()
    }

    private static func examine(_ leaf: Part, memory: Int, room: Int) throws -> Extraction<Found>? {
        var part = leaf
        var start = try part.prefix(128)
        // A gateway may drop the header that says "base64".
        if case .leaf(let body, .identity) = part.content, start.trimmed.starts(with: base64Start) {
            part.content = .leaf(body, .base64)
            start = try part.prefix(128)
        }
        if Format.startsEnvelope(start) {
            return Extraction(found: [Found(part: part, isArmored: false, isClean: part.isCleanlyEncoded)], rest: nil)
        }
        guard leaf.encodedSize <= memory,
            try leaf.isText || leaf.prefix(1024).asSavedText.find("-----BEGIN".bytes) != nil || start.isEmpty
        else { return nil }
        let text = try leaf.searchableText()
        let blocks = Carrier.armor.blocks(in: text).filter { Format.startsEnvelope($0.bytes[...]) }.prefix(room)
        guard !blocks.isEmpty else { return Carrier.isNoteOrBlank(text) ? Extraction(found: [], rest: nil) : nil }
        let found = blocks.map { block in
            Found(
                part: Part(mediaType: "application/x-mayfly", content: .leaf(Blob(block.bytes), .identity)),
                isArmored: true
            ) {
                var decoder = Base64Decoder()
                for line in Array(text[block.range].lines).dropFirst().dropLast() { _ = decoder.decode(line) }
                return leaf.mediaType != "text/html" && !decoder.sawForeignText && block.isComplete
            }
        }
        return Extraction(found: found, rest: leaf.leftover(of: text, without: blocks.map(\.range)))
    }
}
