import Octets
import Platform

/// A command line, parsed against the command table.
struct Arguments {
    let command: Command
    private(set) var operands: [String] = []
    private var values: [String: [String]] = [:]

    /// sendmail(8) options that mail programs pass, which take a value and mean nothing here.
    private static let ignoredWithValue = Set("BFLNORVXh")

    /// The command that the words name, and the words without its name. Common options may come before it.
    static func findCommand(in words: [String]) throws -> (command: Command, rest: [String]) {
        func nextOperand(from start: Int) -> Int? {
            var index = start
            while index < words.count, words[index].hasPrefix("-") {
                index += Option.common.contains { $0.needsValue && $0.spelling == words[index] } ? 2 : 1
            }
            return index < words.count ? index : nil
        }
        guard let first = nextOperand(from: 0) else {
            throw Failure(.usage, "no command was given", hint: "see 'mayfly help'")
        }
        let second = nextOperand(from: first + 1)
        for places in (second.map { [[first, $0]] } ?? []) + [[first]] {
            let name = places.map { words[$0] }.joined(separator: " ")
            guard let command = allCommands.first(where: { $0.name == name }) else { continue }
            return (command, words.indices.filter { !places.contains($0) }.map { words[$0] })
        }
        throw unknownCommand(words[first], second.map { words[$0] })
    }

    static func unknownCommand(_ first: String, _ second: String?) -> Failure {
        let names = allCommands.map(\.name)
        let family = names.filter { $0.hasPrefix(first + " ") }
        let typed = family.isEmpty ? first : "\(first) \(second ?? "")".trimmed
        guard second != nil || family.isEmpty else {
            return Failure(
                .usage, "'\(first)' needs a second word", hint: "use one of: \(family.joined(separator: ", "))")
        }
        let guess =
            names.first { family.isEmpty && $0.hasSuffix(" " + first) }
            ?? typed.closest(among: family.isEmpty ? names.map { $0.words[0] } : family)
        return Failure(
            .usage, "there is no command '\(typed)'",
            hint: guess.map { "did you mean '\($0)'?" } ?? "see 'mayfly help all'"
        )
    }

    init(_ words: [String], for command: Command) throws {
        self.command = command
        var rest = words[...]
        while let word = rest.popFirst() {
            if word == "--" {
                operands += (command.manner == .tagging ? [word] : []) + rest
                break
            } else if word.hasPrefix("--") {
                let parts = word.dropFirst(2).split(separator: "=", maxSplits: 1, omittingEmptySubsequences: false)
                try take(String(parts[0]), inline: parts.dropFirst().first.map { String($0) }, typed: word, &rest)
            } else if word.hasPrefix("-"), word != "-", command.manner != .tagging || word == "-h" {
                try takeLetters(word, &rest)
            } else {
                operands.append(word)
            }
        }
        guard has(.help) || command.operandCount.contains(operands.count) else {
            let problem =
                operands.count < command.operandCount.lowerBound
                ? "needs \(command.operands)" : "got too many arguments"
            throw misuse("'\(command.name)' \(problem)")
        }
    }

    func has(_ option: Option) -> Bool { values[option.name] != nil }
    subscript(option: Option) -> String? { values[option.name]?.last }
    func all(_ option: Option) -> [String] { values[option.name] ?? [] }

    func span(_ option: Option) throws -> Int? {
        try parsed(option, hint: Clock.spanHint, Clock.parseSpan)
    }

    func count(_ option: Option) throws -> Int? {
        try parsed(option, hint: "give a whole number") { Int($0).flatMap { $0 >= 0 ? $0 : nil } }
    }

    /// Returns true for the first option, false for its opposite, nil for neither.
    func choice(_ option: Option, or opposite: Option) throws -> Bool? {
        if has(option), has(opposite) { throw misuse("\(option.spelling) and \(opposite.spelling) exclude each other") }
        return has(option) ? true : has(opposite) ? false : nil
    }

    func misuse(_ what: String) -> Failure { Failure(.usage, what, hint: "see 'mayfly help \(command.name)'") }

    private func parsed<Value>(_ option: Option, hint: String, _ parse: (String) -> Value?) throws -> Value? {
        try self[option].map {
            guard let value = parse($0) else {
                throw Failure(.usage, "\(option.spelling) cannot be '\($0)'", hint: hint)
            }
            return value
        }
    }

    private mutating func take(_ name: String, inline: String?, typed: String, _ rest: inout ArraySlice<String>) throws
    {
        let known = command.options + Option.common
        guard let option = known.first(where: { $0.name == name }) else {
            let what = "'\(command.name)' has no option \(typed.prefix { $0 != "=" })"
            guard let guess = name.closest(among: known.map(\.name)), guess.count > 1 else { throw misuse(what) }
            throw Failure(.usage, what, hint: "did you mean '--\(guess)'?")
        }
        if option.value == .none, inline != nil { throw misuse("\(option.spelling) takes no value") }
        guard let value = inline ?? (option.needsValue ? rest.popFirst() : "") else {
            throw misuse("\(option.spelling) needs a value")
        }
        // An unset shell variable must not silently stand for the default folder.
        if value.isEmpty, option == .home || option == .maildir { throw misuse("\(option.spelling) needs a value") }
        values[name, default: []].append(value)
    }

    private mutating func takeLetters(_ word: String, _ rest: inout ArraySlice<String>) throws {
        guard command.manner == .sendmail else {
            let name = ["-h": "help", "-y": "yes"][word]
            return try take(name ?? String(word.dropFirst()) + " ", inline: nil, typed: word, &rest)
        }
        var letters = word.dropFirst()
        while let letter = letters.popFirst() {
            switch letter {
            case "t", "i": try take(String(letter), inline: nil, typed: word, &rest)
            case "f", "r": return try take("f", inline: letters.isEmpty ? nil : String(letters), typed: word, &rest)
            case "o", "A": return
            case "b" where letters == "m": return
            case "v", "m", "n", "G", "U": continue
            case _ where Self.ignoredWithValue.contains(letter):
                if letters.isEmpty { rest = rest.dropFirst() }
                return
            default: throw misuse("'sendmail' has no option \(word)")
            }
        }
    }
}
