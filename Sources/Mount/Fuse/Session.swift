internal import CFuse
import Glibc
import Octets
import Platform

/// libfuse, on a device that another process has mounted.
final class Session {
    private static let failure = Failure(.tryAgain, "libfuse could not start", hint: "try again")

    private let answering: Answering
    private let session: OpaquePointer
    private var buffer = fuse_buf()

    init(on device: File, _ answering: Answering) throws {
        self.answering = answering
        // A request is withdrawn when its caller is killed, so a read may find none.
        try systemCall("use \(device.name)") { fcntl(device.descriptor, F_SETFL, O_NONBLOCK) }
        var table = fuse_lowlevel_ops.answering
        var arguments = fuse_args()
        defer { fuse_opt_free_args(&arguments) }
        let size = MemoryLayout<fuse_lowlevel_ops>.size
        guard fuse_opt_add_arg(&arguments, "mayfly") == 0,
            let session = mf_fuse_session_new(&arguments, &table, size, Unmanaged.passUnretained(answering).toOpaque())
        else { throw Self.failure }
        self.session = session
        // libfuse closes the descriptor that it is given.
        let copy = try systemCall("use \(device.name)") { fcntl(device.descriptor, F_DUPFD_CLOEXEC, 0) }
        guard mf_fuse_session_use(session, copy) == 0 else { throw Self.failure }
    }

    deinit {
        free(buffer.mem)
        fuse_session_destroy(session)
    }

    /// Whether the mount has gone.
    var hasEnded: Bool { fuse_session_exited(session) != 0 }

    /// Answers a request, if one is waiting.
    func answerNext() throws -> Bool {
        let size = fuse_session_receive_buf(session, &buffer)
        guard size > 0 else {
            if [0, -EAGAIN, -EINTR].contains(size) { return false }
            throw Failure(errno: -size, "serve the mount")
        }
        fuse_session_process_buf(session, &buffer)
        return true
    }
}
