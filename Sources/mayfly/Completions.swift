import Octets

/// Shell completions, made from the command table.
enum Completions: String, CaseIterable {
    case bash, zsh, fish

    var script: String {
        let lines =
            switch self {
            case .bash: Self.bashScript
            case .zsh: Self.zshScript
            case .fish: Self.fishScript
            }
        return lines.joined(separator: "\n")
    }

    private static var firstWords: [String] { allCommands.map { $0.name.words[0] }.distinct }

    /// The words that can follow each start of a command line, as the arms of a shell's case statement.
    private static func arms(assigning assign: ([String]) -> String) -> [String] {
        let whole = allCommands.map {
            "        '\($0.name) '*) \(assign(($0.options + Option.common).map(\.spelling))) ;;"
        }
        let families = firstWords.compactMap { word -> String? in
            let seconds = allCommands.filter { $0.name.hasPrefix(word + " ") }.map { $0.name.words[1] }
            return seconds.isEmpty ? nil : "        '\(word) ') \(assign(seconds)) ;;"
        }
        return ["        '' | 'help ') \(assign(firstWords)) ;;"] + whole + families
    }

    /// Sets `typed` to the words so far that are not options or the values of common ones.
    private static func gather(from words: String) -> [String] {
        let valued = Option.common.filter(\.needsValue).map(\.spelling).joined(separator: " | ")
        return [
            "    local word typed= skip=", "    for word in \(words); do",
            "        if [[ -n $skip ]]; then skip=; continue; fi",
            "        case $word in \(valued)) skip=1 ;; -*) ;; *) typed+=\"$word \" ;; esac", "    done",
            "    case $typed in",
        ]
    }

    private static var bashScript: [String] {
        ["_mayfly() {", "    local offer="] + gather(from: "\"${COMP_WORDS[@]:1:COMP_CWORD-1}\"")
            + arms { "offer='\($0.joined(separator: " "))'" } + [
                "    esac", "    [[ $offer == -* && ${COMP_WORDS[COMP_CWORD]} != -* ]] && return",
                "    mapfile -t COMPREPLY < <(compgen -W \"$offer\" -- \"${COMP_WORDS[COMP_CWORD]}\")", "}",
                "complete -o default -F _mayfly mayfly",
            ]
    }

    private static var zshScript: [String] {
        ["#compdef mayfly", "_mayfly() {", "    local -a offer"] + gather(from: "${words[2,CURRENT-1]}")
            + arms { "offer=(\($0.joined(separator: " ")))" } + [
                "    esac", "    if [[ $offer[1] == -* && $PREFIX != -* ]]; then _files; else compadd -a offer; fi",
                "}", "_mayfly \"$@\"",
            ]
    }

    private static var fishScript: [String] {
        func line(_ condition: String?, _ rest: String, _ description: String) -> String {
            "complete -c mayfly \(condition.map { "-n '\($0)' " } ?? "")\(rest) -d \(description.shellQuoted)"
        }
        func flag(_ option: Option) -> String {
            "\(option.name.count == 1 ? "-s" : "-l") \(option.name)\(option.needsValue ? " -r" : "")"
        }
        let seen = { (words: [String]) in words.map { "__fish_seen_subcommand_from \($0)" }.joined(separator: "; and ")
        }
        let perCommand = allCommands.flatMap { command in
            let words = command.name.words
            let offer = words.count == 1 ? "__fish_use_subcommand" : seen([words[0]])
            return [line(offer, "-f -a \(words[words.count - 1])", command.summary)]
                + command.options.map { line(seen(words), flag($0), $0.help) }
        }
        let families = firstWords.filter { word in !allCommands.contains { $0.name == word } }
        return Option.common.map { line(nil, flag($0), $0.help) }
            + families.map { line("__fish_use_subcommand", "-f -a \($0)", "\($0) commands") } + perCommand
    }
}
