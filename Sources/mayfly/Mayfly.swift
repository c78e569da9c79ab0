import Mail
import Mailstore
import Octets
import Platform
import View

@main
enum Mayfly {
    static let version = "2.0.0"

    /// Everything is released, and so wiped and closed, before the process exits.
    static func main() { ThisProcess.exit(start(ThisProcess.arguments)) }

    private static func start(_ argv: [String]) -> Int32 {
        // Under the name sendmail, it is that command.
        let words = (Files.name(of: argv.first ?? "") == "sendmail" ? ["sendmail"] : []) + argv.dropFirst()
        do {
            try ThisProcess.harden()
            switch words.first {
            case ViewCleaner.command: try ViewCleaner.main(Array(words.dropFirst()))
            case SealingService.command: try SealingService.run()
            case ForwardedCommand.command: try ForwardedCommand.serve { run($0.words, for: $0) }
            default: return run(words, for: nil)
            }
            return ExitCode.success.rawValue
        } catch {
            return conclude(error, of: nil)
        }
    }

    /// - Parameter forwarded: set if a confined reader has asked for this.
    private static func run(_ words: [String], for forwarded: ForwardedCommand?) -> Int32 {
        var command: Command?
        do {
            if words == ["--version"] {
                try Output.print(Help.version)
            } else if let topic = Help.topic(askedBy: words) {
                try Output.print(try Help.text(on: topic))
            } else {
                let found = try Arguments.findCommand(in: words)
                command = found.command
                // Delivery agents bounce or drop the mail on any other status.
                if found.command.manner == .delivery { ThisProcess.exitOnSignal(with: ExitCode.tryAgain.rawValue) }
                try perform(try Arguments(found.rest, for: found.command), typedAs: words, for: forwarded)
            }
            return ExitCode.success.rawValue
        } catch {
            return conclude(error, of: command)
        }
    }

    private static func perform(_ arguments: Arguments, typedAs words: [String], for forwarded: ForwardedCommand?)
        throws
    {
        let command = arguments.command
        guard !arguments.has(.help) else { return try Output.print(Help.text(on: command)) }
        ReaderEnvironment.leave()
        if let forwarded { try Nesting.admit(forwarded, arguments) }
        if ForwardedCommand.isInConfinedReader, command.inReader != .runsInside {
            try Nesting.askParent(words, arguments)
        }
        if command.needsHelpers { try HelperProgram.requireAll() }
        // Clears what a crash left. `sweep` does so itself, to name each view.
        if command.name != "sweep" { _ = try? ViewRoot.sweep() }
        let call = Invocation(arguments)
        // A forwarded command runs in the group of the mayfly that serves it.
        if forwarded == nil { try call.keepFromSwap() }
        try command.run(call)
        // This is only a note, since a failure would have mail sent or delivered twice.
        if let failure = Parser.shared.startFailure, command.name != "doctor" { Console.report(failure) }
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
