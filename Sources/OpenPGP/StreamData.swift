internal import CGPGME
import Glibc
import Octets

/// One of our streams as GPGME's data, for mail that is too large to hold.
final class StreamData {
    private(set) var data: gpgme_data_t?
    /// What the stream threw, which GPGME reports only as an I/O error.
    private(set) var failure: (any Error)?
    private let transfer: (UnsafeMutableRawBufferPointer) throws -> Int
    private let callbacks = UnsafeMutablePointer<gpgme_data_cbs>.allocate(capacity: 1)

    convenience init(reading source: any ByteSource) throws {
        let input = BufferedSource(source)
        var callbacks = gpgme_data_cbs()
        callbacks.read = { StreamData.call($0, $1, $2) }
        try self.init(callbacks) { room in
            let chunk = try input.next(atMost: room.count) ?? []
            room.copyBytes(from: chunk)
            return chunk.count
        }
    }

    convenience init(writing sink: any ByteSink) throws {
        var callbacks = gpgme_data_cbs()
        callbacks.write = { StreamData.call($0, UnsafeMutableRawPointer(mutating: $1), $2) }
        try self.init(callbacks) { piece in
            try sink.write(Bytes(piece))
            return piece.count
        }
    }

    private init(_ chosen: gpgme_data_cbs, transfer: @escaping (UnsafeMutableRawBufferPointer) throws -> Int) throws {
        self.transfer = transfer
        callbacks.initialize(to: chosen)
        try check(gpgme_data_new_from_cbs(&data, callbacks, Unmanaged.passUnretained(self).toOpaque()), "take a stream")
    }

    deinit {
        gpgme_data_release(data)
        callbacks.deallocate()
    }

    private static func call(_ handle: UnsafeMutableRawPointer?, _ start: UnsafeMutableRawPointer?, _ count: Int) -> Int
    {
        guard let handle else { return -1 }
        let stream = Unmanaged<StreamData>.fromOpaque(handle).takeUnretainedValue()
        do {
            return try stream.transfer(UnsafeMutableRawBufferPointer(start: start, count: count))
        } catch {
            stream.failure = error
            gpgme_err_set_errno(EIO)
            return -1
        }
    }
}
