import Crypto
import Octets
import Platform

/// A binary tree of keys, 32 deep, from which single leaves can be destroyed.
///
/// The stored records form a trie. Each puncture adds one record, named for the node that it replaced, with the
/// siblings along the path from that node to the slot. A sibling that a later puncture replaces is zeroed there, and
/// gets a record in turn. So a letter costs about 1 KiB, and finding a leaf reads a logarithmic number of records.
struct PuncturableTree {
    let store: any RecordStore
    let group: Bytes
    let name: Bytes

    private static let depth = 32

    /// The stored node that covers a slot.
    private struct Cover {
        let node: Secret
        let depth: Int
        /// The record that holds the node, as it will be without it.
        let holder: RecordKey
        let holderWithoutNode: () throws -> Secret?
    }

    func buildTrees(root: Secret) throws { try store.write(root, at: rootKey) }

    /// Returns nil if the slot was punctured.
    func leaf(_ slot: UInt32) throws -> Secret? {
        try cover(of: slot).map { try Self.leaf(slot, under: $0.node, at: $0.depth) }
    }

    static func leaf(_ slot: UInt32, under node: Secret, at level: Int = 0) throws -> Secret {
        try (level..<depth).reduce(node) { try hmac($0, [bit(slot, at: $1)]) }
    }

    /// Destroys a leaf, and returns it for its one use. Nil if it was gone already.
    @discardableResult
    func puncture(_ slot: UInt32) throws -> Secret? {
        guard let cover = try cover(of: slot) else { return nil }
        var node = cover.node
        var record: [any SecretPiece] = [slot.bigEndianBytes]
        for level in cover.depth..<Self.depth {
            record.append(try hmac(node, [1 - Self.bit(slot, at: level)]))
            node = try hmac(node, [Self.bit(slot, at: level)])
        }
        if let remainder = try cover.holderWithoutNode() {
            try store.write(remainder, at: cover.holder)
        } else {
            try store.remove(cover.holder)
        }
        try store.write(try Secret(joining: record), at: pathKey(slot, depth: cover.depth))
        return node
    }

    private func cover(of slot: UInt32) throws -> Cover? {
        if let root = try store.read(rootKey) { return Cover(node: root, depth: 0, holder: rootKey) { nil } }
        var depth = 0
        while let record = try store.read(pathKey(slot, depth: depth)) {
            var reader = SecretReader(record)
            let fork = (try reader.number(UInt32.self) ^ slot).leadingZeroBitCount
            if fork == Self.depth { return nil }
            guard fork >= depth else { throw Failure.damagedRecord }
            let before = try reader.secret((fork - depth) * Format.keySize)
            let (sibling, after) = (try reader.secret(Format.keySize), try reader.rest())
            let zeros = Bytes(zeros: Format.keySize)
            if !sibling.matches(zeros) {
                return Cover(node: sibling, depth: fork + 1, holder: pathKey(slot, depth: depth)) {
                    try Secret(record.reveal(0..<4), before, zeros, after)
                }
            }
            depth = fork + 1
        }
        return nil
    }

    private var rootKey: RecordKey { RecordKey(group: group, name: "root".bytes + name) }

    private func pathKey(_ slot: UInt32, depth: Int) -> RecordKey {
        RecordKey(
            group: group, name: "path".bytes + name + [UInt8(depth)] + (slot >> (Self.depth - depth)).bigEndianBytes)
    }

    private static func bit(_ slot: UInt32, at level: Int) -> UInt8 { UInt8(slot >> (depth - 1 - level) & 1) }
}
