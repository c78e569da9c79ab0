/// A terminal with a shell in it, on a tmux server of its own.
public final class Tmux {
    private let user: User

    public init(_ user: User, _ command: String, columns: Int = 80, rows: Int = 24) throws {
        self.user = user
        let script = "\(command)\necho \"ended with $?\"; exec cat"
        try control("new-session", "-d", "-x", "\(columns)", "-y", "\(rows)", "sh", "-c", script)
    }

    deinit { _ = try? control("kill-server") }

    @discardableResult
    public func control(_ arguments: String...) throws -> String {
        let tmux = [
            "tmux", "-u", "-f", "/dev/null", "-S",
            "\(user.scratch.memory)/tmux-\(ObjectIdentifier(self).hashValue & 0xFFFF)",
        ]
        return try execute(tmux + arguments, environment: user.environment, folder: user.home).checked("tmux").text
    }

    /// Keys by tmux's names, such as "Enter".
    public func press(_ keys: String...) throws { for key in keys { try control("send-keys", key) } }

    public func type(_ line: String) throws {
        try control("send-keys", "-l", "--", line)
        try press("Enter")
    }

    /// The screen and the scrollback.
    public func screen() throws -> String { try control("capture-pane", "-p", "-S", "-") }

    /// The screen, once it shows `text`.
    @discardableResult
    public func wait(for text: String) throws -> String {
        var shown = ""
        let isShown = try eventually {
            shown = try screen()
            return shown.contains(text)
        }
        guard isShown else { throw UnexpectedFailure(description: "never showed '\(text)':\n\(shown)") }
        return shown
    }

    /// The process that the pane's shell is running.
    public func child() throws -> Int32 {
        let shell = try control("display-message", "-p", "#{pane_pid}").trimmed
        return try #require(Int32(try user.shell("ps -o pid= --ppid \"$1\"", shell).text.trimmed))
    }
}
