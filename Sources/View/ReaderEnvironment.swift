import Octets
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
        "XDG_RUNTIME_DIR": ".run",
    ]
    /// The sockets that a desktop program needs. Not an editor's server, which would hold the text outside the sandbox.
    private static var desktopSockets: [String] {
        [Environment["WAYLAND_DISPLAY"] ?? "wayland-0", "bus", "pipewire-0", "pulse/native"]
    }

    static func make(in view: View) throws -> [String: String] {
        var variables = Environment.all
        if !Files.exists("\(view.path)/.home") { try HomeMirror(view: view, standIns: [:]).make() }
        for (name, folder) in folders {
            variables[outerPrefix + name] = "=" + (variables[name] ?? "")
            variables[name] = try view.makeFolder(folder)
        }
        try linkDesktopSockets(into: view)
        let home = Files.resolved(Environment.home)
        // GnuPG finds its running agent only if it takes its home for the usual one.
        if Environment["GNUPGHOME"].map(Files.resolved) == Files.resolved("\(home)/.gnupg") {
            variables["GNUPGHOME"] = nil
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

    private static func linkDesktopSockets(into view: View) throws {
        guard let real = Environment["XDG_RUNTIME_DIR"] else { return }
        for name in desktopSockets where Files.exists("\(real)/\(name)") && !Files.exists("\(view.path)/.run/\(name)") {
            try view.makeFolder(Files.parent(of: ".run/\(name)"))
            try Files.makeLink("\(view.path)/.run/\(name)", to: "\(real)/\(name)")
        }
    }

    /// The path of a `sendmail` that is mayfly.
    public static func sendmail(in view: View) throws -> String {
        let path = "\(try view.makeFolder(".bin"))/sendmail"
        if !Files.exists(path) { try Files.makeLink(path, to: Files.resolved(ThisProcess.executable)) }
        return path
    }

    /// Makes the home for a mail reader, before it runs. No mailbox on a disk is linked into it, since filing a
    /// message there would store plaintext.
    /// - Parameter standIns: for real folders, with links resolved, the folders in the view that take their place.
    public static func makeHome(in view: View, standIns: [String: String]) throws {
        try HomeMirror(view: view, standIns: standIns).make()
    }

    /// Whether `path` is where programs keep temporary files and caches.
    public static func isScratch(_ path: String, inViewAt view: String) -> Bool {
        ["TMPDIR", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR"].compactMap { folders[$0] }.contains {
            Files.remainder(of: path, below: "\(view)/\($0)") != nil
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
    public static func arguments(running command: String, on path: String, isEditing: Bool = false) -> [String] {
        let program = command.words.first.flatMap(Subprocess.locate).map { Files.name(of: Files.resolved($0)) } ?? ""
        let isVim = program == "nvim" || program == "vim" || program.hasPrefix("vim.")
        let options =
            isVim ? ["-n", "-i", "NONE", "--cmd", "set nomodeline", "-c", "set nobackup nowritebackup noundofile"] : []
        guard isEditing else { return Subprocess.shell(command + " \"$@\"", options + [path]) }
        // By the time that vim says it is leaving, a hang-up has emptied its buffer.
        let onChange =
            "silent! autocmd TextChanged,TextChangedI * silent! call writefile(getbufline(1, 1, '$'), $TMPDIR . '/buffer')"
        // On a hang-up the shell must outlast the editor, which is then saving what it can.
        return Subprocess.shell("trap : HUP; \(command) \"$@\"", options + (isVim ? ["-c", onChange] : []) + [path])
    }

    /// Where an editing vim keeps its text, saved or not, since it has no swap file.
    public static func lastBufferOfVim(in view: View) -> String { "\(view.path)/.tmp/buffer" }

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
