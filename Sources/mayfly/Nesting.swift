import Keys
import Octets
import Platform
import View

/// Commands that a confined reader runs. It cannot write tickets or start a setgid sendmail, so they run outside.
enum Nesting {
    /// Runs the command outside, and ends with its status.
    static func askParent(_ words: [String], _ arguments: Arguments) throws -> Never {
        try requireServed(arguments)
        let forwarded = ForwardedCommand(words: words, circumstances: circumstances(home: arguments[.home]))
        throw Exit(status: try forwarded.send())
    }

    /// The check that counts, since it is made outside the sandbox.
    static func admit(_ forwarded: ForwardedCommand, _ arguments: Arguments) throws {
        try requireServed(arguments)
        let ours = circumstances(home: nil)
        guard forwarded.circumstances == ours, circumstances(home: arguments[.home]) == ours else {
            throw refusal("another identity or transport than that of the mayfly which started it")
        }
        if let maildir = arguments[.maildir], !Files.isFolder(maildir) {
            throw refusal("a new maildir")
        }
    }

    private static func requireServed(_ arguments: Arguments) throws {
        guard arguments.command.inReader == .runsOutside else { throw refusal("'mayfly \(arguments.command.name)'") }
    }

    private static func circumstances(home: String?) -> [String] {
        let locations = Locations(home: home)
        let folders = [locations.config, locations.data, locations.state].map(Files.resolved)
        return folders + [Environment["MAYFLY_TRANSPORT"] ?? ""]
    }

    private static func refusal(_ what: String) -> Failure {
        Failure(.usage, "a confined reader cannot use \(what); nothing was changed", hint: "run it outside the reader")
    }
}
