// Our bytes and streams as GPGME's data, for the length of one operation.
internal import CGPGME
import Glibc
import Octets
import Platform
import WorkerProtocol

/// Lends bytes to GPGME without copying them.
func withData<Result>(lending bytes: any SecretPiece, _ body: (gpgme_data_t?) throws -> Result) throws -> Result {
    try bytes.withRawBytes { raw in
        var data: gpgme_data_t?
        let start = raw.baseAddress?.assumingMemoryBound(to: CChar.self)
        try check(raw.isEmpty ? gpgme_data_new(&data) : gpgme_data_new_from_mem(&data, start, raw.count, 0))
        defer { gpgme_data_release(data) }
        return try body(data)
    }
}

func withData<Result>(reading source: any ByteSource, _ body: (gpgme_data_t?) throws -> Result) throws -> Result {
    let input = BufferedSource(source)
    let stream = Stream { room in
        let chunk = try input.next(atMost: room.count) ?? []
        room.copyBytes(from: chunk)
        return chunk.count
    }
    return try stream.lend(as: Stream.reading, body)
}

func withData<Result>(writing sink: any ByteSink, _ body: (gpgme_data_t?) throws -> Result) throws -> Result {
    let stream = Stream { piece in
        try sink.write(Bytes(piece))
        return piece.count
    }
    return try stream.lend(as: Stream.writing, body)
}

/// What an operation writes, straight into locked memory.
func collectSecret(_ operation: (gpgme_data_t?) throws -> Void) throws -> Secret {
    var count = 0
    let all = try Secret(count: GnuPGReply.maximumSecretSize) { room in
        let stream = Stream { piece in
            guard piece.count <= room.count - count else { throw Refusal(.noSpace) }
            UnsafeMutableRawBufferPointer(rebasing: room[count...]).copyMemory(from: UnsafeRawBufferPointer(piece))
            count += piece.count
            return piece.count
        }
        try stream.lend(as: Stream.writing, operation)
    }
    return try all.slice(0..<count)
}

/// A function that GPGME calls to read or to write.
private final class Stream {
    static var reading: gpgme_data_cbs {
        gpgme_data_cbs(read: { Stream.call($0, $1, $2) }, write: nil, seek: nil, release: nil)
    }

    static var writing: gpgme_data_cbs {
        gpgme_data_cbs(read: nil, write: { Stream.call($0, .init(mutating: $1), $2) }, seek: nil, release: nil)
    }

    private let transfer: (UnsafeMutableRawBufferPointer) throws -> Int
    /// What `transfer` threw, which GPGME reports only as an I/O error.
    private var failure: (any Error)?

    /// - Parameter transfer: returns how many bytes it has moved.
    init(_ transfer: @escaping (UnsafeMutableRawBufferPointer) throws -> Int) { self.transfer = transfer }

    func lend<Value>(as callbacks: gpgme_data_cbs, _ body: (gpgme_data_t?) throws -> Value) throws -> Value {
        var callbacks = callbacks
        // GPGME keeps both pointers.
        let result = try withUnsafeMutablePointer(to: &callbacks) { callbacks in
            var data: gpgme_data_t?
            try check(gpgme_data_new_from_cbs(&data, callbacks, Unmanaged.passUnretained(self).toOpaque()))
            defer { gpgme_data_release(data) }
            return Result { try body(data) }
        }
        if let failure { throw failure }
        return try result.get()
    }

    private static func call(_ handle: UnsafeMutableRawPointer?, _ start: UnsafeMutableRawPointer?, _ count: Int) -> Int
    {
        guard let handle else { return -1 }
        let stream = Unmanaged<Stream>.fromOpaque(handle).takeUnretainedValue()
        do {
            return try stream.transfer(UnsafeMutableRawBufferPointer(start: start, count: count))
        } catch {
            stream.failure = error
            gpgme_err_set_errno(EIO)
            return -1
        }
    }
}
