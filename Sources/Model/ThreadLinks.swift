import Octets

/// A message's place among others. Each name is a hash of a message ID.
public struct ThreadLinks: Equatable, Sendable {
    /// A hash of a Subject without its "Re:", whose lowest bit tells whether it had one.
    public struct Topic: Equatable, Sendable {
        public static let none: Topic = Topic(bits: 0)

        public let bits: Int

        public init(bits: Int) { self.bits = bits }
        public init(hash: Int, isReply: Bool) { bits = hash & ~1 | (isReply ? 1 : 0) }

        public var hash: Int { bits & ~1 }
        public var isReply: Bool { bits & 1 == 1 }
    }

    /// What answers call it.
    public let name: Int?
    /// A letter has a second ID, on its carrier.
    public let alias: Int?
    public let parent: Int?
    /// The earliest message that it knows of, which is itself if it has no parent.
    public let origin: Int
    /// The ancestors after `origin` and before `parent`, from the earliest.
    public var between: [Int] = []
    public var topic: Topic = .none

    public init(name: Int?, alias: Int?, parent: Int?, origin: Int) {
        self.name = name
        self.alias = alias
        self.parent = parent
        self.origin = origin
    }
}

/// A conversation: the hash of its first message's ID.
public struct ThreadID: Hashable, Sendable {
    public let number: Int

    public init(_ number: Int) { self.number = number }

    public init?(text: String) {
        guard text.utf8.count == 16, Bytes(hex: text) != nil, let bits = UInt(text, radix: 16) else { return nil }
        number = Int(bitPattern: bits)
    }

    public var text: String { number.bigEndianBytes.hex }
}
