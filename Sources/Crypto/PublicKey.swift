internal import CCrypto
import Octets

/// A point that is known to be on P-256.
public struct PublicKey: Hashable, Sendable {
    public static let size: Int = 65
    public static let compressedSize: Int = 33
    public static let signatureSize: Int = 64

    /// The uncompressed encoding.
    public let point: Bytes
    let handle: KeyHandle

    init(_ handle: KeyHandle, point: Bytes) {
        self.handle = handle
        self.point = point
    }

    /// Returns nil unless `point` is uncompressed and on the curve.
    public init?(point: Bytes) throws {
        guard Self.isUncompressed(point), let handle = try Self.decode(point) else { return nil }
        self.init(handle, point: point)
    }

    public init?(compressed: Bytes) throws {
        guard compressed.count == Self.compressedSize, let handle = try Self.decode(compressed) else { return nil }
        self.init(handle, point: try handle.point())
    }

    /// This also rules out the point at infinity, which OpenSSL would take.
    static func isUncompressed(_ point: Bytes) -> Bool { point.count == size && point.first == 4 }

    private static func decode(_ encoding: Bytes) throws -> KeyHandle? {
        let handle = try KeyHandle.blank()
        guard try handle.set(encoding),
            try handle.withContext({ succeeds(EVP_PKEY_public_check_quick($0)) })
        else { return nil }
        return handle
    }

    public var compressed: Bytes { [2 | point[64] & 1] + point[1...32] }

    /// Checks an ECDSA-SHA256 signature given as r ‖ s.
    public func verifies(_ signature: Bytes, over message: Bytes) throws -> Bool {
        guard signature.count == Self.signatureSize else { return false }
        let pair = try require(ECDSA_SIG_new())
        defer { ECDSA_SIG_free(pair) }
        let (r, s) = (BN_bin2bn(Bytes(signature[..<32]), 32, nil), BN_bin2bn(Bytes(signature[32...]), 32, nil))
        try check(ECDSA_SIG_set0(pair, r, s))
        var encoded: UnsafeMutablePointer<UInt8>?
        let length = i2d_ECDSA_SIG(pair, &encoded)
        defer { CRYPTO_free(encoded, nil, 0) }
        try check(length > 0 ? 1 : 0)
        let digest = try SHA256.hash(message)
        return try handle.withContext { context in
            try check(EVP_PKEY_verify_init(context))
            return succeeds(EVP_PKEY_verify(context, encoded, Int(length), digest, digest.count))
        }
    }

    public static func == (left: PublicKey, right: PublicKey) -> Bool { left.point == right.point }
    public func hash(into hasher: inout Hasher) { hasher.combine(point) }
}
