internal import CPlatform
import Glibc
import Octets

/// The user's terminal, which stays in reach while the standard descriptors carry mail.
public struct Terminal: Sendable {
    public let file: File

    /// Returns nil under cron, or when every standard descriptor is redirected, as a script's are.
    public init?() {
        guard [File.standardInput, .standardOutput, .standardError].contains(where: \.isTerminal),
            let file = (try? File("/dev/tty", flags: O_RDWR)) ?? Self.uncontrolled
        else { return nil }
        self.file = file
    }

    /// A terminal that is our input and output without being the controlling one, as after setsid.
    private static var uncontrolled: File? {
        guard File.standardInput.isTerminal, let name = ttyname(0) else { return nil }
        return try? File(String(cString: name), flags: O_RDWR)
    }

    public static func size(of file: File) -> (columns: Int, rows: Int) {
        var (columns, rows): (Int32, Int32) = (0, 0)
        return mf_window_size(file.descriptor, &columns, &rows) == 0 ? (Int(columns), Int(rows)) : (80, 24)
    }

    /// One line, or nil at the end of input.
    public func ask(_ question: String) throws -> String? {
        // Keys typed before the question, such as one Enter too many in a pager, must not answer it.
        tcflush(file.descriptor, TCIFLUSH)
        try file.write(question)
        while !file.isReadable(withinMilliseconds: 200) {
            if ThisProcess.isAskedToEnd { return nil }
        }
        guard let line = try file.next() else {
            try file.write("\n")
            return nil
        }
        return line.text.trimmed
    }

    /// One line with its line end, not echoed.
    public func askSecretly(_ question: String, limit: Int) throws -> Secret {
        try restoring(with: "\n") {
            var quiet = termios()
            try systemCall("use the terminal") { tcgetattr(file.descriptor, &quiet) }
            quiet.c_lflag = quiet.c_lflag & ~tcflag_t(ECHO) | tcflag_t(ECHONL)
            try systemCall("use the terminal") { tcsetattr(file.descriptor, TCSANOW, &quiet) }
            try file.write(question)
            return try file.readSecret(limit: limit, untilLineEnd: true)
        }
    }

    /// Gives the terminal its present modes back after `body`; and if a signal ends the program first, `reset` too.
    public func restoring<Result>(with reset: String = "", _ body: () throws -> Result) rethrows -> Result {
        var (before, after) = (termios(), termios())
        let isKnown = tcgetattr(file.descriptor, &before) == 0
        let isOutermost = mf_restore_terminal_on_signal(file.descriptor, reset) == 1
        defer {
            if isOutermost { mf_forget_terminal() }
            // Only if need be, since a job in the background would be stopped for it.
            if isKnown, tcgetattr(file.descriptor, &after) == 0,
                memcmp(&before, &after, MemoryLayout<termios>.size) != 0
            {
                tcsetattr(file.descriptor, TCSANOW, &before)
            }
        }
        return try body()
    }
}
