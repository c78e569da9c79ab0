import Keys
import Octets
import Platform

/// Gets passphrases from files and from the terminal, straight into locked memory.
enum Passphrases {
    private static let limit = 2048

    /// The first line of a file.
    static func read(_ path: String) throws -> Secret {
        let line = try (path == "-" ? File.standardInput : File(reading: path)).readSecret(
            limit: limit, untilLineEnd: true)
        // No UTF-8 starts with these bytes, and the byte order mark of UTF-16 does.
        if line.count > 1, line[0] >= 0xFE, line[1] >= 0xFE {
            throw Failure(.badInput, "\(path) is saved as UTF-16", hint: "save it as UTF-8")
        }
        return try cleaned(line)
    }

    /// Returns nil if there is no terminal.
    static func ask(_ question: String) throws -> Secret? {
        try Terminal().map { try cleaned(try $0.askSecretly(question, limit: limit)) }
    }

    /// One that the user chooses: from `path`, or else typed twice.
    static func choose(from path: String?, for thing: String, otherwise hint: String) throws -> Secret {
        guard let chosen = try path.map(read) ?? ask("New passphrase for \(thing): ") else {
            throw Failure(.usage, "\(thing) needs a passphrase, and there is no terminal to ask on", hint: hint)
        }
        guard chosen.count > 0 else { throw Failure(.usage, "the passphrase is empty", hint: hint) }
        guard try path != nil || ask("Again: ")?.isSamePassphrase(as: chosen) == true else {
            throw Failure(.usage, "the two passphrases differ; nothing was changed", hint: "try again")
        }
        return chosen
    }

    /// Returns the line without the byte order mark and the line end that an editor adds.
    private static func cleaned(_ line: Secret) throws -> Secret {
        guard line.count < limit else {
            throw Failure(.usage, "the passphrase is longer than \(limit - 1) bytes", hint: "use a shorter one")
        }
        let text = try line.withoutByteOrderMark()
        var end = text.count
        while end > 0, text[end - 1] == ASCII.lineFeed || text[end - 1] == ASCII.carriageReturn { end -= 1 }
        return try text.slice(0..<end)
    }
}
