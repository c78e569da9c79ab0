import Octets
import Platform

/// A valid public key of MLKEM768-P256, as mayfly-envelope(5) defines it.
public struct HybridPublicKey: KEMPublicKey {
    public static let size: Int = MLKEM.publicKeySize + PublicKey.size

    public let encoded: Bytes
    fileprivate let lattice: MLKEM
    fileprivate let curve: PublicKey

    public var kem: KEM { .hybrid }

    /// Returns nil unless both halves are valid. It throws where there is no ML-KEM.
    public init?(_ encoded: Bytes) throws {
        guard encoded.count == Self.size,
            let curve = try PublicKey(point: Bytes(encoded.suffix(PublicKey.size))),
            let lattice = try MLKEM(publicKey: encoded.prefix(MLKEM.publicKeySize))
        else { return nil }
        (self.encoded, self.lattice, self.curve) = (encoded, lattice, curve)
    }

    fileprivate init(_ lattice: MLKEM, _ curve: PublicKey) throws {
        encoded = try lattice.publicKey() + curve.point
        (self.lattice, self.curve) = (lattice, curve)
    }

    public func encapsulate() throws -> (enc: Bytes, shared: Secret) {
        let (ciphertext, secret) = try lattice.encapsulate()
        let ephemeral = try PrivateKey()
        let point = ephemeral.publicKey.point
        return (ciphertext + point, try combine(secret, agreed: try ephemeral.agree(with: curve), ephemeral: point))
    }

    fileprivate func combine(_ secret: Secret, agreed: Secret, ephemeral: Bytes) throws -> Secret {
        try Keccak.sha3([secret, agreed, ephemeral, curve.point, "MLKEM768-P256".bytes])
    }
}

/// A seed, from which the keys are made for each use. So it can be kept and backed up where there is no ML-KEM, and a
/// long-lived vault does not fill the locked heap, where OpenSSL 3.6 has room for only some sixty ML-KEM keys.
public struct HybridPrivateKey: KEMPrivateKey {
    private struct Expanded {
        let publicKey: HybridPublicKey
        let curve: PrivateKey
    }

    public static let seedSize: Int = 32

    private let seed: Secret

    public var kem: KEM { .hybrid }

    /// A fresh key.
    public init() throws { try self.init(seed: try Secret.random(count: Self.seedSize)) }

    public init(seed: Secret) throws {
        try check(seed.count == Self.seedSize ? 1 : 0)
        self.seed = seed
    }

    public func stored() -> Secret { seed }

    public func publicKey() throws -> HybridPublicKey { try expanded().publicKey }

    public func decapsulate(_ enc: Bytes) throws -> Secret? {
        let (keys, point) = (try expanded(), Bytes(enc.suffix(PublicKey.size)))
        guard enc.count == kem.encSize, let agreed = try keys.curve.agreement.agree(with: point) else { return nil }
        let secret = try keys.publicKey.lattice.decapsulate(Bytes(enc.prefix(MLKEM.ciphertextSize)))
        return try keys.publicKey.combine(secret, agreed: agreed, ephemeral: point)
    }

    private func expanded() throws -> Expanded {
        let stream = try Keccak.shake256(seed, count: 192)
        let lattice = try MLKEM(seed: try stream.slice(0..<MLKEM.seedSize))
        var curve: PrivateKey?
        for start in stride(from: MLKEM.seedSize, to: stream.count, by: 32) where curve == nil {
            curve = try PrivateKey(scalar: try stream.slice(start..<start + 32))
        }
        let found = try require(curve)
        return Expanded(publicKey: try HybridPublicKey(lattice, found.publicKey), curve: found)
    }
}
