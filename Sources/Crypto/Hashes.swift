internal import CCrypto
import Octets
import Platform

/// SHA-256 over bytes that arrive in pieces.
public final class SHA256 {
    private let context: OpaquePointer

    public convenience init() throws { try self.init(algorithm: Library.sha256) }

    fileprivate init(algorithm: OpaquePointer?) throws {
        context = try require(EVP_MD_CTX_new())
        try check(EVP_DigestInit_ex2(context, try require(algorithm), nil))
    }

    deinit { EVP_MD_CTX_free(context) }

    public func update(_ bytes: Chunk) throws {
        try bytes.withRawBytes { try check(EVP_DigestUpdate(context, $0.start, $0.count)) }
    }

    public func finish() throws -> Bytes {
        var digest = Bytes(zeros: Int(EVP_MAX_MD_SIZE))
        var count: UInt32 = 0
        try check(EVP_DigestFinal_ex(context, &digest, &count))
        digest.removeLast(digest.count - Int(count))
        return digest
    }

    public static func hash(_ bytes: Bytes) throws -> Bytes {
        let hasher = try SHA256()
        try hasher.update(bytes[...])
        return try hasher.finish()
    }
}

/// SHA-1, which version 4 OpenPGP fingerprints and the names in a Web Key Directory are made with. Nothing else may use it.
public func openPGPFingerprintHash(_ bytes: Bytes) throws -> Bytes {
    let hasher = try SHA256(algorithm: Library.sha1)
    try hasher.update(bytes[...])
    return try hasher.finish()
}

/// The two functions of FIPS 202 that the hybrid KEM needs.
enum Keccak {
    static func sha3(_ pieces: [any SecretPiece]) throws -> Secret {
        try digest(pieces, by: Library.sha3, count: 32) { EVP_DigestFinal_ex($0, $1.start, nil) }
    }

    static func shake256(_ input: Secret, count: Int) throws -> Secret {
        try digest([input], by: Library.shake256, count: count) { EVP_DigestFinalXOF($0, $1.start, $1.count) }
    }

    private static func digest(
        _ pieces: [any SecretPiece], by algorithm: OpaquePointer?, count: Int,
        finish: (OpaquePointer, UnsafeMutableRawBufferPointer) -> Int32
    ) throws -> Secret {
        let context = try require(EVP_MD_CTX_new())
        defer { EVP_MD_CTX_free(context) }
        try check(EVP_DigestInit_ex2(context, try require(algorithm), nil))
        for piece in pieces { try piece.withRawBytes { try check(EVP_DigestUpdate(context, $0.start, $0.count)) } }
        return try Secret(count: count) { try check(finish(context, $0)) }
    }
}

/// HMAC-SHA256 over the pieces joined.
public func hmac(_ key: any SecretPiece, _ pieces: any SecretPiece...) throws -> Secret {
    let context = try require(EVP_MAC_CTX_dup(try require(Library.hmac)))
    defer { EVP_MAC_CTX_free(context) }
    try key.withRawBytes { try check(EVP_MAC_init(context, $0.start, $0.count, nil)) }
    for piece in pieces {
        try piece.withRawBytes { try check(EVP_MAC_update(context, $0.start, $0.count)) }
    }
    return try Secret(count: 32) { try check(EVP_MAC_final(context, $0.start, nil, $0.count)) }
}

/// HKDF-SHA256 (RFC 5869), for outputs of one block, which are all that mayfly takes.
public enum HKDF {
    public static func derive(from secret: Secret, info: Bytes) throws -> Secret {
        try hmac(try hmac(Bytes(), secret), info, [1] as Bytes)
    }
}

/// The cost of scrypt (RFC 7914), with r = 8 and p = 1.
public struct Scrypt: Sendable {
    /// 128 MiB and about half a second.
    public static let standard = Scrypt(uncheckedLogN: 17)
    /// 1 GiB: room to raise the standard, and little enough that a hostile file cannot exhaust a machine.
    public static let maximumLogN: UInt8 = 20

    public let logN: UInt8

    private init(uncheckedLogN: UInt8) { logN = uncheckedLogN }

    public init?(logN: UInt8) {
        guard (1...Self.maximumLogN).contains(logN) else { return nil }
        self.logN = logN
    }

    public func key(from passphrase: Secret, salt: Bytes) throws -> Secret {
        try Library.start()
        return try Secret(count: 32) { key in
            try passphrase.withRawBytes { passphrase in
                let text = UnsafeRawPointer(passphrase.start).assumingMemoryBound(to: CChar.self)
                let result = EVP_PBE_scrypt(
                    text, passphrase.count, salt, salt.count, 1 << logN, 8, 1, 2 << 30, key.start, 32)
                guard succeeds(result) else {
                    throw Failure(
                        .tryAgain, "OpenSSL cannot run scrypt, which every passphrase of a vault or a backup needs",
                        hint:
                            "FIPS mode has no scrypt, so turn that off or use the portable archive; or else free some memory"
                    )
                }
            }
        }
    }
}
