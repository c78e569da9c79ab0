import Octets

/// A value that passes between mayfly and a worker. Both are of one build, so the encoding is no promise. Reading one
/// checks it, since mail may have taken the worker over.
public protocol Wire {
    func write(to bytes: inout Bytes)
    init(from reader: inout ByteReader) throws
}

/// Bytes that are not the value which was expected.
public struct MalformedWire: Error {
    public init() {}
}

extension Wire {
    public var wireBytes: Bytes {
        var bytes = Bytes()
        write(to: &bytes)
        return bytes
    }

    /// Throws unless the bytes are exactly one value.
    public init(wireBytes: Chunk) throws {
        var reader = ByteReader(wireBytes, shortfall: MalformedWire())
        try self.init(from: &reader)
        guard reader.isAtEnd else { throw MalformedWire() }
    }
}

extension ByteReader {
    mutating func value<Value: Wire>() throws -> Value { try Value(from: &self) }

    mutating func choice<Choice: RawRepresentable<UInt8>>() throws -> Choice {
        guard let choice = Choice(rawValue: try number()) else { throw MalformedWire() }
        return choice
    }

    /// The count is checked first, since an element can take far more room in memory than it does here.
    mutating func values<Value: Wire>(atMost limit: Int) throws -> [Value] {
        let count: Int = try value()
        guard (0...limit).contains(count) else { throw MalformedWire() }
        return try (0..<count).map { _ in try value() }
    }
}

extension Bytes {
    mutating func append(values: [some Wire]) {
        values.count.write(to: &self)
        for value in values { value.write(to: &self) }
    }
}

extension Int: Wire {
    public func write(to bytes: inout Bytes) {
        withUnsafeBytes(of: Int64(self).bigEndian) { bytes += $0 }
    }

    public init(from reader: inout ByteReader) throws {
        self.init(truncatingIfNeeded: try reader.number(UInt64.self))
    }
}

extension Bytes: Wire {
    public func write(to bytes: inout Bytes) {
        count.write(to: &bytes)
        bytes += self
    }

    public init(from reader: inout ByteReader) throws { self = try reader.bytes(try reader.value()) }
}

extension String: Wire {
    public func write(to bytes: inout Bytes) {
        utf8.count.write(to: &bytes)
        bytes += utf8
    }

    /// The string is read like all text made from bytes, it is sound UTF-8 without long runs of accents.
    public init(from reader: inout ByteReader) throws { self = try reader.take(try reader.value()).text }
}

extension Optional: Wire where Wrapped: Wire {
    public func write(to bytes: inout Bytes) {
        bytes.append(flag: self != nil)
        self?.write(to: &bytes)
    }

    public init(from reader: inout ByteReader) throws {
        self = try reader.flag() ? .some(try Wrapped(from: &reader)) : .none
    }
}
