import Octets
import Platform

/// Where a record is kept. A group can be destroyed as a whole.
public struct RecordKey: Hashable, Sendable {
    public let group: Bytes
    public let name: Bytes

    public init(group: Bytes, name: Bytes) {
        self.group = group
        self.name = name
    }

    public init(group: String, name: String) { self.init(group: group.bytes, name: name.bytes) }
}

/// Durable storage for secrets, in which a replaced or removed value is gone for good.
public protocol RecordStore: AnyObject, Sendable {
    func read(_ key: RecordKey) throws -> Secret?
    func write(_ value: any SecretPiece, at key: RecordKey) throws
    func remove(_ key: RecordKey) throws
    func removeGroup(_ group: Bytes) throws
    /// Keeps out releases that would misread the records, as part of the transaction that writes them.
    func setVersion(_ suite: Suite) throws
    /// Runs `body` under an exclusive lock. Its changes are durable when it returns, and undone if it throws.
    /// A transaction inside another is part of it.
    func transaction<Result>(_ body: () throws -> Result) throws -> Result
}

extension RecordStore {
    public func read<Value>(_ key: RecordKey, as decode: (inout ByteReader) throws -> Value) throws -> Value? {
        try read(key)?.decoded(by: decode)
    }

    public func contains(_ key: RecordKey) throws -> Bool { try read(key) != nil }
}

extension Secret {
    /// Decodes a record that holds no key.
    public func decoded<Value>(by decode: (inout ByteReader) throws -> Value) throws -> Value {
        var reader = ByteReader(reveal(0..<count)[...], shortfall: Failure.damagedRecord)
        return try decode(&reader)
    }
}

extension Failure {
    public static let damagedRecord = Failure(
        .badInput, "a record in the vault or the ticket state is damaged",
        hint: "check the disk; 'mayfly restore FILE' brings back a backup")
}

/// `ByteReader` for records that hold keys, which stay in locked memory.
public struct SecretReader {
    private let record: Secret
    private var offset = 0

    public init(_ record: Secret) { self.record = record }

    public var isAtEnd: Bool { offset == record.count }

    /// Passes over the next byte if it is `mark`, and tells whether it was.
    public mutating func skip(_ mark: UInt8) -> Bool {
        guard !isAtEnd, record[offset] == mark else { return false }
        offset += 1
        return true
    }

    public mutating func secret(_ count: Int) throws -> Secret { try record.slice(try advance(count)) }
    public mutating func bytes(_ count: Int) throws -> Bytes { record.reveal(try advance(count)) }

    public mutating func number<Number: FixedWidthInteger & UnsignedInteger>(
        _ type: Number.Type = Number.self
    ) throws -> Number {
        try bytes(Number.bitWidth / 8).reduce(0) { $0 << 8 | Number($1) }
    }

    public mutating func rest() throws -> Secret { try secret(record.count - offset) }

    private mutating func advance(_ count: Int) throws -> Range<Int> {
        guard count <= record.count - offset else { throw Failure.damagedRecord }
        offset += count
        return offset - count..<offset
    }
}
