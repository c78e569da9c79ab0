internal import CCrypto
import Octets
import Platform

/// Owns an EVP_PKEY. OpenSSL lets threads share one that no longer changes.
final class KeyHandle: @unchecked Sendable {
    private enum State {
        case made(OpaquePointer)
        case deferred(() throws -> OpaquePointer)
    }

    private let lock = Lock()
    private var state: State

    init(_ pointer: OpaquePointer) { state = .made(pointer) }
    /// This initializer is for a key that many commands never use.
    init(deferring make: @escaping () throws -> OpaquePointer) { state = .deferred(make) }
    deinit { if case .made(let pointer) = state { EVP_PKEY_free(pointer) } }

    func pointer() throws -> OpaquePointer {
        try lock.holding {
            switch state {
            case .made(let pointer): return pointer
            case .deferred(let make):
                let pointer = try make()
                state = .made(pointer)
                return pointer
            }
        }
    }

    /// A key that has only its curve.
    static func blank() throws -> KeyHandle { KeyHandle(try require(EVP_PKEY_dup(try require(Library.curve)))) }

    /// Returns false if the point does not decode.
    func set(_ encoding: Bytes) throws -> Bool {
        succeeds(EVP_PKEY_set1_encoded_public_key(try pointer(), encoding, encoding.count))
    }

    func withContext<Result>(_ body: (OpaquePointer) throws -> Result) throws -> Result {
        let context = try require(EVP_PKEY_CTX_new_from_pkey(nil, try pointer(), nil))
        defer { EVP_PKEY_CTX_free(context) }
        return try body(context)
    }

    func point() throws -> Bytes {
        var point = Bytes(zeros: PublicKey.size)
        var count = 0
        try check(
            EVP_PKEY_get_octet_string_param(
                try pointer(), OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, &point, point.count, &count))
        try check(count == PublicKey.size ? 1 : 0)
        return point
    }
}
