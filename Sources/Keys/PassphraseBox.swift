internal import Crypto
import Octets
import Platform

/// A secret sealed under a passphrase: `log2 N ‖ salt ‖ nonce ‖ ciphertext ‖ tag`.
struct PassphraseBox {
    private static let saltSize = 16

    let bytes: Bytes

    init(bytes: Bytes) { self.bytes = bytes }

    /// With no passphrase, log2 N is 0 and the salt is the key: anyone who has the file can open it.
    init(_ secret: Secret, passphrase: Secret?, label: Bytes) throws {
        let head = [passphrase == nil ? 0 : Scrypt.standard.logN] + (try Bytes.random(Self.saltSize))
        bytes = head + (try Self.cipher(head, passphrase).box(secret, associated: label + head))
    }

    var needsPassphrase: Bool { bytes.first != 0 }

    /// Whether it has a cost that we accept, and the size of a box with a key in it.
    var couldHoldKey: Bool {
        let nonceKeyAndTag = 12 + 32 + 16
        guard bytes.count == 1 + Self.saltSize + nonceKeyAndTag else { return false }
        return !needsPassphrase || Scrypt(logN: bytes[0]) != nil
    }

    /// Returns nil if the passphrase is wrong or the box was altered.
    func open(passphrase: Secret?, label: Bytes) throws -> Secret? {
        let head = Bytes(bytes.prefix(1 + Self.saltSize))
        guard bytes.count > head.count else { return nil }
        return try Self.cipher(head, passphrase).unbox(bytes.dropFirst(head.count), associated: label + head)
    }

    private static func cipher(_ head: Bytes, _ passphrase: Secret?) throws -> AEAD {
        let salt = Bytes(head.dropFirst())
        guard let passphrase else { return try AEAD(key: try hmac(salt, "mayfly/1 no passphrase".bytes)) }
        guard let cost = Scrypt(logN: head[0]) else {
            throw Failure(
                .badInput, "the file asks for a scrypt cost of 2^\(head[0]); the limit is 2^\(Scrypt.maximumLogN)",
                hint: "it is damaged or not mayfly's; try another copy")
        }
        return try AEAD(key: try cost.key(from: passphrase, salt: salt))
    }
}
