internal import CPlatform
import Glibc
import Octets

/// An open descriptor, which closes itself.
public final class File: ByteSource, ByteSink, ByteStore, Sendable {
    public static let standardInput = File(descriptor: 0, name: "standard input")
    public static let standardOutput = File(descriptor: 1, name: "standard output")
    public static let standardError = File(descriptor: 2, name: "standard error")

    package let descriptor: Int32
    /// The path, or a description, for messages.
    public let name: String

    package init(descriptor: Int32, name: String) {
        self.descriptor = descriptor
        self.name = name
    }

    package convenience init(_ path: String, flags: Int32) throws {
        let verb = flags & O_CREAT == 0 ? "open" : "create"
        let descriptor = try systemCall("\(verb) \(path)") { open(path.system, flags | O_CLOEXEC | O_NOCTTY, 0o600) }
        self.init(descriptor: descriptor, name: path)
    }

    public convenience init(reading path: String) throws { try self.init(path, flags: O_RDONLY) }
    /// Opens a file for reading, but without waiting for a writer if it is a FIFO.
    public convenience init(withoutWaiting path: String) throws { try self.init(path, flags: O_RDONLY | O_NONBLOCK) }
    public convenience init(folder path: String) throws { try self.init(path, flags: O_RDONLY | O_DIRECTORY) }
    /// Fails if anything is at `path` already.
    public convenience init(creating path: String) throws { try self.init(path, flags: O_WRONLY | O_CREAT | O_EXCL) }

    /// A file with no name, which vanishes when closed.
    public convenience init(unnamedIn folder: String) throws {
        let descriptor = try systemCall("create a file in \(folder)") { mf_open_unnamed(folder.system) }
        self.init(descriptor: descriptor, name: "a spool in \(folder)")
    }

    // Writers call `sync` first, which reports whatever close could.
    deinit { close(descriptor) }

    public static func pipe() throws -> (reading: File, writing: File) {
        var ends: [Int32] = [0, 0]
        try systemCall("make a pipe") { mf_pipe(&ends) }
        return (File(descriptor: ends[0], name: "a pipe"), File(descriptor: ends[1], name: "a pipe"))
    }

    public static func socketPair() throws -> (File, File) {
        var ends: [Int32] = [0, 0]
        let type = Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue)
        try systemCall("make a socket") { socketpair(AF_UNIX, type, 0, &ends) }
        return (File(descriptor: ends[0], name: "a socket"), File(descriptor: ends[1], name: "a socket"))
    }

    package func duplicate(above number: Int32) throws -> File {
        File(descriptor: try systemCall("use \(name)") { fcntl(descriptor, F_DUPFD_CLOEXEC, number + 1) }, name: name)
    }

    public func next() throws -> Chunk? {
        let bytes = try Bytes(unsafeUninitializedCapacity: streamChunkSize) { buffer, count in
            count = try read(into: UnsafeMutableRawBufferPointer(buffer))
        }
        return bytes.isEmpty ? nil : bytes[...]
    }

    func read(into buffer: UnsafeMutableRawBufferPointer) throws -> Int {
        try blocking("read \(name)", until: POLLIN) { Glibc.read(descriptor, buffer.baseAddress, buffer.count) }
    }

    public func read(_ range: Range<Int>) throws -> Chunk {
        try Bytes(unsafeUninitializedCapacity: range.count) { buffer, count in
            while count < range.count, let start = buffer.baseAddress {
                let got = try systemCall("read \(name)") {
                    pread(descriptor, start + count, range.count - count, range.lowerBound + count)
                }
                guard got > 0 else { throw Failure(.tryAgain, "\(name) shrank while it was read", hint: "try again") }
                count += got
            }
        }[...]
    }

    /// Up to `limit` bytes, straight into locked memory.
    public func readSecret(limit: Int, untilLineEnd: Bool = false) throws -> Secret {
        var count = 0
        let all = try Secret(count: limit) { buffer in
            while count < limit, !(untilLineEnd && count > 0 && buffer[count - 1] == ASCII.lineFeed) {
                // Byte by byte for a line, so that nothing after it is taken from a shared pipe.
                let room = buffer[count..<(untilLineEnd ? count + 1 : limit)]
                let got = try read(into: UnsafeMutableRawBufferPointer(rebasing: room))
                if got == 0 { break }
                count += got
            }
        }
        return try all.slice(0..<count)
    }

    public func write(_ chunk: Chunk) throws { try write(piece: chunk) }

    public func write(piece: any SecretPiece) throws {
        try piece.withRawBytes { bytes in
            var done = 0
            while done < bytes.count, let start = bytes.baseAddress {
                done += try blocking("write to \(name)", until: POLLOUT) {
                    Glibc.write(descriptor, start + done, bytes.count - done)
                }
            }
        }
    }

    /// A parent may hand down a descriptor that it has made non-blocking.
    private func blocking(_ action: @autoclosure () -> String, until event: Int32, _ call: () -> Int) throws -> Int {
        while true {
            do {
                return try systemCall(action(), call)
            } catch let failure as Failure where failure.kind == .system(EAGAIN) {
                _ = wait(for: event, milliseconds: -1)
            }
        }
    }

    public func sync() throws { try systemCall("sync \(name)") { fsync(descriptor) } }

    /// Syncs everything on this file's filesystem, which is cheaper than syncing many files in turn.
    public func syncFilesystem() throws { try systemCall("sync \(name)") { mf_sync_filesystem(descriptor) } }

    /// Returns the status of a file in this folder, which is quicker than by its path. Nil as for `FileInfo.init`.
    public func info(of name: String) -> FileInfo? {
        var status = stat()
        return fstatat(descriptor, name.system, &status, 0) == 0 ? FileInfo(status) : nil
    }

    public func info() throws -> FileInfo {
        var status = stat()
        try systemCall("examine \(name)") { fstat(descriptor, &status) }
        return FileInfo(status)
    }

    /// What is left to read of a regular file, or nil for a pipe or a terminal.
    public func blob() throws -> Blob? {
        let info = try info()
        guard info.kind == .regular else { return nil }
        let offset = try systemCall("read \(name)") { lseek(descriptor, 0, SEEK_CUR) }
        return Blob(self, count: info.size).slice(from: offset)
    }

    public func setModified(nanoseconds: Int) throws {
        let time = timespec(nanoseconds: nanoseconds)
        try systemCall("set the time of \(name)") { futimens(descriptor, [time, time]) }
    }

    public var isTerminal: Bool { isatty(descriptor) == 1 }

    /// Whether the file is on tmpfs or ramfs.
    var isInMemory: Bool { mf_is_in_memory(descriptor) == 1 }

    /// The kernel refuses a read lease while any process has the file open for writing, and on NFS always.
    public var refusesLease: Bool { mf_refuses_lease(descriptor) == 1 }

    /// Whether bytes written here would be stored on a disk.
    public func reachesDisk() throws -> Bool {
        let kind = try info().kind
        return kind == .blockDevice || (kind == .regular && !isInMemory)
    }

    public func freeBytes() throws -> Int { Int(try systemCall("examine \(name)") { mf_free_bytes(descriptor) }) }

    /// Takes an advisory lock, which lasts until every copy of the descriptor is closed.
    public func lock(shared: Bool = false) throws {
        try systemCall("lock \(name)") { flock(descriptor, shared ? LOCK_SH : LOCK_EX) }
    }

    public func tryLock() -> Bool { flock(descriptor, LOCK_EX | LOCK_NB) == 0 }

    public func isReadable(withinMilliseconds timeout: Int) -> Bool { wait(for: POLLIN, milliseconds: timeout) }

    func wait(for event: Int32, milliseconds: Int) -> Bool {
        var request = pollfd(fd: descriptor, events: Int16(event), revents: 0)
        return poll(&request, 1, Int32(clamping: milliseconds)) > 0
    }
}

/// Gathers small writes into fewer system calls. Nothing is complete before `flush`.
public final class BufferedWriter: ByteSink {
    private let output: any ByteSink
    private var pending = Bytes()

    public init(_ output: any ByteSink) { self.output = output }

    public func write(_ chunk: Chunk) throws {
        pending += chunk
        if pending.count >= streamChunkSize { try flush() }
    }

    public func flush() throws {
        defer { pending.removeAll(keepingCapacity: true) }
        try output.write(pending)
    }
}
