import Glibc
import Octets

/// One system call each, with its own errors, for doing what another program has asked.
public enum SystemCalls {
    public static func makeFolder(_ path: String) throws {
        try systemCall("make the folder \(path)") { mkdir(path.system, 0o700) }
    }

    public static func removeFolder(_ path: String) throws {
        try systemCall("remove \(path)") { rmdir(path.system) }
    }

    public static func removeFile(_ path: String) throws {
        try systemCall("remove \(path)") { unlink(path.system) }
    }

    public static func link(_ source: String, as destination: String) throws {
        try systemCall("link \(source) to \(destination)") {
            linkat(AT_FDCWD, source.system, AT_FDCWD, destination.system, AT_SYMLINK_FOLLOW)
        }
    }

    public static func setModified(_ path: String, nanoseconds: Int) throws {
        let time = timespec(nanoseconds: nanoseconds)
        try systemCall("set the time of \(path)") { utimensat(AT_FDCWD, path.system, [time, time], 0) }
    }
}

/// The flags of open(2).
public struct OpenMode: Sendable {
    fileprivate let flags: Int32

    package init(flags: Int32) {
        self.flags = flags & (O_ACCMODE | O_CREAT | O_EXCL | O_TRUNC | O_APPEND)
    }

    public var writes: Bool { flags & (O_ACCMODE | O_TRUNC) != O_RDONLY }
    public var truncates: Bool { flags & O_TRUNC != 0 }
}

extension File {
    public convenience init(_ path: String, mode: OpenMode) throws {
        try self.init(path, flags: mode.flags | O_NONBLOCK)
    }

    public func write(_ chunk: Chunk, at offset: Int) throws {
        var rest = chunk
        while !rest.isEmpty {
            let written = try systemCall("write to \(name)") {
                rest.withUnsafeBytes { pwrite(descriptor, $0.baseAddress, $0.count, offset + chunk.count - rest.count) }
            }
            rest = rest.dropFirst(written)
        }
    }

    public func truncate(to size: Int) throws {
        try systemCall("write to \(name)") { ftruncate(descriptor, size) }
    }

    /// This is like `sync`, but not for its times.
    public func syncContents() throws {
        try systemCall("sync \(name)") { fdatasync(descriptor) }
    }
}

extension timespec {
    init(nanoseconds: Int) {
        let (seconds, rest) = max(nanoseconds, 0).quotientAndRemainder(dividingBy: 1_000_000_000)
        self.init(tv_sec: seconds, tv_nsec: rest)
    }
}
