import Platform

/// The environment of a program that sees plaintext. Its home, caches and temporary files are inside the view, so
/// whatever history it keeps is wiped too. The user's settings are linked in.
public enum ReaderEnvironment {
    /// Each variable's real value travels under this prefix, for a mayfly that the reader runs.
    private static let outerPrefix = "MAYFLY_OUTER_"

    private static let folders = [
        "HOME": ".home", "XDG_CONFIG_HOME": ".home/.config", "XDG_CACHE_HOME": ".home/.cache",
        "XDG_DATA_HOME": ".home/.local/share",
        "XDG_STATE_HOME": ".home/.local/state", "TMPDIR": ".tmp", "TMP": ".tmp", "TEMP": ".tmp",
    ]

    /// What programs write history and caches to, and so is not linked: whole names, and parts of names.
    private static let histories = [
        ".local", ".w3m", ".emacs.d", ".nano", ".joe_state", ".notmuch-config", ".thumbnails", ".mblaze",
    ]
    private static let historyWords = [
        "hist", "hst", "cache", "viminfo", "backup", "undo", "swap", "session", "recent", "buffers",
    ]
    /// Folders where editors keep their drafts beside their settings, and how many levels of each are made anew.
    private static let mirrored = [".config": 2, ".vim": 1]

    static func make(in view: View) throws -> [String: String] {
        var variables = Environment.all
        let isNew = !Files.exists("\(view.path)/.home")
        for (name, folder) in folders {
            variables[outerPrefix + name] = "=" + (variables[name] ?? "")
            variables[name] = try view.makeFolder(folder)
        }
        let home = Files.resolved(Environment.home)
        if isNew {
            try mirror(home, as: ".home", levels: 1, in: view)
            for (name, levels) in mirrored {
                let real = name == ".config" ? Environment["XDG_CONFIG_HOME"] : nil
                try mirror(real ?? "\(home)/\(name)", as: ".home/\(name)", levels: levels, in: view)
            }
            try Files.makeLink("\(view.path)/.home/.local/bin", to: "\(home)/.local/bin")
        }
        // The user's desktop files stay readable, after the view's own.
        variables["XDG_DATA_DIRS"] = [
            Environment["XDG_DATA_HOME"] ?? "\(home)/.local/share",
            Environment["XDG_DATA_DIRS"] ?? "/usr/local/share:/usr/share",
        ].joined(separator: ":")
        variables["LESSHISTFILE"] = "-"
        variables["HISTFILE"] = nil
        return variables
    }

    /// Makes a folder of links to what `source` holds, so that old files can be read and new ones land in the view.
    private static func mirror(_ source: String, as name: String, levels: Int, in view: View) throws {
        guard let children = try? Files.list(source) else { return }
        let folder = try view.makeFolder(name)
        for child in children where !histories.contains(child) && mirrored[child] == nil {
            // The user's own documents may be called anything.
            let isDocument = name == ".home" && !child.hasPrefix(".")
            if !isDocument, historyWords.contains(where: child.lowercased().contains) { continue }
            if levels > 1, Files.isFolder("\(source)/\(child)") {
                try mirror("\(source)/\(child)", as: "\(name)/\(child)", levels: levels - 1, in: view)
            } else {
                try Files.makeLink("\(folder)/\(child)", to: "\(source)/\(child)")
            }
        }
    }

    /// Undoes `make`, if a reader started this process: our vault and state are not in the view.
    public static func leave() {
        for name in folders.keys {
            guard let outer = Environment[outerPrefix + name] else { continue }
            Environment[name] = outer == "=" ? nil : String(outer.dropFirst())
            Environment[outerPrefix + name] = nil
        }
    }

    /// The arguments that run the user's pager or editor on a file. Vim is told to keep no copy, whatever its
    /// settings say.
    public static func arguments(running command: String, on path: String) -> [String] {
        let program = command.words.first.flatMap(Subprocess.locate).map { Files.name(of: Files.resolved($0)) } ?? ""
        let isVim = program == "nvim" || program == "vim" || program.hasPrefix("vim.")
        let options =
            isVim ? ["-n", "-i", "NONE", "--cmd", "set nomodeline", "-c", "set nobackup nowritebackup noundofile"] : []
        return Subprocess.shell(command + " \"$@\"", options + [path])
    }

    /// The arguments that run `command` with "{}" standing for `path`, which is passed and never pasted in.
    public static func arguments(filling command: String, with path: String) -> [String] {
        var script = ""
        var quote: Character?
        var rest = command[...]
        while let character = rest.popFirst() {
            if character == "{", rest.first == "}" {
                rest.removeFirst()
                script += quote == "'" ? "'\"$1\"'" : quote == "\"" ? "${1}" : "\"$1\""
                continue
            }
            script.append(character)
            if character == "\\", quote != "'", let escaped = rest.popFirst() {
                script.append(escaped)
            } else if character == quote {
                quote = nil
            } else if quote == nil, character == "'" || character == "\"" {
                quote = character
            }
        }
        return Subprocess.shell(script, [path])
    }
}
