import Glibc
import Octets

/// What stat(2) says of a file.
public struct FileInfo: Sendable {
    public enum Kind: Sendable { case regular, folder, link, blockDevice, other }

    public let kind: Kind
    public let size: Int
    public let permissions: Int
    public let linkCount: Int
    private let owner: UInt32
    public let modifiedNanoseconds: Int
    /// When anything about it last changed, which no program can set.
    public let changedNanoseconds: Int
    public let device: UInt64
    public let inode: UInt64

    init(_ status: stat) {
        switch status.st_mode & S_IFMT {
        case S_IFREG: kind = .regular
        case S_IFDIR: kind = .folder
        case S_IFLNK: kind = .link
        case S_IFBLK: kind = .blockDevice
        default: kind = .other
        }
        size = status.st_size
        permissions = Int(status.st_mode & 0o7777)
        linkCount = Int(status.st_nlink)
        owner = status.st_uid
        modifiedNanoseconds = Self.nanoseconds(status.st_mtim)
        changedNanoseconds = Self.nanoseconds(status.st_ctim)
        device = UInt64(status.st_dev)
        inode = UInt64(status.st_ino)
    }

    /// Clamped, because a file may claim any time.
    private static func nanoseconds(_ time: timespec) -> Int {
        min(max(time.tv_sec, 0), 9_000_000_000) * 1_000_000_000 + time.tv_nsec
    }

    /// Returns nil if there is nothing at `path`, or it cannot be reached.
    public init?(_ path: String, followingLinks: Bool = true) {
        var status = stat()
        guard (followingLinks ? stat(path.system, &status) : lstat(path.system, &status)) == 0 else { return nil }
        self.init(status)
    }

    public init(requiring path: String, followingLinks: Bool = true) throws {
        var status = stat()
        try systemCall("examine \(path)") { followingLinks ? stat(path.system, &status) : lstat(path.system, &status) }
        self.init(status)
    }

    public var isOurs: Bool { owner == geteuid() }

    /// Whether the user alone can reach it.
    public var isPrivate: Bool { isOurs && permissions & 0o077 == 0 }

    public func isSameFile(as other: FileInfo) -> Bool { device == other.device && inode == other.inode }
}
