import Crypto
import Octets
import Platform

/// The keys of the texts in one direction.
struct TextChain {
    /// How far ahead a reader looks, and how many skipped keys it keeps.
    static let window = 256

    private var chain: Secret
    /// Oldest first.
    private var skipped: [Secret] = []

    init(start: Secret) { chain = start }

    init(reading reader: inout SecretReader) throws {
        chain = try reader.secret(Format.keySize)
        for _ in 0..<(try reader.number(UInt16.self)) { skipped.append(try reader.secret(Format.keySize)) }
    }

    var encoded: [any SecretPiece] { [chain, UInt16(skipped.count).bigEndianBytes] + skipped }

    mutating func nextKey() throws -> Secret {
        let key = try hmac(chain, [1] as Bytes)
        chain = try hmac(chain, [2] as Bytes)
        return key
    }

    /// Opens a text and destroys its key. If no key fits, nothing changes.
    mutating func open(_ sealed: SealedText) throws -> String? {
        for (index, key) in skipped.enumerated() {
            guard let text = try sealed.open(key: key) else { continue }
            skipped.remove(at: index)
            return text
        }
        var ahead = self
        for _ in 0..<Self.window {
            let key = try ahead.nextKey()
            if let text = try sealed.open(key: key) {
                (chain, skipped) = (ahead.chain, ahead.skipped.suffix(Self.window))
                return text
            }
            ahead.skipped.append(key)
        }
        return nil
    }
}
