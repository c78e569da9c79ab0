import Glibc
import Octets

/// Messages to and from another process of ours: each is a 32-bit length, then its bytes. Whatever arrives is input
/// like any other, since the sender may have been taken over.
public final class Channel {
    public enum Fault: Error, Equatable {
        case closed
        case overdue
        case tooLarge
    }

    private let socket: File
    /// The deadline goes by `Clock.uptimeMilliseconds`. Nil waits for ever.
    public var deadline: Int?

    public init(_ socket: File) { self.socket = socket }

    /// One message of the pieces joined. A secret among them is not copied.
    public func send(_ pieces: any SecretPiece...) throws {
        guard let count = UInt32(exactly: pieces.reduce(0) { $0 + $1.count }) else { throw Fault.tooLarge }
        var pending = count.bigEndianBytes
        for piece in pieces {
            // Small messages go in one call, so that the other side wakes once.
            guard piece is Secret || piece.count > streamChunkSize else {
                piece.withRawBytes { pending += $0 }
                continue
            }
            try write(pending)
            try write(piece)
            pending = []
        }
        try write(pending)
    }

    public func receive(limit: Int) throws -> Bytes {
        let count = try receiveLength(limit: limit)
        return try Bytes(unsafeUninitializedCapacity: count) { buffer, filled in
            try fill(UnsafeMutableRawBufferPointer(start: buffer.baseAddress, count: count))
            filled = count
        }
    }

    public func isReadable(withinMilliseconds timeout: Int) -> Bool { socket.isReadable(withinMilliseconds: timeout) }

    /// Straight into locked memory.
    public func receiveSecret(limit: Int) throws -> Secret {
        try Secret(count: try receiveLength(limit: limit), fill: fill)
    }

    private func receiveLength(limit: Int) throws -> Int {
        var length: UInt32 = 0
        try wait(for: POLLIN)
        try withUnsafeMutableBytes(of: &length, fill)
        guard length.bigEndian <= limit else { throw Fault.tooLarge }
        return Int(length.bigEndian)
    }

    private func fill(_ buffer: UnsafeMutableRawBufferPointer) throws {
        guard let start = buffer.baseAddress else { return }
        try transfer(buffer.count, awaiting: POLLIN) { done in
            recv(socket.descriptor, start + done, buffer.count - done, Int32(MSG_DONTWAIT))
        }
    }

    private func write(_ piece: any SecretPiece) throws {
        try piece.withRawBytes { bytes in
            guard let start = bytes.baseAddress else { return }
            try transfer(bytes.count, awaiting: POLLOUT) { done in
                Glibc.send(socket.descriptor, start + done, bytes.count - done, Int32(MSG_DONTWAIT | MSG_NOSIGNAL))
            }
        }
    }

    /// - Parameter step: given how much is done, moves some more.
    private func transfer(_ count: Int, awaiting event: Int32, _ step: (Int) -> Int) throws {
        var done = 0
        while done < count {
            let moved = step(done)
            if moved > 0 {
                done += moved
                continue
            }
            guard moved < 0, errno == EAGAIN || errno == EINTR else { throw Fault.closed }
            try wait(for: event)
        }
    }

    private func wait(for event: Int32) throws {
        while true {
            let left = deadline.map { max($0 - Clock.uptimeMilliseconds, 0) }
            if socket.wait(for: event, milliseconds: left ?? -1) { return }
            if left == 0 { throw Fault.overdue }
        }
    }
}
