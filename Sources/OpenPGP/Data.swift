internal import CGPGME
import Glibc
import Octets
import Platform

/// Lends bytes to GPGME without copying them.
func withInput<Result>(_ bytes: any SecretPiece, _ body: (gpgme_data_t?) throws -> Result) throws -> Result {
    try bytes.withRawBytes { raw in
        var data: gpgme_data_t?
        let start = raw.baseAddress?.assumingMemoryBound(to: CChar.self)
        try check(
            raw.isEmpty ? gpgme_data_new(&data) : gpgme_data_new_from_mem(&data, start, raw.count, 0), "take input")
        defer { gpgme_data_release(data) }
        return try body(data)
    }
}

/// Takes GPGME's output, and fails the operation at once when there is too much. GnuPG's own limit would cut the
/// output short and report success.
final class Output {
    private(set) var data: gpgme_data_t?
    private(set) var count = 0
    private(set) var overflowed = false
    private let limit: Int
    private let consume: (UnsafeRawBufferPointer, Int) -> Void
    private let callbacks = UnsafeMutablePointer<gpgme_data_cbs>.allocate(capacity: 1)

    /// - Parameter consume: given each piece and its offset.
    init(limit: Int, consume: @escaping (UnsafeRawBufferPointer, Int) -> Void) throws {
        self.limit = limit
        self.consume = consume
        callbacks.initialize(to: gpgme_data_cbs())
        callbacks.pointee.write = { handle, bytes, count in
            guard let handle else { return -1 }
            return Unmanaged<Output>.fromOpaque(handle).takeUnretainedValue().write(
                UnsafeRawBufferPointer(start: bytes, count: count))
        }
        try check(gpgme_data_new_from_cbs(&data, callbacks, Unmanaged.passUnretained(self).toOpaque()), "give output")
    }

    convenience init(into buffer: Buffer, limit: Int) throws {
        try self.init(limit: limit) { piece, _ in buffer.write(Chunk(piece)) }
    }

    deinit {
        gpgme_data_release(data)
        callbacks.deallocate()
    }

    private func write(_ piece: UnsafeRawBufferPointer) -> Int {
        guard piece.count <= limit - count else {
            overflowed = true
            gpgme_err_set_errno(EFBIG)
            return -1
        }
        consume(piece, count)
        count += piece.count
        return piece.count
    }
}

/// What an operation writes.
func collect(limit: Int = 1 << 30, _ operation: (gpgme_data_t?) throws -> Void) throws -> Bytes {
    let buffer = Buffer()
    let output = try Output(into: buffer, limit: limit)
    try withExtendedLifetime(output) { try operation(output.data) }
    return buffer.bytes
}

/// What an operation writes, straight into locked memory.
func collectSecret(_ operation: (gpgme_data_t?) throws -> Void) throws -> Secret {
    var count = 0
    let room = try Secret(count: 1 << 20) { room in
        let output = try Output(limit: room.count) {
            UnsafeMutableRawBufferPointer(rebasing: room[$1...]).copyMemory(from: $0)
        }
        try operation(output.data)
        count = output.count
    }
    return try room.slice(0..<count)
}
