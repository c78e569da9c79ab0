internal import CPlatform
import Glibc
import Octets

/// A program that we started.
public final class Subprocess {
    public let id: Int32
    private var status: Int32?

    /// - Parameters:
    ///   - descriptors: what the child gets as each descriptor; it inherits the standard three otherwise.
    ///   - detached: puts it in a session of its own, where signals to our group do not reach it.
    ///   - blockingSignals: starts it with every signal blocked.
    public init(
        _ arguments: [String], environment: [String: String] = Environment.all, descriptors: [Int32: File] = [:],
        folder: String? = nil, detached: Bool = false, blockingSignals: Bool = false
    ) throws {
        let program = arguments.first ?? ""
        let path = try Self.require(program)
        func check(_ result: Int32) throws {
            if result != 0 { throw Failure(errno: result, "run \(program)") }
        }
        var actions = posix_spawn_file_actions_t()
        try check(posix_spawn_file_actions_init(&actions))
        defer { posix_spawn_file_actions_destroy(&actions) }
        // Otherwise giving out one number could replace a file that is still to be given.
        let highest = descriptors.keys.max() ?? 0
        let descriptors = try descriptors.mapValues {
            descriptors[$0.descriptor] == nil ? $0 : try $0.duplicate(above: highest)
        }
        for (number, file) in descriptors {
            try check(posix_spawn_file_actions_adddup2(&actions, file.descriptor, number))
        }
        if let folder { try check(mf_spawn_in_folder(&actions, folder.system)) }

        var attributes = posix_spawnattr_t()
        try check(posix_spawnattr_init(&attributes))
        defer { posix_spawnattr_destroy(&attributes) }
        var (blocked, restored) = (sigset_t(), sigset_t())
        try check(blockingSignals ? sigfillset(&blocked) : sigemptyset(&blocked))
        try check(sigemptyset(&restored) | sigaddset(&restored, SIGPIPE) | sigaddset(&restored, SIGXFSZ))
        try check(posix_spawnattr_setsigmask(&attributes, &blocked))
        try check(posix_spawnattr_setsigdefault(&attributes, &restored))
        let flags = Int16(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF) | (detached ? mf_spawn_new_session_flag() : 0)
        try check(posix_spawnattr_setflags(&attributes, flags))

        let argv = arguments.map { strdup($0.system) } + [nil]
        let envp = environment.map { strdup("\($0)=\($1)".system) } + [nil]
        defer { for string in argv + envp { free(string) } }
        var id: pid_t = 0
        try withExtendedLifetime(descriptors) {
            try check(posix_spawn(&id, path.system, &actions, &attributes, argv, envp))
        }
        self.id = id
    }

    /// The arguments that run `command` through the shell, with `arguments` as "$@".
    public static func shell(_ command: String, _ arguments: [String] = []) -> [String] {
        ["/bin/sh", "-c", command, "sh"] + arguments
    }

    /// The descriptors of a child that reads and says nothing.
    public static func silence() throws -> [Int32: File] {
        let null = try File("/dev/null", flags: O_RDWR)
        return [0: null, 1: null, 2: null]
    }

    public static func locate(_ program: String) -> String? {
        let folders = (Environment["PATH"] ?? "/usr/local/bin:/usr/bin:/bin").split(separator: ":")
        let candidates = program.utf8.contains(UInt8(ascii: "/")) ? [program] : folders.map { "\($0)/\(program)" }
        return candidates.first { access($0.system, X_OK) == 0 && !Files.isFolder($0) }
    }

    static func require(_ program: String) throws -> String {
        guard let path = locate(program) else {
            throw Failure(.programMissing, "the program \(program) is missing", hint: "install it, or add it to PATH")
        }
        return path
    }

    /// The exit status, or 128 plus the signal that ended it.
    @discardableResult
    public func wait() throws -> Int32 {
        while true {
            if let status = try reap(options: 0) { return status }
        }
    }

    /// Returns nil if it is still running when the time is up.
    public func wait(milliseconds: Int) throws -> Int32? {
        var waited = 0
        while try reap(options: WNOHANG) == nil, waited < milliseconds {
            let pause = min(1 + waited / 8, 25)
            Clock.sleep(milliseconds: pause)
            waited += pause
        }
        return status
    }

    private func reap(options: Int32) throws -> Int32? {
        var raw: Int32 = 0
        if status == nil, try systemCall("wait for a program", { waitpid(id, &raw, options) }) == id {
            status = raw & 0x7F == 0 ? raw >> 8 & 0xFF : 128 + raw & 0x7F
        }
        return status
    }

    /// Kills a detached program and the others in its group, at once.
    func killGroup() {
        if status == nil { kill(-id, SIGKILL) }
        _ = try? wait()
    }

    /// Ends the program and all that it started.
    public func end() {
        if status == nil { ProcessTable.end(id) }
        _ = try? wait()
    }
}
