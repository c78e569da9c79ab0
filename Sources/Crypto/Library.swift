internal import CCrypto
import Octets

/// libcrypto, started once, with each algorithm fetched when first needed. OpenSSL lets threads share these.
enum Library {
    private static let isStarted: Bool = {
        guard mf_crypto_start() == 1 else { return false }
        // OpenSSL keeps private keys in this locked heap. Where it cannot be had, it uses the ordinary one.
        CRYPTO_secure_malloc_init(128 << 10, 64)
        return true
    }()

    nonisolated(unsafe) static let sha256 = isStarted ? EVP_MD_fetch(nil, "SHA256", nil) : nil
    nonisolated(unsafe) static let sha1 = isStarted ? EVP_MD_fetch(nil, "SHA1", nil) : nil
    nonisolated(unsafe) static let sha3 = isStarted ? EVP_MD_fetch(nil, "SHA3-256", nil) : nil
    nonisolated(unsafe) static let shake256 = isStarted ? EVP_MD_fetch(nil, "SHAKE256", nil) : nil
    nonisolated(unsafe) static let aesGCM = isStarted ? EVP_CIPHER_fetch(nil, "AES-256-GCM", nil) : nil
    nonisolated(unsafe) static let aesCTR = isStarted ? EVP_CIPHER_fetch(nil, "AES-256-CTR", nil) : nil

    /// An HMAC-SHA256 context to copy, which is much faster than setting one up.
    nonisolated(unsafe) static let hmac: OpaquePointer? = {
        guard isStarted, let algorithm = EVP_MAC_fetch(nil, "HMAC", nil), let context = EVP_MAC_CTX_new(algorithm),
            mf_hmac_use_sha256(context) == 1, EVP_MAC_init(context, [0], 1, nil) == 1
        else { return nil }
        return context
    }()

    /// A key that holds only the curve, to copy for the same reason.
    nonisolated(unsafe) static let curve: OpaquePointer? =
        isStarted ? try? makeKey(selection: MF_KEY_PARAMETERS) { _ in } : nil

    /// Builds a P-256 key from the parameters that `add` pushes.
    static func makeKey(selection: Int32, add: (OpaquePointer) throws -> Void) throws -> OpaquePointer {
        try start()
        let builder = try require(OSSL_PARAM_BLD_new())
        defer { OSSL_PARAM_BLD_free(builder) }
        // The builder keeps the pointers, so both strings must be static.
        try check(OSSL_PARAM_BLD_push_utf8_string(builder, literal("group"), literal("P-256"), 0))
        try add(builder)
        let parameters = try require(OSSL_PARAM_BLD_to_param(builder))
        defer { OSSL_PARAM_free(parameters) }
        let context = try require(EVP_PKEY_CTX_new_from_name(nil, "EC", nil))
        defer { EVP_PKEY_CTX_free(context) }
        var key: OpaquePointer?
        try check(EVP_PKEY_fromdata_init(context))
        try check(EVP_PKEY_fromdata(context, &key, selection, parameters))
        return try require(key)
    }

    static func start() throws { try check(isStarted ? 1 : 0) }

    static func literal(_ text: StaticString) -> UnsafePointer<CChar> {
        UnsafeRawPointer(text.utf8Start).assumingMemoryBound(to: CChar.self)
    }
}

private func libraryFailure() -> Failure {
    defer { ERR_clear_error() }
    return Failure(
        .tryAgain, "OpenSSL failed with error \(String(ERR_peek_last_error(), radix: 16))",
        hint: "check that memory is free and that OpenSSL's configuration allows P-256, AES and SHA-256")
}

func check(_ result: Int32) throws {
    if result != 1 { throw libraryFailure() }
}

func require<Value>(_ value: Value?) throws -> Value {
    guard let value else { throw libraryFailure() }
    return value
}

/// For calls where failure is an answer, such as a wrong tag.
func succeeds(_ result: Int32) -> Bool {
    if result != 1 { ERR_clear_error() }
    return result == 1
}

extension UnsafeRawBufferPointer {
    /// The pointer is never nil, which some OpenSSL calls take to mean "as before" or "associated data".
    var start: UnsafePointer<UInt8> {
        (baseAddress ?? UnsafeRawPointer(Library.literal(""))).assumingMemoryBound(to: UInt8.self)
    }
}

extension UnsafeMutableRawBufferPointer {
    var start: UnsafeMutablePointer<UInt8>? { baseAddress?.assumingMemoryBound(to: UInt8.self) }
}
