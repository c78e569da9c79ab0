import Glibc
import Octets
import ParserProtocol
import Platform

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
        // Whoever started mayfly may have had it ignored.
        signal(SIGALRM, SIG_DFL)
        let responder = Responder()
        while true {
            let request = try channel.receive(limit: RequestLimit.size)
            // mayfly ends a parser that overruns. This is for one that has outlived it.
            alarm(UInt32(2 * RequestLimit.seconds(forSize: request.count)))
            let answer = try responder.answer(request)
            alarm(0)
            try channel.send(answer)
        }
    }
}
