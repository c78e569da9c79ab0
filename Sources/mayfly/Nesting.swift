import Keys
import Octets
import Platform
import View

/// Commands that a confined reader runs. It cannot write tickets or start a setgid sendmail, so they run outside.
enum Nesting {
    /// Runs the command outside, and ends with its status.
    static func askParent(_ words: [String], _ arguments: Arguments) throws -> Never {
        try requireServed(arguments)
        let errand = Errand(words: words, circumstances: circumstances(home: arguments[.home]))
        throw Exit(status: try errand.send())
    }

    /// The check that counts, since it is made outside the walls.
    static func admit(_ errand: Errand, _ arguments: Arguments) throws {
        try requireServed(arguments)
        let ours = circumstances(home: Errand.isInSync ? arguments[.home] : nil)
        guard errand.circumstances == ours, circumstances(home: arguments[.home]) == ours else {
            throw refusal("another identity or transport than that of the mayfly which started it")
        }
        if let maildir = arguments[.maildir], !Errand.isInSync, !Files.isFolder(maildir) {
            throw refusal("a new maildir")
        }
    }

    private static func requireServed(_ arguments: Arguments) throws {
        // These would wait for the sync to end.
        let isServed =
            Errand.isInSync
            ? !["sync", "bridge"].contains(arguments.command.name) : arguments.command.inReader == .runsOutside
        guard isServed else { throw refusal("'mayfly \(arguments.command.name)'") }
    }

    private static func circumstances(home: String?) -> [String] {
        let locations = Locations(home: home)
        let folders = [locations.config, locations.data, locations.state].map(Files.resolved)
        return folders + [Environment["MAYFLY_TRANSPORT"] ?? ""]
    }

    private static func refusal(_ what: String) -> Failure {
        let caller = Errand.isInSync ? "the command of 'sync'" : "a confined reader"
        let hint = Errand.isInSync ? "run it before or after the sync" : "run it outside the reader"
        return Failure(.usage, "\(caller) cannot use \(what); nothing was changed", hint: hint)
    }
}
