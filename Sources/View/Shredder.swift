import Glibc
import Octets
import Platform

/// Removes files and overwrites what they held. On a disk that is best effort: a journal, a snapshot or an SSD may
/// keep old blocks.
public enum Shredder {
    /// Removes the name first, so that a crash never leaves a file of zeros where a message was. A file with other
    /// names, as Dovecot makes when it copies, keeps its contents.
    public static func shred(_ path: String) throws { _ = try shred(path, syncing: true) }

    /// Shreds many files with one sync for each filesystem. Nothing is known to be on the disk before `finish`.
    public struct Batch {
        /// Held open, or the kernel would drop the zeros unwritten.
        private var overwritten: [File] = []
        private var folders: Set<String> = []

        public init() {}

        public mutating func shred(_ path: String) throws {
            folders.insert(Files.parent(of: path))
            if let file = try Shredder.shred(path, syncing: false) { overwritten.append(file) }
        }

        public func finish() throws { try withExtendedLifetime(overwritten) { try Files.syncFilesystems(of: folders) } }
    }

    private static func shred(_ path: String, syncing: Bool) throws -> File? {
        let file = openForOverwriting(path)
        try Files.remove(path)
        if syncing { try Files.syncFolder(Files.parent(of: path)) }
        guard let file, try file.info().linkCount == 0 else { return nil }
        try overwrite(file)
        if syncing { try file.sync() }
        return file
    }

    /// Overwrites and removes everything at and below `path`. It follows no link, and enters no mount.
    public static func wipe(_ path: String) throws {
        // A reader that is still ending may add files while we remove them.
        for _ in 0..<5 where (try? wipeOnce(path)) != nil { return }
        try wipeOnce(path)
    }

    private static func wipeOnce(_ path: String) throws {
        guard let info = FileInfo(path, followingLinks: false) else { return }
        if info.kind == .folder {
            try? Files.setPermissions(path, 0o700)
            for name in (try? Files.list(path)) ?? [] {
                let child = "\(path)/\(name)"
                try? isMountPoint(child, in: info) ? unmount(child) : wipeOnce(child)
            }
            // Whatever lies deeper than a path can name was missed above.
            if (try? Files.remove(path)) != nil { return }
            _ = try Subprocess(["rm", "-rf", "--one-file-system", "--", path], descriptors: try Subprocess.silence())
                .wait()
        } else if let file = openForOverwriting(path) {
            // Holes cannot be filled on a full tmpfs; the file must go all the same.
            try? overwrite(file)
        }
        try Files.remove(path)
    }

    /// One whose file system has died cannot even be examined.
    private static func isMountPoint(_ path: String, in parent: FileInfo) -> Bool {
        do {
            let info = try FileInfo(requiring: path, followingLinks: false)
            return info.kind == .folder && info.device != parent.device
        } catch {
            return !Failure(error).isWrongPath
        }
    }

    private static func unmount(_ path: String) throws {
        try Subprocess(["fusermount3", "-uzq", "--", path], descriptors: try Subprocess.silence()).wait()
        try SystemCalls.removeFolder(path)
    }

    private static func openForOverwriting(_ path: String) -> File? {
        guard let info = FileInfo(path, followingLinks: false), info.kind == .regular else { return nil }
        if info.permissions & 0o200 == 0, info.linkCount == 1 { try? Files.setPermissions(path, 0o600) }
        return try? File(path, flags: O_WRONLY | O_NOFOLLOW | O_NONBLOCK)
    }

    private static func overwrite(_ file: File) throws {
        let size = try file.info().size
        let zeros = Bytes(zeros: min(size, streamChunkSize))
        for start in stride(from: 0, to: size, by: streamChunkSize) { try file.write(zeros.prefix(size - start)) }
    }
}
