import Mailstore
import Octets
import Platform
import Synchronization

/// Standard error and the terminal, as the user whom workflows speak to.
final class Console: UserInterface {
    private let agreesToAll: Bool
    private let lastNote = Mutex("")

    init(agreesToAll: Bool) { self.agreesToAll = agreesToAll }

    var isPresent: Bool { Terminal() != nil }

    func tell(_ note: String) {
        lastNote.withLock { lastNote in
            // A run over many messages would repeat itself.
            if note != lastNote { Self.say(note) }
            lastNote = note
        }
    }

    func agrees(_ question: String) throws -> Bool {
        try agreesToAll || ["y", "yes"].contains(try Terminal()?.ask("\(question.safeLine) [y/N] ")?.lowercased())
    }

    func agreement(_ question: String) throws -> Agreement {
        agreesToAll ? .once : Agreement(answer: try Terminal()?.ask("\(question.safeLine) \(Agreement.choices) "))
    }

    func choose(among choices: [String], about lines: [String]) throws -> String? {
        guard let terminal = Terminal() else { return nil }
        try terminal.file.write(lines.map { $0.safeLine + "\n" }.joined())
        while let answer = try terminal.ask(choices.asChoices + " ")?.lowercased() {
            if let choice = choices.first(where: { $0.hasPrefix(answer) }) { return choice }
            if ["y", "yes"].contains(answer) { return choices.first }
        }
        return nil
    }

    func askForPath(_ prompt: String) throws -> String? { try Terminal()?.ask(prompt) }

    /// There is nowhere to report that standard error has failed.
    static func say(_ note: String) { try? File.standardError.write("mayfly: \(note.safeLine)\n") }

    static func showProgress(done: Int, total: Int) {
        guard File.standardError.isTerminal else { return }
        let bar = String(repeating: "#", count: 30 * done / total).fitted(to: 30)
        try? File.standardError.write("\r[\(bar)] \(done)/\(total)\(done == total ? "\n" : "")")
    }

    static func report(_ failure: Failure) {
        say(failure.what)
        say("hint: \(failure.hint)")
    }
}
