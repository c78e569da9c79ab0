import Octets
import Platform

/// A key encapsulation mechanism, by its number in HPKE.
public enum KEM: UInt16, Sendable {
    /// DHKEM(P-256, HKDF-SHA256).
    case p256 = 0x0010
    /// MLKEM768-P256.
    case hybrid = 0x0050

    public var encSize: Int { self == .p256 ? PublicKey.size : MLKEM.ciphertextSize + PublicKey.size }

    /// ML-KEM came with OpenSSL 3.5.
    public var isAvailable: Bool { self == .p256 || MLKEM.isAvailable }
}

public protocol KEMPublicKey: Sendable {
    var kem: KEM { get }
    var encoded: Bytes { get }
    func encapsulate() throws -> (enc: Bytes, shared: Secret)
}

public protocol KEMPrivateKey: Sendable {
    var kem: KEM { get }
    /// Returns nil if `enc` is malformed.
    func decapsulate(_ enc: Bytes) throws -> Secret?
    func stored() throws -> Secret
}

extension PublicKey: KEMPublicKey {
    public var kem: KEM { .p256 }
    public var encoded: Bytes { point }

    public func encapsulate() throws -> (enc: Bytes, shared: Secret) { try encapsulate(ephemeral: try PrivateKey()) }

    func encapsulate(ephemeral: PrivateKey) throws -> (enc: Bytes, shared: Secret) {
        let enc = ephemeral.publicKey.point
        return (enc, try sharedSecret(agreed: try ephemeral.agree(with: self), enc: enc))
    }

    fileprivate func sharedSecret(agreed: Secret, enc: Bytes) throws -> Secret {
        let key = try LabelledKDF.dhkem.extract(Bytes(), "eae_prk", agreed)
        return try LabelledKDF.dhkem.expand(key, "shared_secret", enc + point, 32)
    }
}

extension PrivateKey: KEMPrivateKey {
    public var kem: KEM { .p256 }

    public func decapsulate(_ enc: Bytes) throws -> Secret? {
        try agreement.agree(with: enc).map { try publicKey.sharedSecret(agreed: $0, enc: enc) }
    }
}
