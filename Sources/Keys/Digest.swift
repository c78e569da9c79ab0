internal import Crypto
import Octets
import Platform

// The two things of libcrypto's that are needed above this module, where no key type may be seen.

/// SHA-256.
public final class Digest: ByteSink {
    private let hasher: SHA256

    public init() throws { hasher = try SHA256() }

    public static func of(_ bytes: Bytes) throws -> Bytes { try SHA256.hash(bytes) }

    /// The hash that a Web Key Directory names a mailbox by.
    public static func forKeyDirectory(_ bytes: Bytes) throws -> Bytes { try openPGPFingerprintHash(bytes) }

    public func write(_ chunk: Chunk) throws { try hasher.update(chunk) }
    public func finish() throws -> Bytes { try hasher.finish() }
}

extension Secret {
    public func isSamePassphrase(as other: Secret) -> Bool { matches(other) }
}
