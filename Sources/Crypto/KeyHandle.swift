internal import CCrypto
import Octets

/// Owns an EVP_PKEY. OpenSSL lets threads share one that no longer changes.
final class KeyHandle: @unchecked Sendable {
    let pointer: OpaquePointer

    init(_ pointer: OpaquePointer) { self.pointer = pointer }
    deinit { EVP_PKEY_free(pointer) }

    /// A key that has only its curve.
    static func blank() throws -> KeyHandle { KeyHandle(try require(EVP_PKEY_dup(try require(Library.curve)))) }

    /// False if the point does not decode.
    func set(_ encoding: Bytes) -> Bool {
        succeeds(EVP_PKEY_set1_encoded_public_key(pointer, encoding, encoding.count))
    }

    func withContext<Result>(_ body: (OpaquePointer) throws -> Result) throws -> Result {
        let context = try require(EVP_PKEY_CTX_new_from_pkey(nil, pointer, nil))
        defer { EVP_PKEY_CTX_free(context) }
        return try body(context)
    }

    func point() throws -> Bytes {
        var point = Bytes(zeros: PublicKey.size)
        var count = 0
        try check(
            EVP_PKEY_get_octet_string_param(pointer, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, &point, point.count, &count))
        try check(count == PublicKey.size ? 1 : 0)
        return point
    }
}
