import Glibc
import Octets
import Platform
import WorkerProtocol

/// The process in which C libraries meet strangers' bytes. It holds no key, and mayfly checks all that it says.
@main
enum ParserMain {
    static func main() {
        do {
            try serve(try Worker.begin())
        } catch {
            // There is nothing to save, and the libraries' exit handlers would only take time.
            _exit(error as? Channel.Fault == .closed ? 0 : 1)
        }
    }

    private static func serve(_ channel: Channel) throws {
        // An empty answer tells mayfly that the request has overrun its time.
        signal(SIGPROF) { _ in
            var length: UInt32 = 0
            _exit(write(STDIN_FILENO, &length, 4) == 4 ? 0 : 1)
        }
        let responder = Responder()
        while true {
            let request = try channel.receive(limit: RequestLimit.size)
            try limitProcessorTime(seconds: RequestLimit.secondsToParse(size: request.count))
            let answer = try responder.answer(request)
            try limitProcessorTime(seconds: 0)
            try channel.send(answer)
        }
    }

    /// Zero lifts the limit.
    private static func limitProcessorTime(seconds: Int) throws {
        var timer = itimerval(it_interval: timeval(), it_value: timeval(tv_sec: seconds, tv_usec: 0))
        guard setitimer(__itimer_which_t(ITIMER_PROF.rawValue), &timer, nil) == 0 else { throw LibraryFault() }
    }
}
