import Glibc
import Octets

/// A confined helper of mayfly that answers requests over a channel. It ends with this object, and when we do.
public final class Worker {
    /// Changes with any worker's requests, so that a command which runs across an upgrade never misreads an answer.
    private static let greeting = "mayfly worker 2".bytes
    private static let secondsToStart = 30

    public let channel: Channel
    private let process: Subprocess

    /// Throws `.programMissing` if the program cannot be started.
    public init(_ program: HelperProgram, within confinement: Confinement, arguments: [String] = []) throws {
        (process, channel) = try Self.start(try confinement.command([try program.path()] + arguments))
        channel.deadline = Clock.uptimeMilliseconds + Self.secondsToStart * 1000
        guard let greeting = try? channel.receive(limit: 64) else {
            throw program.unusable("does not start, as when a library that it needs is missing")
        }
        guard greeting == Self.greeting else { throw program.unusable("is of another version") }
    }

    private static func start(_ command: [String]) throws -> (Subprocess, Channel) {
        let (ours, theirs) = try File.socketPair()
        var descriptors = try Subprocess.silence()
        descriptors[0] = theirs
        let process = try Subprocess(
            command, environment: Confinement.environment, descriptors: descriptors, folder: "/", detached: true)
        return (process, Channel(ours))
    }

    deinit { process.killGroup() }

    /// The first thing that a worker's own `main` calls. The channel closes when its owner ends.
    public static func begin() throws -> Channel {
        try ThisProcess.forbidCoreDumps()
        let channel = Channel(.standardInput)
        try channel.send(greeting)
        return channel
    }
}
