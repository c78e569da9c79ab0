import Glibc
import Octets

/// Key material. It lives in memory that is locked against swapping where the system allows, and is wiped when
/// released. It is filled in place, because an `Array` or a `String` would leave copies behind.
public final class Secret: @unchecked Sendable {
    private let storage: UnsafeMutableRawPointer
    public let count: Int

    /// `fill` starts from zeros.
    public init(count: Int, fill: (UnsafeMutableRawBufferPointer) throws -> Void) throws {
        storage = try SecretMemory.shared.allocate(count)
        self.count = count
        try fill(UnsafeMutableRawBufferPointer(start: storage, count: count))
    }

    deinit { SecretMemory.shared.release(storage, count) }

    public convenience init(joining pieces: [any SecretPiece]) throws {
        try self.init(count: pieces.reduce(0) { $0 + $1.count }) { buffer in
            var offset = 0
            for piece in pieces {
                piece.withRawBytes { UnsafeMutableRawBufferPointer(rebasing: buffer[offset...]).copyMemory(from: $0) }
                offset += piece.count
            }
        }
    }

    public convenience init(_ pieces: any SecretPiece...) throws { try self.init(joining: pieces) }

    public static func random(count: Int = 32) throws -> Secret { try Secret(count: count, fill: fillRandomly) }

    public subscript(index: Int) -> UInt8 { UnsafeRawBufferPointer(start: storage, count: count)[index] }

    public func slice(_ range: Range<Int>) throws -> Secret {
        precondition(range.lowerBound >= 0 && range.upperBound <= count)
        return try Secret(count: range.count) {
            $0.copyMemory(from: UnsafeRawBufferPointer(start: storage + range.lowerBound, count: range.count))
        }
    }

    /// Copies out a stretch that is not secret.
    public func reveal(_ range: Range<Int>) -> Bytes {
        precondition(range.lowerBound >= 0 && range.upperBound <= count)
        return Bytes(UnsafeRawBufferPointer(start: storage + range.lowerBound, count: range.count))
    }

    /// Text as an editor saved it, less the mark that says UTF-8.
    public func withoutByteOrderMark() throws -> Secret {
        let isMarked = (0..<count).lazy.map { self[$0] }.starts(with: Chunk.utf8Mark)
        return isMarked ? try slice(Chunk.utf8Mark.count..<count) : self
    }

    public func xor(_ other: Secret) throws -> Secret {
        precondition(other.count == count)
        return try Secret(count: count) { for index in 0..<count { $0[index] = self[index] ^ other[index] } }
    }
}

/// Bytes, secret or not, that cryptography can take without copying them.
public protocol SecretPiece {
    var count: Int { get }
    /// This access is for the modules that wrap C.
    func withRawBytes<Result>(_ body: (UnsafeRawBufferPointer) throws -> Result) rethrows -> Result
}

extension Secret: SecretPiece {
    public func withRawBytes<Result>(_ body: (UnsafeRawBufferPointer) throws -> Result) rethrows -> Result {
        try withExtendedLifetime(self) { try body(UnsafeRawBufferPointer(start: storage, count: count)) }
    }
}

extension Bytes: SecretPiece {
    public func withRawBytes<Result>(_ body: (UnsafeRawBufferPointer) throws -> Result) rethrows -> Result {
        try withUnsafeBytes(body)
    }
}

extension Chunk: SecretPiece {
    public func withRawBytes<Result>(_ body: (UnsafeRawBufferPointer) throws -> Result) rethrows -> Result {
        try withUnsafeBytes(body)
    }
}
