import Octets

/// What GnuPG made of an OpenPGP message, once its integrity check has passed.
public struct PGPContent: Sendable {
    public struct Signature: Sendable {
        public enum Verdict: Sendable {
            case good
            /// Sound, but the key is revoked, or the key or the signature has expired.
            case withdrawn
            case unknownKey
            case bad
        }

        /// The fingerprint or key ID of the key or subkey that made it.
        public let signer: String
        public let verdict: Verdict
        /// Whether the signature itself has an end.
        public var expires = false

        public init(signer: String, verdict: Verdict) {
            self.signer = signer
            self.verdict = verdict
        }
    }

    public let plaintext: Bytes
    public let signatures: [Signature]
    /// Whether the session key came from the user's own GnuPG.
    public var usedOwnKeyring = false

    public init(plaintext: Bytes, signatures: [Signature]) {
        self.plaintext = plaintext
        self.signatures = signatures
    }

    /// Text whose signature is broken or does not match.
    public init(badlySigned text: Bytes) {
        self.init(plaintext: text, signatures: [Signature(signer: "", verdict: .bad)])
    }
}

/// Why an OpenPGP message does not open.
public enum PGPFault: Error, Equatable {
    case noSecretKey
    /// The key is in the user's keyring, behind a passphrase.
    case keyLocked
    case passphraseOnly
    case unsupported
    case damaged
}

/// Bounds on what a message may cost.
public enum PGPLimit {
    public static let size: Int = 128 << 20

    /// One layer of deflate gives at most 1,032 bytes for one; more takes layers, which only bombs have.
    public static func expansion(of count: Int) -> Int { min(size, (8 << 20) + 1100 * count) }
    public static func seconds(for count: Int) -> Int { 10 + count >> 21 }
}
