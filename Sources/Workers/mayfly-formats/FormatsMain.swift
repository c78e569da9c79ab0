import Glibc
import Octets
import Platform
import WorkerProtocol

/// The parser of the rarer formats. It is apart from mayfly-parser, whose start its libraries would slow.
///
/// It answers one request and ends, so that a library which reads past a buffer finds nothing of another mail there.
@main
enum FormatsMain {
    static func main() {
        do {
            let channel = try Worker.begin()
            let request = try channel.receive(limit: RequestLimit.size)
            // mayfly ends a worker that overruns. This is for one that has outlived it.
            signal(SIGALRM, SIG_DFL)
            alarm(UInt32(2 * RequestLimit.secondsToUnwrap(size: request.count)))
            try channel.send(try FormatResponder.answer(request))
            _exit(0)
        } catch {
            _exit(error as? Channel.Fault == .closed ? 0 : 1)
        }
    }
}
