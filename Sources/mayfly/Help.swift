import Keys
import Octets

/// Help, made from the command table.
enum Help {
    private static let usage = "usage: mayfly COMMAND [OPTION]... [ARGUMENT]..."
    static var version: [String] {
        [
            "mayfly \(Mayfly.version)",
            "reads formats: envelope \(FormatVersion.envelope), vault \(FormatVersion.database), "
                + "ticket state \(FormatVersion.database), backup \(FormatVersion.backup)",
        ]
    }

    /// The words of the topic, if the command line asks for help on no one command.
    static func topic(askedBy words: [String]) -> [String]? {
        guard let last = words.last, last == "--help" || last == "-h" else { return nil }
        let rest = words.dropLast()
        return rest.isEmpty || (rest.count == 1 && allCommands.contains { $0.name.hasPrefix(words[0] + " ") })
            ? Array(rest) : nil
    }

    static func text(on topic: [String]) throws -> [String] {
        guard let first = topic.first else { return overview }
        guard topic != ["all"] else { return everyCommand }
        let name = topic.joined(separator: " ")
        if let command = allCommands.first(where: { $0.name == name }) { return text(on: command) }
        let family = allCommands.filter { $0.name.hasPrefix(name + " ") }
        guard let sample = family.first else { throw Arguments.unknownCommand(first, topic.dropFirst().first) }
        return ["usage: mayfly \(name) COMMAND", ""] + columns(family.map { ($0.name, $0.summary) }) + example(sample)
    }

    static func text(on command: Command) -> [String] {
        let usage = ["usage: mayfly", command.name, command.options.isEmpty ? "" : "[OPTION]...", command.operands]
        let options =
            command.options.isEmpty ? [] : ["", "Options:"] + columns(command.options.map { ($0.usage, $0.help) })
        return [
            usage.filter { !$0.isEmpty }.joined(separator: " "), "",
            command.summary.prefix(1).uppercased() + command.summary.dropFirst() + ".",
        ]
            + options + example(command) + [
                "", "See mayfly(1), and 'mayfly help all' for the options of every command.",
            ]
    }

    /// All that a new user needs, on one screen.
    private static var overview: [String] {
        let names = ["init", "setup account", "view", "sync", "write", "search", "unlock", "lock", "backup", "doctor"]
        let commands = names.flatMap { name in allCommands.filter { $0.name == name } }
        return [usage, "", "mayfly keeps your mail sealed on disk, and shows it only in memory.", ""]
            + columns(commands.map { ($0.name, $0.summary) })
            + ["", "The first three lead from an address to an inbox."]
            + ["'mayfly help COMMAND' has an example of each; 'mayfly help all' lists the rest."]
    }

    private static var everyCommand: [String] {
        let groups = commandTable.flatMap { heading, commands in
            ["", "\(heading):"] + columns(commands.map { ($0.name, $0.summary) }, width: 16)
        }
        return [usage] + groups + ["", "Options of every command:"] + columns(Option.common.map { ($0.usage, $0.help) })
    }

    private static func example(_ command: Command) -> [String] {
        ["", "Example:", "  " + (command.example.contains("mayfly ") ? "" : "mayfly ") + command.example]
    }

    private static func columns(_ rows: [(String, String)], width: Int? = nil) -> [String] {
        let width = width ?? rows.map(\.0.count).max() ?? 0
        return rows.map { "  \($0.fitted(to: width))  \($1)" }
    }
}
