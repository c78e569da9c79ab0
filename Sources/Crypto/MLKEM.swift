internal import CCrypto
import Octets
import Platform

/// An ML-KEM-768 key of libcrypto's. It is asked for by name, so a build against OpenSSL 3.0 finds it under 3.5.
struct MLKEM: Sendable {
    static let publicKeySize = 1184
    static let ciphertextSize = 1088
    static let seedSize = 64
    private static let name = "ML-KEM-768"

    static let isAvailable: Bool = {
        guard (try? Library.start()) != nil else { return false }
        let context = EVP_PKEY_CTX_new_from_name(nil, name, nil)
        defer { EVP_PKEY_CTX_free(context) }
        return succeeds(context == nil ? 0 : 1)
    }()

    private let handle: KeyHandle

    init(seed: Secret) throws { handle = try require(try Self.load("seed", seed, selection: MF_KEYPAIR)) }

    /// Returns nil unless it passes the encapsulation key check of FIPS 203.
    init?(publicKey: Chunk) throws {
        guard let handle = try Self.load("pub", publicKey, selection: MF_PUBLIC_KEY) else { return nil }
        self.handle = handle
    }

    func publicKey() throws -> Bytes {
        var key = Bytes(zeros: Self.publicKeySize)
        var count = 0
        try check(EVP_PKEY_get_octet_string_param(try handle.pointer(), "pub", &key, key.count, &count))
        try check(count == key.count ? 1 : 0)
        return key
    }

    func encapsulate() throws -> (ciphertext: Bytes, shared: Secret) {
        var ciphertext = Bytes(zeros: Self.ciphertextSize)
        let shared = try Secret(count: 32) { shared in
            try handle.withContext { context in
                var (length, count) = (ciphertext.count, shared.count)
                try check(EVP_PKEY_encapsulate_init(context, nil))
                try check(EVP_PKEY_encapsulate(context, &ciphertext, &length, shared.start, &count))
                try check(length == ciphertext.count && count == shared.count ? 1 : 0)
            }
        }
        return (ciphertext, shared)
    }

    /// A wrong ciphertext gives a wrong secret, and no error.
    func decapsulate(_ ciphertext: Bytes) throws -> Secret {
        try Secret(count: 32) { shared in
            try handle.withContext { context in
                var count = shared.count
                try check(EVP_PKEY_decapsulate_init(context, nil))
                try check(EVP_PKEY_decapsulate(context, shared.start, &count, ciphertext, ciphertext.count))
                try check(count == shared.count ? 1 : 0)
            }
        }
    }

    private static func load(_ parameter: String, _ value: any SecretPiece, selection: Int32) throws -> KeyHandle? {
        try Library.start()
        let context = try require(EVP_PKEY_CTX_new_from_name(nil, name, nil))
        defer { EVP_PKEY_CTX_free(context) }
        try check(EVP_PKEY_fromdata_init(context))
        var key: OpaquePointer?
        let result = value.withRawBytes { mf_key_from_octets(context, &key, selection, parameter, $0.start, $0.count) }
        return succeeds(result) ? KeyHandle(try require(key)) : nil
    }
}
