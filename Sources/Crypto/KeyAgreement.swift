internal import CCrypto
import Octets
import Platform
import Synchronization

/// ECDH with one private key. OpenSSL takes a third as long to set up its contexts as to agree on a key, so they are
/// kept for the next peer.
final class KeyAgreement: Sendable {
    /// One thread's contexts.
    private final class Bench: @unchecked Sendable {
        let peer: KeyHandle
        let checking: OpaquePointer
        let deriving: OpaquePointer

        init(_ key: KeyHandle) throws {
            peer = try KeyHandle.blank()
            checking = try require(EVP_PKEY_CTX_new_from_pkey(nil, try peer.pointer(), nil))
            deriving = try require(EVP_PKEY_CTX_new_from_pkey(nil, try key.pointer(), nil))
            try check(EVP_PKEY_derive_init(deriving))
        }

        deinit {
            EVP_PKEY_CTX_free(checking)
            EVP_PKEY_CTX_free(deriving)
        }
    }

    private let key: KeyHandle
    private let idle = Mutex<[Bench]>([])

    init(_ key: KeyHandle) { self.key = key }

    /// The x coordinate, or nil unless `point` is uncompressed and on the curve.
    func agree(with point: Bytes) throws -> Secret? {
        let bench = try idle.withLock { $0.popLast() } ?? Bench(key)
        guard PublicKey.isUncompressed(point), try bench.peer.set(point),
            succeeds(EVP_PKEY_public_check_quick(bench.checking))
        else { return nil }
        // The peer has just been validated; OpenSSL's own check would double the cost.
        try check(EVP_PKEY_derive_set_peer_ex(bench.deriving, try bench.peer.pointer(), 0))
        let shared = try Secret(count: 32) { shared in
            var count = shared.count
            try check(EVP_PKEY_derive(bench.deriving, shared.start, &count))
            try check(count == 32 ? 1 : 0)
        }
        idle.withLock { $0.append(bench) }
        return shared
    }
}
