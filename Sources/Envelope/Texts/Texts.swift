import Crypto
import Octets
import Platform

/// Pairing with one contact, and the texts that then pass between us.
public struct Texts {
    private static let linePrefix = "mf1"
    /// Each pairing leaves a receiving chain behind until a text opens under a newer one.
    private static let maximumReceivingChains = 8

    private let store: any RecordStore
    private let identity: PrivateKey
    private let contact: Bytes

    public init(store: any RecordStore, identity: PrivateKey, contact: Bytes) {
        self.store = store
        self.identity = identity
        self.contact = contact
    }

    public func isPaired() throws -> Bool { try store.contains(key("sending")) }

    /// Our line, which stays the same until the pairing completes.
    public func offer() throws -> String { try store.transaction { try pending().line } }

    /// Completes the pairing with their line, and returns ours.
    public func complete(with theirLine: String) throws -> String {
        let theirs = try verifiedKey(in: theirLine)
        return try store.transaction {
            let seen = key("seen", theirs.compressed)
            guard try !store.contains(seen) else { throw TextFault.pairingLineSeenBefore }
            try store.write(Bytes(), at: seen)
            let (ours, line) = try pending()
            let shared = try ours.agree(with: theirs)
            let (us, them) = ((identity.publicKey.point, ours.publicKey.compressed), (contact, theirs.compressed))
            func chain(from: (id: Bytes, key: Bytes), to: (id: Bytes, key: Bytes)) throws -> TextChain {
                let info = Bytes(["mayfly/1 text".bytes, from.id, to.id, from.key, to.key].joined())
                return TextChain(start: try HKDF.derive(from: shared, info: info))
            }
            try save([try chain(from: us, to: them)], as: "sending")
            let receiving = [try chain(from: them, to: us)] + (try chains("receiving"))
            try save(Array(receiving.prefix(Self.maximumReceivingChains)), as: "receiving")
            try store.remove(key("pending"))
            return line
        }
    }

    public func seal(_ text: PlainText) throws -> SealedText {
        try store.transaction {
            guard var chain = try chains("sending").first else { throw TextFault.notPaired }
            let sealed = try SealedText(text, key: try chain.nextKey())
            try save([chain], as: "sending")
            return sealed
        }
    }

    /// Returns nil, with nothing changed, if the text is not a new one from this contact.
    public func open(_ sealed: SealedText) throws -> String? {
        try store.transaction {
            var receiving = try chains("receiving")
            for index in receiving.indices {
                guard let text = try receiving[index].open(sealed) else { continue }
                try save(Array(receiving[...index]), as: "receiving")
                return text
            }
            return nil
        }
    }

    /// Starts a pairing with a given key.
    @discardableResult
    func begin(with ephemeral: PrivateKey) throws -> String {
        let compressed = ephemeral.publicKey.compressed
        let signature = try identity.sign(Self.signedBytes(from: identity.publicKey.point, to: contact, compressed))
        let line = Self.linePrefix + Base64.encode(compressed + signature).prefix { $0 != "=" }
        try store.write(try Secret(try ephemeral.stored(), line.bytes), at: key("pending"))
        return line
    }

    private func pending() throws -> (key: PrivateKey, line: String) {
        guard let record = try store.read(key("pending")) else {
            let ephemeral = try PrivateKey()
            return (ephemeral, try begin(with: ephemeral))
        }
        var reader = SecretReader(record)
        let ephemeral = try PrivateKey(stored: try reader.secret(PrivateKey.storedSize))
        return (ephemeral, try reader.bytes(record.count - PrivateKey.storedSize).text)
    }

    private func verifiedKey(in pasted: String) throws -> PublicKey {
        let line = pasted.bytes.filter(Base64.isDigit)[...]
        let bytes = Base64.decode(line.dropFirst(Self.linePrefix.count))
        let compressed = Bytes(bytes.prefix(PublicKey.compressedSize))
        guard line.starts(caseless: Self.linePrefix), bytes.count == PublicKey.compressedSize + PublicKey.signatureSize
        else { throw TextFault.notAPairingLine }
        let signed = Self.signedBytes(from: contact, to: identity.publicKey.point, compressed)
        guard let signer = try PublicKey(point: contact),
            try signer.verifies(bytes.suffix(PublicKey.signatureSize), over: signed),
            let key = try PublicKey(compressed: compressed)
        else { throw TextFault.foreignPairingLine }
        return key
    }

    private static func signedBytes(from: Bytes, to: Bytes, _ compressed: Bytes) -> Bytes {
        from + to + compressed + "mayfly/1 pair".bytes
    }

    /// Returns the chains, newest first.
    private func chains(_ name: String) throws -> [TextChain] {
        guard let record = try store.read(key(name)) else { return [] }
        var reader = SecretReader(record)
        var chains: [TextChain] = []
        while !reader.isAtEnd { chains.append(try TextChain(reading: &reader)) }
        return chains
    }

    private func save(_ chains: [TextChain], as name: String) throws {
        try store.write(try Secret(joining: chains.flatMap(\.encoded)), at: key(name))
    }

    private func key(_ kind: String, _ name: Bytes = []) -> RecordKey {
        RecordKey(group: Peer.group(contact), name: "text \(kind)".bytes + name)
    }
}
