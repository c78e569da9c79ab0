internal import CPlatform
import Glibc

/// A socket to a helper that cleans up after us. The helper sees it close however we end, and a fatal signal
/// waits for the helper to finish before it takes effect.
public final class Lifeline {
    public let socket: File

    public init(_ socket: File) { self.socket = socket }

    /// Call this only once the helper alone holds the other end, or a signal would wait for ever.
    public func awaitOnSignal() throws { try systemCall("open another view") { mf_await_on_signal(socket.descriptor) } }

    deinit { mf_forget_on_signal(socket.descriptor) }

    public static func make() throws -> (ours: Lifeline, theirs: File) {
        let (ours, theirs) = try File.socketPair()
        return (Lifeline(ours), theirs)
    }

    public func hangUp() { shutdown(socket.descriptor, Int32(SHUT_WR)) }
}
