import Octets
import Platform

/// One run of a pager, editor or mail reader, with its own files kept in a view.
public struct ReaderRun {
    public typealias Launcher = ([String]) throws -> (command: [String], descriptors: [Int32: File])

    private static let tickMilliseconds = 200
    /// How long the end of a confined reader can go unnoticed.
    private static let servingMilliseconds = 10

    private let view: View
    private let arguments: [String]
    /// These variables are for the reader alone.
    public var variables: [String: String] = [:]
    /// These variables are for the reader, and for any mayfly that it runs.
    public var inheritance: [String: String] = [:]
    public var input: File?
    /// Where it may write besides the view. Nil leaves it unconfined.
    public var writable: [String]?
    public var usesNetwork = false
    /// Puts another program before its command line, which gets these descriptors.
    public var launcher: Launcher = { ($0, [:]) }

    public init(_ arguments: [String], in view: View) {
        self.view = view
        self.arguments = arguments
    }

    /// Returns the reader's status.
    /// - Parameter meanwhile: called several times a second while it runs.
    public func run(meanwhile: () throws -> Void) throws -> Int32 {
        // A program that we end cannot put the terminal right itself.
        try Terminal()?.restoring { try supervise(meanwhile) } ?? supervise(meanwhile)
    }

    private func supervise(_ meanwhile: () throws -> Void) throws -> Int32 {
        let outside = Environment.all.merging(inheritance) { $1 }
        let parentSocket = writable == nil ? nil : try ParentSocket(in: view, environment: outside)
        // It waits at a gate until the cleaner knows of it, so that it can never outlive us.
        let gate = try File.pipe()
        let reader = try start(behind: gate.reading, parentSocket: parentSocket)
        defer {
            reader.end()
            try? view.tellCleaner(.reader(nil))
        }
        try view.tellCleaner(.reader(reader.id))
        try gate.writing.write("\n")
        while true {
            let status = try waitOneTick(for: reader, serving: parentSocket)
            guard view.isOpen else { throw Failure.viewWiped }
            if let status { return status }
            try meanwhile()
        }
    }

    private func start(behind gate: File, parentSocket: ParentSocket?) throws -> Subprocess {
        let base = try ReaderEnvironment.make(in: view)
        var environment = base.merging(variables) { $1 }.merging(inheritance) { $1 }
        environment[ForwardedCommand.socketVariable] = parentSocket?.path
        // The link is made only behind the parent socket, where the transport is looked up outside and so cannot find
        // this link again.
        if writable != nil {
            environment["PATH"] =
                "\(Files.parent(of: try ReaderEnvironment.sendmail(in: view))):\(environment["PATH"] ?? "/usr/bin:/bin")"
        }
        let confined = try writable.map {
            try Confinement.reader(writing: [view.path] + $0, usesNetwork: usesNetwork).command(arguments)
        }
        var (command, descriptors) = try launcher(confined ?? arguments)
        descriptors.merge(try standardDescriptors()) { $1 }
        descriptors[9] = gate
        return try Subprocess(
            Subprocess.shell("read -r go <&9 && exec \"$@\" 9<&-", command), environment: environment,
            descriptors: descriptors)
    }

    private func waitOneTick(for reader: Subprocess, serving parentSocket: ParentSocket?) throws -> Int32? {
        guard let parentSocket else { return try reader.wait(milliseconds: Self.tickMilliseconds) }
        for _ in 0..<Self.tickMilliseconds / Self.servingMilliseconds {
            let status = try reader.wait(milliseconds: 0)
            // The reader is served also after its end, for a mail that it sent in the background as it left.
            parentSocket.serve(forMilliseconds: Self.servingMilliseconds)
            if let status { return status }
        }
        return nil
    }

    /// A program may paint what it shows on its output or its errors, so neither may be a file on a disk.
    private func standardDescriptors() throws -> [Int32: File] {
        var descriptors = input.map { [Int32(0): $0] } ?? [:]
        for (number, file) in [(Int32(1), File.standardOutput), (2, .standardError)] where try file.reachesDisk() {
            descriptors[number] = try Terminal()?.file ?? Subprocess.silence()[number]
        }
        return descriptors
    }
}
