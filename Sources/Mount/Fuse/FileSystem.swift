internal import CFuse
import Glibc
import Octets
import Platform

/// What a mount shows. Its calls come one at a time. A path is "" for the top, and else starts with a slash.
/// A `Failure` of a system call reaches the caller as that call's error, and any other error as EIO.
protocol FileSystem: AnyObject {
    /// Use this for finding a name, where the size need not be right: the kernel asks again before it tells anyone.
    func find(_ path: String) throws -> Attributes
    func examine(_ path: String) throws -> Attributes
    /// All of it, since a listing that fails later looks like one that has ended.
    func list(_ path: String, for caller: Int32) throws -> [ListedName]
    func open(_ path: String, _ mode: OpenMode) throws -> any OpenFile
    func create(_ path: String, _ mode: OpenMode) throws -> any OpenFile
    func rename(_ path: String, to destination: String, replacing: Bool) throws
    func link(_ path: String, as destination: String) throws
    func remove(_ path: String) throws
    func makeFolder(_ path: String) throws
    func removeFolder(_ path: String) throws
    func syncFolder(_ path: String) throws
    func setModified(_ path: String, nanoseconds: Int) throws
    /// A real folder, whose free space is reported.
    var storage: String { get }
}

protocol OpenFile: AnyObject {
    func attributes() throws -> Attributes
    /// Fewer bytes only at the end.
    func read(_ range: Range<Int>) throws -> Chunk
    func write(_ chunk: Chunk, at offset: Int) throws
    func truncate(to size: Int) throws
    func sync() throws
    /// Whether each close(2) must wait for `sync`.
    var syncsOnClose: Bool { get }
}

struct Attributes {
    let isFolder: Bool
    let inode: UInt64
    var size: Int
    let modifiedNanoseconds: Int
    private let changedNanoseconds: Int
    private let linkCount: Int

    init(_ info: FileInfo) {
        isFolder = info.kind == .folder
        inode = info.inode
        size = info.size
        modifiedNanoseconds = info.modifiedNanoseconds
        changedNanoseconds = info.changedNanoseconds
        // Programs take a folder's count for that of its subfolders, unless it is one.
        linkCount = isFolder ? 1 : info.linkCount
    }

    /// Makes the attributes of a file that is on no disk.
    init(inode: UInt64, size: Int, modifiedNanoseconds: Int) {
        isFolder = false
        self.inode = inode
        self.size = size
        self.modifiedNanoseconds = modifiedNanoseconds
        changedNanoseconds = Clock.microseconds * 1000
        linkCount = 1
    }

    var status: stat {
        var status = stat()
        status.st_mode = isFolder ? S_IFDIR | 0o700 : S_IFREG | 0o600
        status.st_ino = .init(inode)
        status.st_nlink = .init(linkCount)
        status.st_uid = geteuid()
        status.st_gid = getegid()
        status.st_size = size
        status.st_blocks = (size + 511) / 512
        status.st_blksize = .init(streamChunkSize)
        status.st_mtim = Self.time(modifiedNanoseconds)
        status.st_atim = status.st_mtim
        status.st_ctim = Self.time(changedNanoseconds)
        return status
    }

    private static func time(_ nanoseconds: Int) -> timespec {
        timespec(tv_sec: nanoseconds / 1_000_000_000, tv_nsec: nanoseconds % 1_000_000_000)
    }
}

struct ListedName {
    let name: String
    let inode: UInt64
    let isFolder: Bool

    init(_ name: String, inode: UInt64, isFolder: Bool) {
        self.name = name
        self.inode = inode
        self.isFolder = isFolder
    }
}

/// An error for the calling program.
struct Refusal: Error, Equatable {
    static let missing: Refusal = Refusal(number: ENOENT)
    static let exists: Refusal = Refusal(number: EEXIST)
    static let notPermitted: Refusal = Refusal(number: EPERM)
    static let denied: Refusal = Refusal(number: EACCES)
    static let broken: Refusal = Refusal(number: EIO)

    let number: Int32

    init(number: Int32) { self.number = number }

    init(_ error: any Error) {
        if case .system(let number) = (error as? Failure)?.kind {
            self.number = number
        } else {
            self = error as? Refusal ?? .broken
        }
    }

    /// This refusal is for a failure that is not about the caller's own path, and so must never say that this is
    /// missing.
    init(behind failure: Failure) {
        switch failure.kind {
        case .locked: self = .denied
        case .system(ENOSPC), .system(EDQUOT): self.init(failure)
        default: self = .broken
        }
    }
}
