import Octets
import Platform

/// A command that a `mayfly` in a confined reader sends through the parent socket, with its descriptors.
public struct ForwardedCommand: Equatable, Sendable {
    /// The hidden command that takes one.
    public static let command: String = "__serve"
    static let socketDescriptor: Int32 = 3
    /// Holds the parent socket's path, in a confined reader.
    static let socketVariable = "MAYFLY_PARENT"

    /// All of the reader's environment that counts outside. The programs that it names are confined in turn.
    private static let passedVariables = ["TERM", "NO_COLOR", "TZ", "PAGER", "VISUAL", "EDITOR"]
    /// The limit is twice what Linux allows a command line by default.
    private static let maximumSize = 4 << 20
    private static let malformed = Failure(.usage, "\(command) is for mayfly's own use", hint: "see 'mayfly help'")

    public let words: [String]
    /// Whatever else would decide what the command does, so that a caller who differs is refused and not overruled.
    public let circumstances: [String]
    private let folder: String
    private let variables: [String]

    public static var isInConfinedReader: Bool { Environment[socketVariable] != nil }

    public init(words: [String], circumstances: [String]) {
        self.words = words
        self.circumstances = circumstances
        folder = Files.resolved(".")
        variables = Self.passedVariables.map { Environment[$0] ?? "" }
    }

    /// Has it run, and returns its status.
    public func send() throws -> Int32 {
        do {
            // A signal that ends us waits for the command to put the terminal right.
            let lifeline = Lifeline(try File.connected(to: Environment[Self.socketVariable] ?? ""))
            try lifeline.awaitOnSignal()
            try ThisProcess.stopLate()
            try lifeline.socket.sendInheritedDescriptors()
            let channel = Channel(lifeline.socket)
            try channel.send(encoded)
            let answer = try withExtendedLifetime(lifeline) { try channel.receive(limit: 1) }
            guard let status = answer.first else { throw Channel.Fault.closed }
            return Int32(status)
        } catch {
            throw Failure(
                .tryAgain, "the mayfly that started this confined reader did not see the command to its end",
                hint: "look whether it took effect, and run it again outside the reader")
        }
    }

    /// Takes the caller's place, runs its command, and tells it the status that `run` returns.
    public static func serve(_ run: (ForwardedCommand) -> Int32) throws {
        guard let socket = try? File.adoptingDescriptors(from: socketDescriptor, name: "the reader's socket") else {
            throw malformed
        }
        let channel = Channel(socket)
        let forwarded = try ForwardedCommand(decoding: try channel.receive(limit: maximumSize))
        try socket.standInForPeer()
        try ThisProcess.changeFolder(to: forwarded.folder)
        for (name, value) in zip(passedVariables, forwarded.variables) {
            Environment[name] = value.isEmpty ? nil : value
        }
        try channel.send([UInt8(truncatingIfNeeded: run(forwarded))])
    }

    var encoded: Bytes {
        var bytes = Bytes()
        bytes.append(field: folder.systemBytes)
        for list in [words, circumstances, variables] { bytes.append(list: list) { $0.append(field: $1.systemBytes) } }
        return bytes
    }

    init(decoding bytes: Bytes) throws {
        var reader = ByteReader(bytes[...], shortfall: Self.malformed)
        let text = { (reader: inout ByteReader) in String(systemBytes: try reader.field()) }
        folder = try text(&reader)
        words = try reader.list(text)
        circumstances = try reader.list(text)
        variables = try reader.list(text)
    }
}
