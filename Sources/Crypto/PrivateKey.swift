internal import CCrypto
import Octets
import Platform

/// A P-256 key pair.
public final class PrivateKey: Sendable {
    /// The size of `stored()`.
    public static let storedSize: Int = 32 + PublicKey.size

    public let publicKey: PublicKey
    let agreement: KeyAgreement
    private var handle: KeyHandle { publicKey.handle }

    /// A fresh key.
    public init() throws {
        let context = try require(EVP_PKEY_CTX_new_from_pkey(nil, try require(Library.curve), nil))
        defer { EVP_PKEY_CTX_free(context) }
        var key: OpaquePointer?
        try check(EVP_PKEY_keygen_init(context))
        try check(EVP_PKEY_generate(context, &key))
        let handle = KeyHandle(try require(key))
        publicKey = PublicKey(handle, point: try handle.point())
        agreement = KeyAgreement(handle)
    }

    /// A key from a big-endian scalar. Nil if the scalar is out of range.
    public convenience init?(scalar: Secret) throws {
        try Library.start()
        let group = try require(EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1))
        defer { EC_GROUP_free(group) }
        let product = try require(EC_POINT_new(group))
        defer { EC_POINT_free(product) }
        let number = try Self.number(scalar)
        defer { BN_clear_free(number) }
        guard BN_is_zero(number) == 0, BN_cmp(number, EC_GROUP_get0_order(group)) < 0 else { return nil }
        try check(EC_POINT_mul(group, product, number, nil, nil, nil))
        var point = Bytes(zeros: PublicKey.size)
        let count = EC_POINT_point2oct(group, product, POINT_CONVERSION_UNCOMPRESSED, &point, point.count, nil)
        try check(count == PublicKey.size ? 1 : 0)
        try self.init(stored: try Secret(Bytes(zeros: max(32 - scalar.count, 0)), scalar, point))
    }

    /// A key from what `stored()` gave, which the caller has kept authentic.
    public init(stored: Secret) throws {
        try check(stored.count == Self.storedSize ? 1 : 0)
        let point = stored.reveal(32..<Self.storedSize)
        let scalar = try stored.slice(0..<32)
        publicKey = PublicKey(KeyHandle { try Self.load(scalar, point: point) }, point: point)
        agreement = KeyAgreement(publicKey.handle)
    }

    private static func load(_ scalar: Secret, point: Bytes) throws -> OpaquePointer {
        let number = try number(scalar)
        defer { BN_clear_free(number) }
        return try point.withRawBytes { point in
            try Library.makeKey(selection: MF_KEYPAIR) { builder in
                try check(OSSL_PARAM_BLD_push_BN(builder, Library.literal("priv"), number))
                try check(OSSL_PARAM_BLD_push_octet_string(builder, Library.literal("pub"), point.start, point.count))
            }
        }
    }

    private static func number(_ scalar: Secret) throws -> OpaquePointer {
        let number = try require(BN_secure_new())
        BN_set_flags(number, BN_FLG_CONSTTIME)
        return try scalar.withRawBytes { try require(BN_bin2bn($0.start, Int32($0.count), number)) }
    }

    public func scalar() throws -> Secret {
        var number: OpaquePointer? = try require(BN_secure_new())
        defer { BN_clear_free(number) }
        try check(EVP_PKEY_get_bn_param(try handle.pointer(), OSSL_PKEY_PARAM_PRIV_KEY, &number))
        return try Secret(count: 32) { try check(BN_bn2binpad(number, $0.start, 32) == 32 ? 1 : 0) }
    }

    /// The scalar and the point, which load faster than the scalar alone.
    public func stored() throws -> Secret { try Secret(try scalar(), publicKey.point) }

    /// The x coordinate of ECDH.
    public func agree(with peer: PublicKey) throws -> Secret { try require(try agreement.agree(with: peer.point)) }

    /// ECDSA-SHA256, as r ‖ s.
    public func sign(_ message: Bytes) throws -> Bytes {
        let digest = try SHA256.hash(message)
        var encoded = Bytes(zeros: 80)
        var length = encoded.count
        try handle.withContext { context in
            try check(EVP_PKEY_sign_init(context))
            try check(EVP_PKEY_sign(context, &encoded, &length, digest, digest.count))
        }
        let pair = try encoded.withUnsafeBufferPointer { encoded in
            var cursor = encoded.baseAddress
            return try require(d2i_ECDSA_SIG(nil, &cursor, length))
        }
        defer { ECDSA_SIG_free(pair) }
        return try [ECDSA_SIG_get0_r(pair), ECDSA_SIG_get0_s(pair)].flatMap { number in
            var padded = Bytes(zeros: 32)
            try check(BN_bn2binpad(number, &padded, 32) == 32 ? 1 : 0)
            return padded
        }
    }
}
