import Crypto
import Model
import Octets
import Platform

/// Opens envelopes. It changes no state, and may be shared between threads.
public struct EnvelopeReader: Sendable {
    public struct Opened {
        /// `letter` is nil for an archive, which proves nothing about its sender.
        public let letter: Letter?
        public let mail: Blob
        public let marks: ArchiveMarks
    }

    /// The subkeys, and the hybrid keys of those that have one.
    private let letterKeys: [any KEMPrivateKey]
    private let archiveKeys: [PrivateKey]
    private let tickets: Tickets

    private let archiveInfo: HPKE.Info

    public init(letterKeys: [any KEMPrivateKey], archiveKeys: [PrivateKey], tickets: Tickets) throws {
        self.letterKeys = letterKeys
        self.archiveKeys = archiveKeys
        self.tickets = tickets

        archiveInfo = try Format.archiveInfo()
    }

    /// Checks the whole envelope and only then hands over its mail, or throws `Unopenable`.
    /// - Parameter limit: how much of the mail to keep. Memory for that much is reserved.
    public func open(_ source: any ByteSource, keeping limit: Int) throws -> Opened {
        try open(source, into: Buffer(capacity: limit), keeping: limit)
    }

    /// - Parameter store: takes the mail as it goes, and must let nobody else read it.
    public func open(_ source: any ByteSource, into store: any BlobWriter, keeping limit: Int = .max) throws -> Opened {
        let input = BufferedSource(source)
        let header = try Header(reading: input)
        if header.kind == .letter, let sender = try tickets.sender(ofSpent: header.id) {
            throw Unopenable.spent(sender: sender)
        }
        return try open(header, input, into: store, keeping: limit)
    }

    /// `open` past the spent list, which is a courtesy: the keys alone must keep a burned letter shut.
    func open(_ header: Header, _ input: BufferedSource, into store: any BlobWriter = Buffer(), keeping limit: Int)
        throws -> Opened
    {
        let (fileKey, signer) = try unlock(header)
        guard try Format.mac(fileKey: fileKey, over: Bytes(header.bytes.dropLast(32))).matches(header.bytes.suffix(32))
        else { throw Unopenable.damaged }
        let chunks = ChunkReader(cipher: try Format.payloadCipher(fileKey: fileKey, id: header.id), input: input)
        var room = limit
        var payload = try PayloadReader(chunks, header: header, signer: signer)
        do {
            let letter = try payload.read { piece in
                try store.write(piece.prefix(room))
                room -= min(piece.count, room)
            }
            return Opened(letter: letter, mail: store.blob, marks: payload.marks)
        } catch Unopenable.unsupported {
            // It is only from a later version if the rest is authentic.
            try chunks.drain()
            throw Unopenable.unsupported
        }
    }

    private func unlock(_ header: Header) throws -> (fileKey: Secret, signer: PayloadReader.Signer?) {
        let (suite, isLetter) = (header.suite, header.kind == .letter)
        let keys = isLetter ? letterKeys.filter { $0.kem == suite.kem } : archiveKeys
        let info = isLetter ? try suite.letterInfo(recipient: tickets.ownID) : archiveInfo
        for stanza in header.stanzas {
            let enc = Bytes(stanza.prefix(suite.kem.encSize))
            for key in keys {
                guard let plaintext = try HPKE(from: enc, to: key, info: info)?.open(stanza.dropFirst(enc.count)) else {
                    continue
                }
                guard isLetter else { return (plaintext, nil) }
                let (recipientInfo, key) = try RecipientInfo.decode(plaintext)
                let fileKey = try tickets.leaf(for: recipientInfo).map {
                    try Format.mask(key, leaf: $0, stanzaEnc: enc)
                }
                return (
                    fileKey ?? key,
                    PayloadReader.Signer(recipientInfo: recipientInfo, key: try recipientInfo.validatedSender())
                )
            }
        }
        throw Unopenable.notForUs
    }
}

/// Every byte of an envelope up to and including its mac.
struct Header {
    let suite: Suite
    let kind: Kind
    let bytes: Bytes
    let id: Bytes
    let stanzas: [Chunk]

    init(reading input: BufferedSource) throws {
        let start = try input.read(Format.magic.count + 4)
        var reader = ByteReader(start, shortfall: Unopenable.damaged)
        guard try reader.bytes(Format.magic.count) == Format.magic else { throw Unopenable.damaged }
        guard let suite = Suite(rawValue: try reader.number()), let kind = Kind(rawValue: try reader.number()),
            kind == .letter || suite == .classical
        else { throw Unopenable.unsupported }
        guard suite.kem.isAvailable else { throw Unopenable.needsMLKEM }
        let count = Int(try reader.number(UInt16.self))
        guard (1...kind.maximumStanzas).contains(count) else { throw Unopenable.damaged }
        let rest = try input.read(count * suite.stanzaSize(of: kind) + 32)
        reader = ByteReader(rest, shortfall: Unopenable.damaged)
        stanzas = try (0..<count).map { _ in try reader.take(suite.stanzaSize(of: kind)) }
        _ = try reader.take(32)
        (self.suite, self.kind) = (suite, kind)
        bytes = Bytes(start) + rest
        id = try SHA256.hash(bytes)
    }
}
