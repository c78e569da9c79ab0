import Octets
import Platform

/// One context of HPKE (RFC 9180) in base mode, with HKDF-SHA256 and AES-256-GCM.
public struct HPKE {
    /// The part of the key schedule that depends only on the KEM and `info`, to compute once for many messages.
    public struct Info: Sendable {
        fileprivate let kem: KEM
        fileprivate let kdf: LabelledKDF
        fileprivate let context: Bytes

        public init(_ info: Bytes, kem: KEM = .p256) throws {
            self.kem = kem
            kdf = LabelledKDF(suite: "HPKE".bytes + kem.rawValue.bigEndianBytes + [0, 1, 0, 2])
            let hashes = [
                try kdf.extract(Bytes(), "psk_id_hash", Bytes()), try kdf.extract(Bytes(), "info_hash", info),
            ]
            context = [0] + hashes.flatMap { $0.reveal(0..<32) }
        }
    }

    /// What the recipient needs to make the same context.
    public let enc: Bytes
    private let secret: Secret
    private let info: Info

    public init(to recipient: any KEMPublicKey, info: Info) throws {
        precondition(recipient.kem == info.kem)
        try self.init(try recipient.encapsulate(), info)
    }

    /// Returns nil if `enc` is malformed.
    public init?(from enc: Bytes, to recipient: any KEMPrivateKey, info: Info) throws {
        precondition(recipient.kem == info.kem)
        guard let shared = try recipient.decapsulate(enc) else { return nil }
        try self.init((enc, shared), info)
    }

    init(_ encapsulation: (enc: Bytes, shared: Secret), _ info: Info) throws {
        secret = try info.kdf.extract(encapsulation.shared, "secret", Bytes())
        enc = encapsulation.enc
        self.info = info
    }

    public func seal(_ plaintext: Secret, associated: Bytes = [], sequence: UInt64 = 0) throws -> Bytes {
        try cipher().seal(plaintext, nonce: try nonce(sequence), associated: associated)
    }

    public func open(_ ciphertext: Chunk, associated: Bytes = [], sequence: UInt64 = 0) throws -> Secret? {
        try cipher().openSecret(ciphertext, nonce: try nonce(sequence), associated: associated)
    }

    /// Exports 32 bytes.
    public func export(_ context: Bytes) throws -> Secret {
        try info.kdf.expand(try derive("exp", 32), "sec", context, 32)
    }

    private func cipher() throws -> AEAD { try AEAD(key: try derive("key", 32)) }

    private func nonce(_ sequence: UInt64) throws -> Bytes {
        zip(try derive("base_nonce", 12).reveal(0..<12), Bytes(zeros: 4) + sequence.bigEndianBytes).map(^)
    }

    private func derive(_ label: String, _ length: UInt8) throws -> Secret {
        try info.kdf.expand(secret, label, info.context, length)
    }
}

/// RFC 9180's LabeledExtract and LabeledExpand.
struct LabelledKDF: Sendable {
    static let dhkem = LabelledKDF(suite: "KEM".bytes + KEM.p256.rawValue.bigEndianBytes)

    private let prefix: Bytes

    init(suite: Bytes) { prefix = "HPKE-v1".bytes + suite }

    func extract(_ salt: any SecretPiece, _ label: String, _ input: any SecretPiece) throws -> Secret {
        try hmac(salt, prefix + label.utf8, input)
    }

    /// One whole block, of which the caller takes `length` bytes.
    func expand(_ key: Secret, _ label: String, _ info: Bytes, _ length: UInt8) throws -> Secret {
        var input: Bytes = [0, length]
        input.reserveCapacity(64 + info.count)
        for piece in [prefix, label.bytes, info] { input += piece }
        input.append(1)
        return try hmac(key, input)
    }
}
