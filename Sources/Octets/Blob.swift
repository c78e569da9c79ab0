/// Bytes that can be read at any offset, from any thread.
public protocol ByteStore: AnyObject {
    /// Exactly the bytes in `range`.
    func read(_ range: Range<Int>) throws -> Chunk
}

/// A stretch of a store: a whole mail or one part of it, whether in memory, in a file or in a spool.
public struct Blob {
    private let store: any ByteStore
    private let range: Range<Int>

    public init(_ store: any ByteStore, count: Int) { self.init(store, range: 0..<count) }
    public init(_ bytes: Bytes) { self = Buffer(bytes).blob }

    private init(_ store: any ByteStore, range: Range<Int>) {
        self.store = store
        self.range = range
    }

    public var count: Int { range.count }

    /// The stretch between two offsets, which are clamped to the blob.
    public func slice(from start: Int, to end: Int = .max) -> Blob {
        let end = min(max(end, 0), count)
        let start = min(max(start, 0), end)
        return Blob(store, range: range.lowerBound + start..<range.lowerBound + end)
    }

    public func read() throws -> Chunk { try store.read(range) }
    public func prefix(_ count: Int) throws -> Chunk { try slice(from: 0, to: count).read() }

    public func source(chunkSize: Int = streamChunkSize) -> any ByteSource {
        var offset = 0
        return Producer {
            guard offset < count else { return nil }
            defer { offset += chunkSize }
            return try slice(from: offset, to: offset + chunkSize).read()
        }
    }

    public func copy(to sink: any ByteSink) throws { try source().copy(to: sink) }
}

/// A sink whose bytes can be read back.
public protocol BlobWriter: ByteSink {
    var blob: Blob { get }
}

/// Bytes collected in memory.
public final class Buffer: BlobWriter, ByteStore {
    public private(set) var bytes: Bytes

    public init(_ bytes: Bytes = []) { self.bytes = bytes }

    /// Reserves room once, so that a large mail is never held twice while the buffer grows.
    public init(capacity: Int) {
        bytes = []
        bytes.reserveForFilling(capacity)
    }

    public var blob: Blob { Blob(self, count: bytes.count) }

    public func write(_ chunk: Chunk) { bytes += chunk }

    public func overwrite(at offset: Int, with new: Bytes) {
        bytes.replaceSubrange(offset..<offset + new.count, with: new)
    }
    public func read(_ range: Range<Int>) -> Chunk { bytes[range] }
}

extension UnsafeMutableRawPointer {
    fileprivate func alignedUp(toMultipleOf size: Int) -> UnsafeMutableRawPointer {
        self + (size - Int(bitPattern: self) % size) % size
    }
}
