internal import CPlatform
import Glibc
import Octets

/// Operations on paths. Folders are made 0700 and files 0600.
public enum Files {
    public static func exists(_ path: String) -> Bool { FileInfo(path, followingLinks: false) != nil }

    /// This is like `exists`, but a path that cannot be reached is an error and not an absence.
    public static func isPresent(_ path: String) throws -> Bool {
        try systemCall("reach \(path)") {
            access(path.system, F_OK) == 0 ? 1 : errno == ENOENT || errno == ENOTDIR ? 0 : -1
        }
            == 1
    }

    /// Returns nil if there is nothing at `path`. A failure to look is an error.
    public static func kind(at path: String) throws -> FileInfo.Kind? {
        do {
            return try FileInfo(requiring: path).kind
        } catch let failure as Failure where failure.isWrongPath {
            return nil
        }
    }

    public static func isFolder(_ path: String) -> Bool { FileInfo(path)?.kind == .folder }

    public static func name(of path: String) -> String {
        path.utf8.split(separator: slash).last?.text ?? path
    }

    public static func parent(of path: String) -> String {
        let parent = path.utf8.split(separator: slash).dropLast().map { $0.text }.joined(separator: "/")
        return path.utf8.first == slash ? "/" + parent : (parent.isEmpty ? "." : parent)
    }

    /// The absolute path with links resolved, as far as it exists.
    public static func resolved(_ path: String) -> String {
        guard let real = realpath(path.system, nil) else {
            let parent = parent(of: path)
            if parent == path { return path }
            let base = resolved(parent)
            return (base == "/" ? "" : base) + "/" + name(of: path)
        }
        defer { free(real) }
        return String(system: real)
    }

    public static func isInside(_ path: String, _ folder: String) -> Bool {
        remainder(of: resolved(path), below: resolved(folder)) != nil
    }

    /// What follows `folder` in `path`: empty, or from a slash on. Nil if it lies elsewhere. Links are not resolved.
    public static func remainder(of path: String, below folder: String) -> String? {
        let base = folder == "/" ? "" : folder
        guard (path + "/").utf8.starts(with: (base + "/").utf8) else { return nil }
        return path.utf8.dropFirst(base.utf8.count).text
    }

    /// Whether a file made at `path` would be on tmpfs or ramfs.
    public static func wouldBeInMemory(_ path: String) -> Bool {
        if let folder = try? File(path, flags: pathOnly) { return folder.isInMemory }
        return parent(of: path) != path && wouldBeInMemory(parent(of: path))
    }

    /// The names in a folder, in no order.
    public static func list(_ path: String) throws -> [String] { try listWithInodes(path).map(\.name) }

    /// The folder itself holds the inode numbers, so they cost no further system call.
    public static func listWithInodes(_ path: String) throws -> [(name: String, inode: UInt64)] {
        guard let folder = opendir(path.system) else { throw Failure(errno: errno, "list \(path)") }
        defer { closedir(folder) }
        var names: [(name: String, inode: UInt64)] = []
        while true {
            errno = 0
            guard let entry = readdir(folder) else { break }
            let name = String(system: (UnsafeRawPointer(entry) + nameOffset).assumingMemoryBound(to: CChar.self))
            if name != "." && name != ".." { names.append((name, UInt64(entry.pointee.d_ino))) }
        }
        guard errno == 0 else { throw Failure(errno: errno, "list \(path)") }
        return names
    }

    /// A listing can miss a file that is renamed under it, so this one is repeated until it is known to be whole.
    public static func listSteadily(_ path: String) throws -> [(name: String, inode: UInt64)] {
        var earlier: [(name: String, inode: UInt64)]?
        for _ in 0..<50 {
            let startedAt = Clock.microseconds * 1000
            let names = try listWithInodes(path)
            // Some filesystems keep times to two seconds.
            let hasRested = try FileInfo(requiring: path).changedNanoseconds < startedAt - 2_100_000_000
            if hasRested || earlier?.elementsEqual(names, by: ==) == true { return names }
            earlier = names
        }
        throw Failure(errno: EAGAIN, "list \(path), which keeps changing")
    }

    /// Makes the folder and its parents, durably.
    public static func makeFolder(_ path: String) throws {
        if isFolder(path) { return }
        let parent = parent(of: path)
        if parent != path { try makeFolder(parent) }
        try systemCall("make the folder \(path)") { mkdir(path.system, 0o700) == 0 || isFolder(path) ? 0 : -1 }
        try syncFolder(parent)
    }

    public static func syncFolder(_ path: String) throws { try File(folder: path).sync() }

    /// Syncs each filesystem that one of these folders is on, once.
    public static func syncFilesystems(of folders: Set<String>) throws {
        var synced: Set<UInt64> = []
        for path in folders {
            let folder = try File(folder: path)
            if synced.insert(try folder.info().device).inserted { try folder.syncFilesystem() }
        }
    }

    /// A move never replaces what is at `destination`.
    public static func move(_ source: String, to destination: String) throws {
        do {
            try systemCall("move \(source) to \(destination)") {
                mf_rename_exclusive(source.system, destination.system)
            }
        } catch let failure as Failure where failure.kind == .system(EINVAL) || failure.kind == .system(ENOSYS) {
            // NFS has no exclusive rename.
            try systemCall("move \(source) to \(destination)") { link(source.system, destination.system) }
            try remove(source)
        }
    }

    /// Swaps two files in one step. Where the filesystem cannot, `source` replaces `destination` and is gone.
    public static func exchange(_ source: String, with destination: String) throws {
        do {
            try systemCall("replace \(destination)") { mf_exchange(source.system, destination.system) }
        } catch let failure as Failure where failure.kind == .system(EINVAL) || failure.kind == .system(ENOSYS) {
            _ = try FileInfo(requiring: destination)
            try replace(destination, with: source)
        }
    }

    public static func replace(_ destination: String, with source: String) throws {
        try systemCall("move \(source) to \(destination)") { rename(source.system, destination.system) }
    }

    /// Removes a file or an empty folder, if it is there.
    public static func remove(_ path: String) throws {
        try systemCall("remove \(path)") { Glibc.remove(path.system) == 0 || errno == ENOENT ? 0 : -1 }
    }

    public static func makeLink(_ path: String, to target: String) throws {
        try systemCall("make the link \(path)") { symlink(target.system, path.system) }
    }

    public static func setPermissions(_ path: String, _ mode: Int) throws {
        try systemCall("set the permissions of \(path)") { chmod(path.system, mode_t(mode)) }
    }

    /// The contents of a small file.
    public static func read(_ path: String, limit: Int = 1 << 20) throws -> Bytes {
        guard let bytes = try File(reading: path).readAll(limit: limit) else {
            throw Failure(.badInput, "\(path) is larger than \(limit.asSize)", hint: "check that it is the right file")
        }
        return bytes
    }

    /// Puts a whole file at `path`, durably, or leaves things as they were.
    public static func write(_ bytes: Bytes, to path: String, replacing: Bool = false) throws {
        let staged = "\(parent(of: path))/.mayfly-\(try Bytes.random(6).hex)"
        defer { try? remove(staged) }
        let file = try File(creating: staged)
        try file.write(bytes)
        try file.sync()
        try replacing ? replace(path, with: staged) : move(staged, to: path)
        try syncFolder(parent(of: path))
    }

    private static let slash = UInt8(ascii: "/")
    /// O_PATH, which Glibc's module lacks.
    private static let pathOnly: Int32 = 0o10000000
    private static let nameOffset = MemoryLayout<dirent>.offset(of: \.d_name) ?? 0
}
