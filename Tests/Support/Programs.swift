/// The binary under test: MAYFLY_BINARY, or the one built beside the tests.
public let binary: String = Files.resolved(
    Environment["MAYFLY_BINARY"] ?? Files.parent(of: Files.resolved("/proc/self/exe")) + "/mayfly")

public struct Outcome: CustomStringConvertible {
    public let status: Int32
    public let bytes: Bytes
    public let errors: String

    public var text: String { bytes.text }
    public var json: Parsed { get throws { try Parsed(bytes) } }
    public var description: String {
        "exit \(status), stdout: \(bytes.prefix(600).text), stderr: \(errors.suffix(1500))"
    }
}

/// Runs a program with pipes for its input and output, and with no terminal.
public func execute(_ arguments: [String], input: Bytes = [], environment: [String: String], folder: String? = nil)
    throws -> Outcome
{
    func start() throws -> (Subprocess, File?, File) {
        let (source, sink) = (try File.pipe(), try File.pipe())
        let descriptors: [Int32: File] = [0: source.reading, 1: sink.writing, 2: errors]
        let child = try Subprocess(
            arguments, environment: environment, descriptors: descriptors, folder: folder, detached: true)
        return (child, source.writing, sink.reading)
    }
    let errors = try File(unnamedIn: "/dev/shm")
    var (child, feeder, output) = try start()
    let bytes = try Threads.run {
        try? feeder?.write(input)
        feeder = nil
    } during: {
        try output.readAll(limit: .max) ?? []
    }
    return Outcome(status: try child.wait(), bytes: bytes, errors: try errors.read(0..<errors.info().size).text)
}

public struct UnexpectedFailure: Error, CustomStringConvertible {
    public let description: String

    public init(description: String) { self.description = description }
}

extension Outcome {
    /// Ends the test unless the program succeeded.
    @discardableResult
    public func checked(_ label: String = "") throws -> Outcome {
        guard status == 0 else { throw UnexpectedFailure(description: "\(label): \(self)") }
        return self
    }
}
