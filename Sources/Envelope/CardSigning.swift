import Crypto
import Model
import Octets

extension KeyCard {
    public init(for subkey: PublicKey, hybridKey: HybridPublicKey, signedBy identity: PrivateKey) throws {
        let body = subkey.point + hybridKey.encoded
        let signature = try identity.sign(Self.signedBytes(body, id: identity.publicKey.point))
        guard let card = KeyCard(body + signature) else { preconditionFailure("the sizes of a card do not add up") }
        self = card
    }

    /// Whether it is signed by this identity, and its key valid. Without ML-KEM that half is checked only when it is
    /// used.
    public func isSound(from id: Bytes) throws -> Bool {
        guard try PublicKey(point: id)?.verifies(signature, over: Self.signedBytes(subkey + hybridKey, id: id)) == true
        else { return false }
        guard KEM.hybrid.isAvailable else {
            return try PublicKey(point: Bytes(hybridKey.suffix(PublicKey.size))) != nil
        }
        return try HybridPublicKey(hybridKey) != nil
    }

    private static func signedBytes(_ body: Bytes, id: Bytes) -> Bytes { id + body + "mayfly/2 card".utf8 }
}
