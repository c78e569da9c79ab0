internal import CPlatform
import Glibc

/// A socket to a helper that cleans up after us. The helper sees it close however we end, and a fatal signal
/// waits for the helper to finish before it takes effect.
public final class Lifeline {
    public let socket: File

    private init(_ socket: File) throws {
        self.socket = socket
        try systemCall("open another view") { mf_await_on_signal(socket.descriptor) }
    }

    deinit { mf_forget_on_signal(socket.descriptor) }

    public static func make() throws -> (ours: Lifeline, theirs: File) {
        var ends: [Int32] = [0, 0]
        let type = Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue)
        try systemCall("make a socket") { socketpair(AF_UNIX, type, 0, &ends) }
        let theirs = File(descriptor: ends[1], name: "a socket")
        return (try Lifeline(File(descriptor: ends[0], name: "a socket")), theirs)
    }

    public func hangUp() { shutdown(socket.descriptor, Int32(SHUT_WR)) }
}
