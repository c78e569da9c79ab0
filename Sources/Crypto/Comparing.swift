internal import CCrypto
import Platform

extension Secret {
    /// Compares in a time that depends only on the length.
    public func matches(_ other: any SecretPiece) -> Bool {
        guard other.count == count else { return false }
        return withRawBytes { ours in
            other.withRawBytes { theirs in CRYPTO_memcmp(ours.start, theirs.start, count) == 0 }
        }
    }
}
