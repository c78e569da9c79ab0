import Octets
import Platform

/// A private folder on tmpfs that is overwritten and removed however this process ends.
public final class View {
    /// The bytes, in hexadecimal, after the prefix of a folder's name.
    public static let nameSize: Int = 6

    public let path: String
    /// Locked while we or the guardian live, which tells a sweep that the view is not stale.
    private let folder: File
    private var guardian: (process: Subprocess, lifeline: Lifeline)?

    /// - Parameter epilogue: gives a command, for a view's path, to run once that is wiped.
    public convenience init(in root: ViewRoot = .configured, epilogue: (String) -> [String] = { _ in [] }) throws {
        try self.init(root, name: ViewRoot.viewPrefix + (try Bytes.random(Self.nameSize).hex), epilogue: epilogue)
    }

    /// A folder for an unlocked key, which other processes find with `ViewRoot.keyFolder`.
    public convenience init(keyNamed name: String, in root: ViewRoot) throws {
        try self.init(root, name: ViewRoot.keyPrefix + name) { _ in [] }
    }

    private init(_ root: ViewRoot, name: String, epilogue: (String) -> [String]) throws {
        path = "\(root.path)/\(name)"
        folder = try Self.makeLocked(path, in: root)
        let (lifeline, theirEnd) = try Lifeline.make()
        let process = try Subprocess(
            [ThisProcess.executable, Guardian.command, path] + epilogue(path),
            descriptors: try Subprocess.silence().merging([0: theirEnd, Guardian.folderDescriptor: folder]) { $1 },
            folder: "/", detached: true, blockingSignals: true)
        guardian = (process, lifeline)
    }

    private static func makeLocked(_ path: String, in root: ViewRoot) throws -> File {
        let rootFolder = try root.open()
        try rootFolder.lock(shared: true)
        return try withExtendedLifetime(rootFolder) {
            try Files.makeFolder(path)
            let folder = try File(folder: path)
            try folder.lock()
            return folder
        }
    }

    deinit { try? close() }

    /// False once `mayfly lock` has wiped it.
    public var isOpen: Bool { Files.isFolder(path) }

    public func freeBytes() throws -> Int { try folder.freeBytes() }

    /// Makes a folder in the view, but never the view itself again once that was wiped.
    @discardableResult
    public func makeFolder(_ name: String) throws -> String {
        guard isOpen else { throw Failure.viewWiped }
        try Files.makeFolder("\(path)/\(name)")
        return "\(path)/\(name)"
    }

    @discardableResult
    public func write(_ contents: any ByteSource, to name: String) throws -> String {
        try contents.copy(to: try File(creating: "\(path)/\(name)"))
        return "\(path)/\(name)"
    }

    @discardableResult
    public func write(_ text: String, to name: String) throws -> String {
        try write(Blob(text.bytes).source(), to: name)
    }

    /// Runs a pager, editor or mail reader with its own files kept in the view, and returns its status.
    /// - Parameter meanwhile: called several times a second while it runs.
    public func run(
        _ arguments: [String], variables: [String: String] = [:], input: File? = nil,
        meanwhile: () throws -> Void = {}
    ) throws -> Int32 {
        let environment = try ReaderEnvironment.make(in: self).merging(variables) { $1 }
        func body() throws -> Int32 {
            try supervise(arguments, environment: environment, input: input, meanwhile: meanwhile)
        }
        // A program that we end cannot put the terminal right itself.
        return try Terminal()?.restoring(body) ?? body()
    }

    private func supervise(
        _ arguments: [String], environment: [String: String], input: File?, meanwhile: () throws -> Void
    ) throws -> Int32 {
        // It waits at a gate until the guardian knows of it, so that it can never outlive us.
        let gate = try File.pipe()
        let reader = try Subprocess(
            Subprocess.shell("read -r go <&9 && exec \"$@\" 9<&-", arguments), environment: environment,
            descriptors: try Self.descriptors(input: input).merging([9: gate.reading]) { $1 })
        defer {
            reader.end()
            try? tellGuardian(.reader(nil))
        }
        try tellGuardian(.reader(reader.id))
        try gate.writing.write("\n")
        while true {
            let status = try reader.wait(milliseconds: 200)
            guard isOpen else { throw Failure.viewWiped }
            if let status { return status }
            try meanwhile()
        }
    }

    /// A program may paint what it shows on its output or its errors, so neither may be a file on a disk.
    private static func descriptors(input: File?) throws -> [Int32: File] {
        var descriptors = input.map { [Int32(0): $0] } ?? [:]
        for (number, file) in [(Int32(1), File.standardOutput), (2, .standardError)] where try file.reachesDisk() {
            descriptors[number] = try Terminal()?.file ?? Subprocess.silence()[number]
        }
        return descriptors
    }

    /// Leaves the view to its guardian, who wipes it after `seconds`, or sooner once `file` has been read.
    public func linger(seconds: Int, untilRead file: String? = nil) throws {
        try tellGuardian(.linger(seconds: seconds, file: file))
        // Its answer says that it is watching the file.
        guard try guardian?.lifeline.socket.next() != nil else { throw Failure.viewWiped }
        guardian = nil
    }

    public func close() throws {
        guard let (process, lifeline) = guardian else { return }
        guardian = nil
        defer {
            lifeline.hangUp()
            _ = try? process.wait()
        }
        try Shredder.wipe(path)
    }

    private func tellGuardian(_ order: Guardian.Order) throws { try guardian?.lifeline.socket.write(order.line) }
}

extension Failure {
    public static let viewWiped = Failure(
        .locked, "the view was wiped while in use, as 'mayfly lock' does; nothing was burned or deleted",
        hint: "run 'mayfly unlock' and try again")
}
