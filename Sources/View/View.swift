import Octets
import Platform

/// A private folder on tmpfs that is overwritten and removed however this process ends.
public final class View {
    /// The bytes, in hexadecimal, after the prefix of a folder's name.
    public static let nameSize: Int = 6

    public let path: String
    /// The folder is locked while we or the cleaner live, which tells a sweep that the view is not stale.
    private let folder: File
    private var cleaner: (process: Subprocess, lifeline: Lifeline)?

    /// - Parameter epilogue: gives a command, for a view's path, to run once that is wiped.
    public convenience init(in root: ViewRoot = .configured, epilogue: (String) -> [String] = { _ in [] }) throws {
        try self.init(root, name: ViewRoot.viewPrefix + (try Bytes.random(Self.nameSize).hex), epilogue: epilogue)
    }

    /// A folder for an unlocked key, which other processes find with `ViewRoot.keyFolder`.
    public convenience init(keyNamed name: String, in root: ViewRoot) throws {
        try self.init(root, name: ViewRoot.keyPrefix + name) { _ in [] }
    }

    /// A folder for a mount and its command, which holds no mail itself, and so outlasts `mayfly lock`.
    public static func forMount() throws -> View {
        try View(.configured, name: ViewRoot.mountPrefix + (try Bytes.random(nameSize).hex)) { _ in [] }
    }

    private init(_ root: ViewRoot, name: String, epilogue: (String) -> [String]) throws {
        path = "\(root.path)/\(name)"
        folder = try Self.makeLocked(path, in: root)
        cleaner = try Self.startCleaner(of: folder, arguments: [path] + epilogue(path))
        try cleaner?.lifeline.awaitOnSignal()
    }

    private static func startCleaner(of folder: File, arguments: [String]) throws -> (Subprocess, Lifeline) {
        let (lifeline, theirEnd) = try Lifeline.make()
        let process = try Subprocess(
            [ThisProcess.executable, ViewCleaner.command] + arguments,
            descriptors: try Subprocess.silence().merging([0: theirEnd, ViewCleaner.folderDescriptor: folder]) { $1 },
            folder: "/", detached: true, blockingSignals: true)
        return (process, lifeline)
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

    /// `isOpen` is false once `mayfly lock` has wiped it.
    public var isOpen: Bool { Files.isFolder(path) }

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

    /// Leaves the view to its cleaner, who wipes it after `seconds`, or sooner once `file` has been read.
    public func linger(seconds: Int, untilRead file: String? = nil) throws {
        try tellCleaner(.linger(seconds: seconds, file: file))
        // The cleaner's answer says that it is watching the file.
        guard try cleaner?.lifeline.socket.next() != nil else { throw Failure.viewWiped }
        cleaner = nil
    }

    public func close() throws {
        guard let (process, lifeline) = cleaner else { return }
        cleaner = nil
        defer {
            lifeline.hangUp()
            _ = try? process.wait()
        }
        try Shredder.wipe(path)
    }

    func tellCleaner(_ order: ViewCleaner.Order) throws { try cleaner?.lifeline.socket.write(order.line) }
}

extension Failure {
    public static let viewWiped = Failure(
        .locked, "the view was wiped while in use, as 'mayfly lock' does; nothing was burned or deleted",
        hint: "run 'mayfly unlock' and try again")
}
