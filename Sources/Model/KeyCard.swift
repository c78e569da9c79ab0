import Octets

/// Tells contacts the hybrid key that goes with a subkey: `subkey point ‖ hybrid key ‖ signature`.
public struct KeyCard: Equatable, Sendable {
    public static let size: Int = 1378
    public static let armor: Armor = Armor("MAYFLY CARD")

    public let bytes: Bytes
    /// `isSuspended` is set while the contact's letters come without it, as they do from a system that could not read
    /// format 2.
    public var isSuspended = false

    /// Returns nil unless it has the size of one. Nothing else is checked.
    public init?(_ bytes: Bytes) {
        guard bytes.count == Self.size else { return nil }
        self.bytes = bytes
    }

    public var subkey: Bytes { Bytes(bytes.prefix(65)) }
    public var hybridKey: Bytes { Bytes(bytes.dropFirst(65).dropLast(64)) }
    public var signature: Bytes { Bytes(bytes.suffix(64)) }

    public var armored: String {
        Self.armor.beginLine + bytes.batches(of: 48).map { Base64.encode($0) + "\n" }.joined() + Self.armor.endLine
    }
}
