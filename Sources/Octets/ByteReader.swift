/// Takes fields off the front of some bytes, and throws `shortfall` when they run out.
public struct ByteReader {
    public private(set) var rest: Chunk
    private let shortfall: any Error

    public init(_ bytes: Chunk, shortfall: any Error) {
        rest = bytes
        self.shortfall = shortfall
    }

    public var isAtEnd: Bool { rest.isEmpty }

    public mutating func take(_ count: Int) throws -> Chunk {
        guard count >= 0, count <= rest.count else { throw shortfall }
        defer { rest = rest.dropFirst(count) }
        return rest.prefix(count)
    }

    public mutating func bytes(_ count: Int) throws -> Bytes { Bytes(try take(count)) }

    /// A big-endian number.
    @inlinable public mutating func number<Number: FixedWidthInteger & UnsignedInteger>(
        _ type: Number.Type = Number.self
    ) throws -> Number {
        try take(Number.bitWidth / 8).reduce(0) { $0 << 8 | Number($1) }
    }

    public mutating func flag() throws -> Bool { try number(UInt8.self) != 0 }

    /// A field written by `Bytes.append(field:)`.
    public mutating func field() throws -> Bytes { try bytes(Int(try number(UInt32.self))) }

    public mutating func string() throws -> String { try field().text }

    /// A list written by `Bytes.append(list:each:)`.
    public mutating func list<Element>(_ element: (inout ByteReader) throws -> Element) throws -> [Element] {
        var elements: [Element] = []
        for _ in 0..<(try number(UInt32.self)) { elements.append(try element(&self)) }
        return elements
    }
}

extension Bytes {
    public mutating func append(flag: Bool) { append(flag ? 1 : 0) }

    /// Appends a 32-bit length, then the bytes.
    public mutating func append(field: Bytes) {
        self += UInt32(field.count).bigEndianBytes
        self += field
    }

    public mutating func append(string: String) { append(field: string.bytes) }

    /// Appends a 32-bit count, then each element.
    public mutating func append<Item>(list: [Item], each write: (inout Bytes, Item) -> Void) {
        self += UInt32(list.count).bigEndianBytes
        for item in list { write(&self, item) }
    }
}
