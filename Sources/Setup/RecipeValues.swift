import Octets

/// Where mayfly and its folders are on this machine.
public struct RecipeValues {
    /// The command is for a shell, with all that makes it use the same vault.
    public let command: String
    private let binary: String
    private let maildir: String
    private let home: String
    private let views: String
    private let searchPath: String

    public init(command: String, binary: String, maildir: String, home: String, views: String, searchPath: String) {
        self.searchPath = searchPath
        self.command = command
        self.binary = binary
        self.maildir = maildir
        self.home = home
        self.views = views
    }

    /// Not every program understands a shell's quotes.
    public var needsQuotes: Bool {
        [command, binary.shellQuoted, maildir.shellQuoted, home.shellQuoted, views.shellQuoted].contains {
            $0.contains("'")
        }
    }

    /// Whether a recipe or a unit names a mayfly by its path, and not this one.
    func namesAnotherMayfly(_ text: String) -> Bool {
        let lines = text.lines.filter { !$0.trimmed.hasPrefix("#") }
        let names = { (path: String) in lines.contains { $0.contains("\(path) ") } }
        return ["/mayfly", "/mayfly'"].contains(where: names)
            && ![binary.shellQuoted, binary.shellQuoted.unitEscaped].contains(where: names)
    }

    var blanks: [String: String] {
        [
            "MAYFLY": command, "BINARY": binary.shellQuoted, "MAILDIR": maildir.shellQuoted, "HOME": home.shellQuoted,
            "UNIT_MAYFLY": command.unitEscaped, "UNIT_MAILDIR": maildir.shellQuoted.unitEscaped,
            "VIEWS": views.shellQuoted, "UNIT_PATH": "PATH=\(searchPath)".shellQuoted.replacing("%", with: "%%"),
        ]
    }
}

extension String {
    /// systemd expands these even inside quotes.
    fileprivate var unitEscaped: String { replacing("%", with: "%%").replacing("${", with: "$${") }
}
