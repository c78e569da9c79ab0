import Crypto
import Model
import Octets

/// Judges a payload's records in order.
struct PayloadReader {
    struct Signer {
        let recipientInfo: RecipientInfo
        let key: PublicKey
    }

    private let input: BufferedSource
    private let id: Bytes
    /// `signer` is nil for an archive.
    private let signer: Signer?
    private let hasher: SHA256?
    private var latest: RecordType?
    private var terms: Terms?
    private var keyBlock: Bytes?
    private var card: KeyCard?
    private var hasPassedExtra = false
    private(set) var marks: ArchiveMarks = []

    init(_ payload: any ByteSource, header: Header, signer: Signer?) throws {
        input = BufferedSource(payload)
        id = header.id
        self.signer = signer
        hasher = signer == nil ? nil : try SHA256()
        try hasher?.update(header.bytes[...])
    }

    /// Passes the mail to `mail` as it goes, before it is verified.
    mutating func read(mail: (Chunk) throws -> Void) throws -> Letter? {
        while try !input.isAtEnd() {
            let header = try input.read(Format.recordHeaderSize)
            var fields = ByteReader(header, shortfall: Unopenable.damaged)
            let (code, length) = (try fields.number(UInt8.self), Int(try fields.number(UInt32.self)))
            let type =
                code < RecordType.firstSkippable ? try admit(code, length: length) : skippable(code, length: length)
            if type == .signature { return try verify() }
            try hasher?.update(header)
            switch type {
            case .terms:
                terms = try Terms(
                    decoding: try body(length)[...], recipientInfoUsesTicket: signer?.recipientInfo.ticket != nil)
            case .keyBlock: keyBlock = try body(length)
            case .mail: try stream(length, to: mail)
            case .padding: try stream(length) { if !$0.isAllZero { throw Unopenable.damaged } }
            case .extra where signer != nil: card = KeyCard(try body(length))
            case .extra: marks.formUnion(ArchiveMarks(rawValue: try body(length).first ?? 0))
            case .signature, nil: try stream(length) { _ in }
            }
        }
        guard signer == nil else { throw Unopenable.damaged }
        return nil
    }

    /// Returns nil for one that we pass over.
    private mutating func skippable(_ code: UInt8, length: Int) -> RecordType? {
        guard code == RecordType.extra.rawValue else { return nil }
        defer { hasPassedExtra = true }
        let counts = signer == nil ? length == 1 : length == KeyCard.size && !hasPassedExtra
        return counts ? .extra : nil
    }

    private mutating func admit(_ code: UInt8, length: Int) throws -> RecordType {
        guard let type = RecordType(rawValue: code) else { throw Unopenable.unsupported }
        let isInOrder = code > latest?.rawValue ?? 0 || (type == .mail && latest == .mail)
        let belongs = signer == nil ? type == .mail || type == .padding : type == .terms || terms != nil
        let fits =
            switch type {
            case .terms: length == Terms.size
            case .keyBlock: length <= Format.maximumKeyBlockSize
            case .mail: length <= Format.maximumMailRecordSize
            case .padding, .extra: true
            case .signature: length == PublicKey.signatureSize
            }
        guard isInOrder, belongs, fits else { throw Unopenable.damaged }
        latest = type
        return type
    }

    private func verify() throws -> Letter {
        let signature = Bytes(try input.read(PublicKey.signatureSize))
        guard let signer, let hasher, let terms, try input.isAtEnd(),
            try signer.key.verifies(signature, over: Format.signedBytes(digest: try hasher.finish()))
        else { throw Unopenable.damaged }
        return Letter(id: id, terms: terms, keyBlock: keyBlock, card: card, recipientInfo: signer.recipientInfo)
    }

    private func body(_ length: Int) throws -> Bytes {
        var body = Bytes()
        try stream(length) { body += $0 }
        return body
    }

    private func stream(_ length: Int, to consume: (Chunk) throws -> Void) throws {
        var left = length
        while left > 0 {
            guard let piece = try input.next(atMost: left) else { throw Unopenable.damaged }
            try hasher?.update(piece)
            try consume(piece)
            left -= piece.count
        }
    }
}
