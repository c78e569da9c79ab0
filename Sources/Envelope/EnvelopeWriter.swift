import Crypto
import Model
import Octets
import Platform

/// Writes one envelope: give it the mail, then `finish`.
public final class EnvelopeWriter: ByteSink {
    private let chunks: ChunkWriter
    private let signer: (key: PrivateKey, hasher: SHA256)?
    private var payloadLength = 0
    /// The start of the next mail record.
    private var mail = Bytes()

    /// Large enough to be worth a second thread, and small enough to stay in the cache.
    private static let mailRecordSize = Format.maximumMailRecordSize / 2

    public convenience init(archiveTo key: PublicKey, marks: ArchiveMarks = [], output: any ByteSink) throws {
        let fileKey = try Secret.random()
        let context = try HPKE(to: key, info: try Format.archiveInfo())
        let stanza = context.enc + (try context.seal(fileKey))
        try self.init(.classical, .archive, stanzas: [stanza], fileKey: fileKey, signingKey: nil, output: output)
        if !marks.isEmpty { try record(.extra, [marks.rawValue]) }
    }

    /// `addressees` come from `Tickets.use`, which has already made their tickets durable.
    public convenience init(
        letterFrom sender: PrivateKey, to addressees: [Addressee], terms: Terms, keyBlock: Bytes?, card: KeyCard? = nil,
        output: any ByteSink
    ) throws {
        let fileKey = try Secret.random()
        let stanzas = try addressees.shuffled().map { try $0.stanza(fileKey: fileKey) }
        let suite = addressees.first?.suite ?? .classical
        precondition(addressees.allSatisfy { $0.suite == suite })
        try self.init(suite, .letter, stanzas: stanzas, fileKey: fileKey, signingKey: sender, output: output)
        var terms = terms
        terms.isFullyTicketed = addressees.allSatisfy(\.usesTicket)
        try record(.terms, terms.encoded[...])
        if let keyBlock, keyBlock.count <= Format.maximumKeyBlockSize { try record(.keyBlock, keyBlock[...]) }
        if let card { try record(.extra, card.bytes[...]) }
    }

    private init(
        _ suite: Suite, _ kind: Kind, stanzas: [Bytes], fileKey: Secret, signingKey: PrivateKey?, output: any ByteSink
    ) throws {
        precondition((1...kind.maximumStanzas).contains(stanzas.count))
        var header = Format.magic + [suite.rawValue, kind.rawValue] + UInt16(stanzas.count).bigEndianBytes
        header += stanzas.joined()
        header += try Format.mac(fileKey: fileKey, over: header).reveal(0..<32)
        let cipher = try Format.payloadCipher(fileKey: fileKey, id: try SHA256.hash(header))
        chunks = ChunkWriter(cipher: cipher, output: output)
        signer = try signingKey.map { ($0, try SHA256()) }
        try signer?.hasher.update(header[...])
        try output.write(header)
    }

    public func write(_ chunk: Chunk) throws {
        var rest = chunk
        while !rest.isEmpty {
            let part = rest.prefix(Self.mailRecordSize - mail.count)
            mail += part
            rest = rest[part.endIndex...]
            if mail.count == Self.mailRecordSize { try flushMail() }
        }
    }

    public func finish() throws {
        if !mail.isEmpty { try flushMail() }
        let signatureRecord = signer == nil ? 0 : Format.recordHeaderSize + PublicKey.signatureSize
        let unpadded = payloadLength + Format.recordHeaderSize + signatureRecord
        let padding = Int(UInt32(clamping: Format.paddedLength(unpadded) - unpadded))
        try append(Self.recordHeader(.padding, length: padding))
        for start in stride(from: 0, to: padding, by: Format.chunkSize) {
            try append(Bytes(zeros: min(Format.chunkSize, padding - start))[...])
        }
        if let signer {
            let signature = try signer.key.sign(Format.signedBytes(digest: try signer.hasher.finish()))
            try chunks.write(Self.recordHeader(.signature, length: signature.count) + signature)
        }
        try chunks.finish()
    }

    private func flushMail() throws {
        try record(.mail, mail[...])
        mail.removeAll(keepingCapacity: true)
    }

    private func record(_ type: RecordType, _ body: Chunk) throws {
        try append(Self.recordHeader(type, length: body.count))
        try append(body)
    }

    private func append(_ bytes: Chunk) throws {
        payloadLength += bytes.count
        guard let hasher = signer?.hasher, bytes.count == Self.mailRecordSize else {
            try signer?.hasher.update(bytes)
            return try chunks.write(bytes)
        }
        // Hashing takes as long as all the rest, so it gets a core of its own.
        var hashing: Result<Void, any Error>?
        try Threads.run {
            hashing = Result { try hasher.update(bytes) }
        } during: {
            try chunks.write(bytes)
        }
        try hashing?.get() ?? hasher.update(bytes)
    }

    private static func recordHeader(_ type: RecordType, length: Int) -> Chunk {
        [type.rawValue] + UInt32(length).bigEndianBytes[...]
    }
}

/// One recipient of one letter, with the tickets that their stanza will carry.
public struct Addressee {
    /// The point of the recipient's identity.
    public let id: Bytes
    /// The recipient's subkey, or the hybrid key on its card.
    let key: any KEMPublicKey
    let recipientInfo: RecipientInfo
    let leaf: Secret?

    public var usesTicket: Bool { leaf != nil }

    var suite: Suite { Suite(key.kem) }

    func stanza(fileKey: Secret) throws -> Bytes {
        let context = try HPKE(to: key, info: try suite.letterInfo(recipient: id))
        let masked = try leaf.map { try Format.mask(fileKey, leaf: $0, stanzaEnc: context.enc) } ?? fileKey
        return context.enc + (try context.seal(try recipientInfo.encoded(key: masked)))
    }
}
