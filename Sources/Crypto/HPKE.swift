import Octets
import Platform

/// One context of HPKE (RFC 9180) in base mode, with DHKEM(P-256, HKDF-SHA256), HKDF-SHA256 and AES-256-GCM.
public struct HPKE {
    private static let kemSuite = "KEM".bytes + [0, 0x10]
    private static let suite = "HPKE".bytes + [0, 0x10, 0, 1, 0, 2]
    private static let version = "HPKE-v1".bytes

    /// The part of the key schedule that depends only on `info`, to compute once for many messages.
    public struct Info: Sendable {
        fileprivate let context: Bytes

        public init(_ info: Bytes) throws {
            let hashes = [
                try extract(Bytes(), "psk_id_hash", Bytes(), suite), try extract(Bytes(), "info_hash", info, suite),
            ]
            context = [0] + hashes.flatMap { $0.reveal(0..<32) }
        }
    }

    /// The sender's ephemeral point.
    public let enc: Bytes
    private let secret: Secret
    private let info: Info

    public init(to recipient: PublicKey, info: Info) throws {
        try self.init(to: recipient, info: info, ephemeral: try PrivateKey())
    }

    init(to recipient: PublicKey, info: Info, ephemeral: PrivateKey) throws {
        try self.init(try ephemeral.agree(with: recipient), ephemeral.publicKey.point, recipient, info)
    }

    /// Nil unless `enc` is a point on the curve.
    public init?(from enc: Bytes, to recipient: PrivateKey, info: Info) throws {
        guard let agreed = try recipient.agreement.agree(with: enc) else { return nil }
        try self.init(agreed, enc, recipient.publicKey, info)
    }

    private init(_ agreed: Secret, _ enc: Bytes, _ recipient: PublicKey, _ info: Info) throws {
        let key = try Self.extract(Bytes(), "eae_prk", agreed, Self.kemSuite)
        let shared = try Self.expand(key, "shared_secret", enc + recipient.point, 32, Self.kemSuite)
        secret = try Self.extract(shared, "secret", Bytes(), Self.suite)
        self.enc = enc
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
        try Self.expand(try Self.expand(secret, "exp", info.context, 32, Self.suite), "sec", context, 32, Self.suite)
    }

    private func cipher() throws -> AEAD { try AEAD(key: try Self.expand(secret, "key", info.context, 32, Self.suite)) }

    private func nonce(_ sequence: UInt64) throws -> Bytes {
        let base = try Self.expand(secret, "base_nonce", info.context, 12, Self.suite).reveal(0..<12)
        return zip(base, Bytes(zeros: 4) + sequence.bigEndianBytes).map(^)
    }

    private static func extract(_ salt: any SecretPiece, _ label: String, _ input: any SecretPiece, _ suite: Bytes)
        throws -> Secret
    {
        try hmac(salt, version + suite + label.utf8, input)
    }

    /// One whole block, of which the caller takes `length` bytes.
    private static func expand(_ key: Secret, _ label: String, _ info: Bytes, _ length: UInt8, _ suite: Bytes) throws
        -> Secret
    {
        var input: Bytes = [0, length]
        input.reserveCapacity(64 + info.count)
        for piece in [version, suite, label.bytes, info] { input += piece }
        input.append(1)
        return try hmac(key, input)
    }
}
