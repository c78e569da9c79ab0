internal import CPlatform
import Glibc
import Octets

/// The running program and its surroundings.
public enum ThisProcess {
    public static var id: Int32 { getpid() }
    public static var arguments: [String] { strings(mf_arguments()) }
    public static var userID: UInt32 { geteuid() }
    /// Still names this very program after an upgrade has replaced the file.
    public static let executable: String = "/proc/self/exe"

    /// Where the program was started from, with links resolved.
    static var installedPath: String {
        var path = [CChar](repeating: 0, count: Int(PATH_MAX) + 1)
        return readlink(executable, &path, Int(PATH_MAX)) > 0 ? String(system: path) : executable
    }

    /// The first thing to call: no core dumps, private files, and clean-up on fatal signals.
    public static func harden() throws {
        // A closed standard descriptor would be taken by the next file opened, and output would land in that file.
        for descriptor: Int32 in 0...2 where fcntl(descriptor, F_GETFD) == -1 {
            try systemCall("open /dev/null") { open("/dev/null", descriptor == 0 ? O_WRONLY : O_RDONLY) }
        }
        try forbidCoreDumps()
        umask(0o077)
        mf_handle_fatal_signals()
    }

    static func forbidCoreDumps() throws { try systemCall("turn off core dumps", mf_forbid_core_dumps) }

    /// From now on a fatal signal, a crash or a failed allocation ends the process with `status`.
    public static func exitOnSignal(with status: Int32) { mf_exit_on_signal(status) }

    /// From now on Ctrl-C is left to the program that we have started, as a shell leaves it.
    public static func leaveTerminalSignals() { mf_leave_terminal_signals(1) }

    /// Leaves Ctrl-C to the program that `body` runs.
    public static func leavingTerminalSignals<Result>(_ body: () throws -> Result) rethrows -> Result {
        let before = mf_leave_terminal_signals(1)
        defer { mf_leave_terminal_signals(before) }
        return try body()
    }

    /// Has Ctrl-Z take a moment, in which another process of the group can give the terminal back before the shell
    /// takes it.
    public static func stopLate() throws { try systemCall("handle signals", mf_stop_late) }

    /// Runs this program again from its start, as the same process.
    public static func restart() throws {
        try systemCall("start again") { execv(executable.system, CommandLine.unsafeArgv) }
    }

    public static func changeFolder(to path: String) throws { try systemCall("enter \(path)") { chdir(path.system) } }

    /// Makes character widths, and the terminal library, follow UTF-8 whatever the locale is.
    public static func useUnicodeWidths() { setlocale(LC_CTYPE, "C.UTF-8") }

    /// A hang-up, Ctrl-C or kill takes effect only after `body`, which must watch `isAskedToEnd` wherever it waits.
    public static func postponingEnd<Result>(_ body: () throws -> Result) throws -> Result {
        try systemCall("handle signals") { mf_hold_end_signals(1) }
        defer { _ = try? systemCall("handle signals") { mf_hold_end_signals(0) } }
        return try body()
    }

    /// Whether one of the signals that ask a program to end is waiting, blocked.
    public static var isAskedToEnd: Bool {
        var pending = sigset_t()
        return sigpending(&pending) == 0 && [SIGTERM, SIGINT, SIGHUP].contains { sigismember(&pending, $0) == 1 }
    }

    public static func exit(_ status: Int32) -> Never { Glibc.exit(status) }
}

public enum Environment {
    /// An empty variable counts as unset.
    public static subscript(name: String) -> String? {
        get { getenv(name).map { String(system: $0) }.flatMap { $0.isEmpty ? nil : $0 } }
        set { _ = newValue.map { setenv(name, $0.system, 1) } ?? unsetenv(name) }
    }

    public static var all: [String: String] {
        let pairs = strings(mf_environment()).map {
            $0.utf8.split(separator: UInt8(ascii: "="), maxSplits: 1, omittingEmptySubsequences: false)
        }
        return Dictionary(pairs.filter { $0.count == 2 }.map { ($0[0].text, $0[1].text) }) { first, _ in first }
    }

    public static var home: String { self["HOME"] ?? accountHome }

    /// The home folder, as the password file has it.
    public static var accountHome: String { getpwuid(geteuid())?.pointee.pw_dir.map { String(system: $0) } ?? "/" }

    /// Expands a leading "~".
    public static func expand(_ path: String) -> String {
        path == "~" || path.hasPrefix("~/") ? home + path.dropFirst() : path
    }
}

/// A C array of strings that ends in NULL.
private func strings(_ list: UnsafeMutablePointer<UnsafeMutablePointer<CChar>?>?) -> [String] {
    guard let list else { return [] }
    return (0...).prefix { list[$0] != nil }.compactMap { list[$0].map { String(system: $0) } }
}
