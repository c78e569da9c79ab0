/// Many short runs of bytes, one behind the other, in less than half the memory that an array for each would take.
public struct PackedBytes: Sendable {
    @usableFromInline var bytes = Bytes()
    @usableFromInline var ends: [Int] = []

    /// Room that is not used costs nothing.
    public init(capacity: Int, likelySize: Int) {
        bytes.reserveForFilling(capacity * likelySize)
        ends.reserveCapacity(capacity)
    }

    /// Returns the number to ask for it by.
    @discardableResult
    public mutating func append(_ run: UnsafeRawBufferPointer) -> Int {
        bytes.append(contentsOf: run.assumingMemoryBound(to: UInt8.self))
        ends.append(bytes.count)
        return ends.count - 1
    }

    @inlinable
    public func reading<Result>(_ number: Int, _ body: (UnsafeRawBufferPointer) -> Result) -> Result {
        let range = (number == 0 ? 0 : ends[number - 1])..<ends[number]
        return bytes.withUnsafeBytes { body(UnsafeRawBufferPointer(rebasing: $0[range])) }
    }
}
