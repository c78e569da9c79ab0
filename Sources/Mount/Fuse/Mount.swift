import Glibc
import Octets
import Platform
import Synchronization

/// A file system that is mounted for one command, and for as long as that runs. `mayfly-mount` does the mounting.
final class Mount {
    /// How long files that outlive the command may take to be closed.
    private static let lingerMilliseconds = 3000
    private static let unavailable = Failure(
        .programMissing, "FUSE is not available, so the maildir could not be mounted; the command was not run",
        hint: "install the package fuse3, and check that you can open /dev/fuse ('modprobe fuse' makes it)")

    let path: String
    private let isPrivate: Bool

    private let lifeline: Lifeline
    private var theirEnd: File?
    private let turn = Lock()
    private let isOver = Atomic(false)
    /// Whether each process that has called is the command's.
    private var callers: [Int32: Bool] = [:]

    static var hasDevice: Bool { access("/dev/fuse", R_OK | W_OK) == 0 }

    /// Whether a mount can be made that no other process sees.
    static func canBePrivate(at path: String) throws -> Bool {
        guard hasDevice else { throw unavailable }
        let probe = [try HelperProgram.mounter.path(), "probe", path]
        return try Subprocess(probe, descriptors: try Subprocess.silence()).wait() == 0
    }

    init(at path: String, isPrivate: Bool) throws {
        self.path = path
        self.isPrivate = isPrivate

        (lifeline, theirEnd) = try Lifeline.make()
    }

    /// What runs `command` on the mount, and the descriptors that it needs. It works once.
    func launch(_ command: [String]) throws -> (command: [String], descriptors: [Int32: File]) {
        defer { theirEnd = nil }
        let options = [isPrivate ? "private" : "shared", path]
        return ([try HelperProgram.mounter.path()] + options + command, theirEnd.map { [8: $0] } ?? [:])
    }

    /// Serves `system` on another thread while `run` launches the command and waits for it.
    func serve<Value>(_ system: any FileSystem, during run: () throws -> Value) throws -> Value {
        let waking = try File.pipe()
        var served: Result<Void, any Error>?
        let value = try Threads.run {
            served = Result { try self.answer(for: system, waking: waking.reading) }
            // If the command is still running, this ends it.
            self.lifeline.hangUp()
        } during: {
            defer {
                isOver.store(true, ordering: .releasing)
                try? waking.writing.write("\n")
            }
            return try run()
        }
        try (served ?? .failure(Self.unavailable)).get()
        return value
    }

    /// Runs `body` while no call of the file system does.
    func betweenCalls(_ body: () throws -> Void) rethrows {
        try turn.holding {
            callers = [:]
            try body()
        }
    }

    private func answer(for system: any FileSystem, waking: File) throws {
        while !lifeline.socket.isReadable(withinMilliseconds: 0) {
            if isOver.load(ordering: .acquiring) { throw Self.unavailable }
            Self.wait(for: [lifeline.socket, waking])
        }
        guard let device = try? lifeline.socket.receiveDescriptor(name: "/dev/fuse") else { throw Self.unavailable }
        try lifeline.awaitOnSignal()
        let answering = Answering(system, admits: admits)
        let session = try Session(on: device, answering)
        while !session.hasEnded, !isOver.load(ordering: .acquiring) {
            if try !turn.holding(session.answerNext) { Self.wait(for: [device, waking]) }
        }
        answering.isClosing = true
        let deadline = Clock.uptimeMilliseconds + Self.lingerMilliseconds
        while !session.hasEnded, answering.hasOpenHandles, Clock.uptimeMilliseconds < deadline {
            if try !turn.holding(session.answerNext) { _ = device.isReadable(withinMilliseconds: 10) }
        }
    }

    /// Others can see a mount that is not private, but get nothing from it.
    private func admits(_ caller: Int32) -> Bool {
        if isPrivate { return true }
        let isOurs = callers[caller] ?? ProcessTable.isDescendant(caller)
        callers[caller] = isOurs
        return isOurs
    }

    private static func wait(for files: [File]) {
        var watched = files.map { pollfd(fd: $0.descriptor, events: Int16(POLLIN), revents: 0) }
        poll(&watched, nfds_t(watched.count), -1)
    }
}
