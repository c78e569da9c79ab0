/// One row of the command table. Parsing, help, completions and the test of the manual all read it.
struct Command: Sendable {
    /// One word, or two as in "key export".
    let name: String
    /// As the usage line shows them, such as "SOURCE [DEST]". Their number is checked against this.
    var operands = ""
    let summary: String
    var options: [Option] = []
    /// Without the leading "mayfly ", unless it holds that word elsewhere.
    let example: String
    var manner = Manner.ordinary
    var inReader = InReader.refused
    /// `needsHelpers` is false for what must work even when the installation is broken.
    var needsHelpers = true
    let run: @Sendable (Invocation) throws -> Void

    enum Manner {
        case ordinary
        /// Silent, and exits with 0 or 75 only.
        case delivery
        /// Takes sendmail(8)'s single-letter options.
        case sendmail
        /// Takes "-NAME" for an operand, and keeps the "--" among them.
        case tagging
    }

    /// What becomes of it in a confined reader.
    enum InReader {
        /// It could write plaintext, or change whom mail goes to.
        case refused
        case runsOutside
        /// It needs no vault and writes no file.
        case runsInside
    }

    var operandCount: ClosedRange<Int> {
        let words = operands.split(separator: " ")
        return words.count { !$0.hasPrefix("[") }...(operands.contains("...") ? .max : words.count)
    }
}

struct Option: Hashable, Sendable {
    enum Value: Hashable {
        case none
        case one(String)
        case many(String)
        /// The value is given only as --name=value.
        case optional(String)
    }

    let name: String
    let value: Value
    let help: String

    init(_ name: String, _ value: Value = .none, _ help: String) {
        self.name = name
        self.value = value
        self.help = help
    }

    init(_ name: String, _ help: String) { self.init(name, .none, help) }

    /// "-t" or "--to".
    var spelling: String { (name.count == 1 ? "-" : "--") + name }

    var usage: String {
        switch value {
        case .none: spelling
        case .one(let word), .many(let word): "\(spelling) \(word)"
        case .optional(let word): "\(spelling)[=\(word)]"
        }
    }

    var needsValue: Bool {
        switch value {
        case .one, .many: true
        case .none, .optional: false
        }
    }
}

extension Option {
    static let home = Option("home", .one("DIR"), "keep settings, vault and ticket state under DIR")
    static let maildir = Option("maildir", .one("DIR"), "use this maildir")
    static let passphraseFile = Option(
        "passphrase-file", .one("FILE"), "read the passphrase from the first line of FILE")
    static let yes = Option("yes", "answer confirmations with yes")
    static let help = Option("help", "show help")
    static let json = Option("json", "report as JSON")

    /// Every command takes these.
    static let common: [Option] = [.home, .maildir, .passphraseFile, .yes, .help]
}

/// Every command, under the headings that help shows.
let commandTable: [(heading: String, commands: [Command])] = [
    ("Setting up", vaultCommands + recoveryCommands + setupCommands + helpCommands),
    ("Keys and contacts", keyCommands + contactCommands + groupCommands),
    ("Mail in and out", syncCommands + pipelineCommands),
    (
        "Reading and writing",
        listingCommands + [tagCommand] + folderCommands + mailboxCommands + readingCommands + writingCommands
            + textCommands
    ),
]

/// The commands that may hold the plaintext of mail.
let mailCommands: [Command] = commandTable.suffix(2).flatMap(\.commands)

let allCommands: [Command] = commandTable.flatMap(\.commands)
