/// How much is read or written at a time: large enough to amortize calls, small enough to stay in the cache.
public let streamChunkSize: Int = 64 << 10

/// Bytes that are read once, in order.
public protocol ByteSource: AnyObject {
    /// The next bytes, never empty, or nil at the end.
    func next() throws -> Chunk?
}

public protocol ByteSink: AnyObject {
    func write(_ chunk: Chunk) throws
}

extension ByteSink {
    public func write(_ bytes: Bytes) throws { try write(bytes[...]) }
    public func write(_ text: String) throws { try write(text.chunk) }
}

extension ByteSource {
    public func copy(to sink: any ByteSink) throws {
        while let chunk = try next() { try sink.write(chunk) }
    }

    public func drain() throws {
        while try next() != nil {}
    }

    /// Everything that is left, or nil if that is more than `limit` bytes.
    public func readAll(limit: Int) throws -> Bytes? {
        var all = Bytes()
        while let chunk = try next() {
            guard chunk.count <= limit - all.count else { return nil }
            all += chunk
        }
        return all
    }
}

/// A source made from a function.
public final class Producer: ByteSource {
    private let produce: () throws -> Chunk?

    /// `produce` may return empty chunks, which are skipped.
    public init(_ produce: @escaping () throws -> Chunk?) { self.produce = produce }

    public convenience init(joining sources: [any ByteSource]) {
        var remaining = sources[...]
        self.init {
            while let source = remaining.first {
                if let chunk = try source.next() { return chunk }
                remaining.removeFirst()
            }
            return nil
        }
    }

    public func next() throws -> Chunk? {
        while let chunk = try produce() {
            if !chunk.isEmpty { return chunk }
        }
        return nil
    }
}

/// A sink made from a function.
public final class Consumer: ByteSink {
    private let consume: (Chunk) throws -> Void

    public init(_ consume: @escaping (Chunk) throws -> Void) { self.consume = consume }

    public func write(_ chunk: Chunk) throws { try consume(chunk) }
}

/// A source that can also be read in exact amounts.
public final class BufferedSource: ByteSource {
    private let source: any ByteSource
    private var pending: Chunk = []

    public init(_ source: any ByteSource) { self.source = source }

    public func next() throws -> Chunk? { try next(atMost: .max) }

    /// Up to `limit` bytes, without copying; nil at the end.
    public func next(atMost limit: Int) throws -> Chunk? {
        guard try !isAtEnd() else { return nil }
        let chunk = pending.prefix(limit)
        pending = pending[chunk.endIndex...]
        return chunk
    }

    /// `count` bytes, or fewer only at the end.
    public func read(_ count: Int) throws -> Chunk {
        guard count > 0, let first = try next(atMost: count) else { return [] }
        if first.count == count { return first }
        var joined = Bytes()
        joined.reserveCapacity(min(count, 2 * streamChunkSize))
        joined += first
        while joined.count < count, let more = try next(atMost: count - joined.count) { joined += more }
        return joined[...]
    }

    public func isAtEnd() throws -> Bool {
        if pending.isEmpty { pending = try source.next() ?? [] }
        return pending.isEmpty
    }
}
