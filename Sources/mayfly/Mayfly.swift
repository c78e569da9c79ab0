import Octets
import OpenPGP
import Platform
import View

@main
enum Mayfly {
    static let version = "1.0.0"

    /// Everything is released, and so wiped and closed, before the process exits.
    static func main() { ThisProcess.exit(run(ThisProcess.arguments)) }

    private static func run(_ argv: [String]) -> Int32 {
        // Under the name sendmail, it is that command.
        let words = (Files.name(of: argv.first ?? "") == "sendmail" ? ["sendmail"] : []) + argv.dropFirst()
        var command: Command?
        do {
            try ThisProcess.harden()
            if words.first == Guardian.command {
                try Guardian.main(Array(words.dropFirst()))
            } else if words == ["--version"] {
                try Output.print(Help.version)
            } else if let topic = Help.topic(askedBy: words) {
                try Output.print(try Help.text(on: topic))
            } else {
                let found = try Arguments.findCommand(in: words)
                command = found.command
                // Delivery agents bounce or drop the mail on any other status.
                if found.command.manner == .delivery { ThisProcess.exitOnSignal(with: ExitCode.tryAgain.rawValue) }
                try perform(try Arguments(found.rest, for: found.command))
            }
            return ExitCode.success.rawValue
        } catch {
            return conclude(error, of: command)
        }
    }

    private static func perform(_ arguments: Arguments) throws {
        guard !arguments.has(.help) else { return try Output.print(Help.text(on: arguments.command)) }
        ReaderEnvironment.leave()
        Deadline.markProcess()
        // Clears what a crash left. `sweep` does so itself, to name each view.
        if arguments.command.name != "sweep" { _ = try? ViewRoot.sweep() }
        try arguments.command.run(Invocation(arguments))
    }

    private static func conclude(_ error: any Error, of command: Command?) -> Int32 {
        if let exit = error as? Exit { return exit.status }
        let failure = Failure(error)
        guard command?.manner == .delivery else {
            // A reader such as head has had enough, and needs no telling.
            if !failure.isBrokenPipe { Console.report(failure) }
            return failure.exitStatus
        }
        Console.report(failure)
        // Some delivery agents take unread input for a crash.
        if !File.standardInput.isTerminal { try? File.standardInput.drain() }
        return ExitCode.tryAgain.rawValue
    }
}
