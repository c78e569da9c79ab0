import Octets
import Platform

/// The folder that holds views.
public struct ViewRoot: Sendable {
    public let path: String

    static let viewPrefix = "view-"
    /// A key's folder is like a view, but left alone when every view is wiped.
    static let keyPrefix = "key-"
    /// A folder that a maildir is mounted in is left alone too.
    static let mountPrefix = "mount-"

    public static var configured: ViewRoot {
        (Environment["MAYFLY_VIEW_DIR"] ?? Environment["XDG_RUNTIME_DIR"].map { "\($0)/mayfly" })
            .map { ViewRoot(path: Files.resolved($0)) } ?? fixed
    }

    /// The root that procmail and cron find with an empty environment.
    public static var fixed: ViewRoot { ViewRoot(path: "/dev/shm/mayfly-\(ThisProcess.userID)") }

    /// Every root that this user's commands may have used, since not all of them see the same environment.
    private static var known: [ViewRoot] {
        if Environment["MAYFLY_VIEW_DIR"] != nil { return [configured] }
        return [configured, fixed, ViewRoot(path: "/run/user/\(ThisProcess.userID)/mayfly")].distinct(by: \.path)
    }

    /// Throws unless plaintext may be put here. It creates nothing.
    public func check() throws {
        guard Files.wouldBeInMemory(path) else {
            throw Failure(
                .plaintextOnDisk, "\(path) is not on tmpfs or ramfs, so a view there would reach a disk",
                hint: "set MAYFLY_VIEW_DIR to a private folder on tmpfs, such as \(Self.fixed.path)")
        }
        guard !Files.exists(path) || isPrivateFolder else {
            throw Failure(
                .plaintextOnDisk, "\(path) is not a folder that you alone can reach",
                hint: "run 'chmod 700 \(path.shellQuoted)', or set MAYFLY_VIEW_DIR to a folder of your own on tmpfs")
        }
    }

    private var isPrivateFolder: Bool {
        FileInfo(path, followingLinks: false).map { $0.kind == .folder && $0.isPrivate } ?? false
    }

    func open() throws -> File {
        try check()
        try Files.makeFolder(path)
        // The root is checked again, as another user may have made it in between.
        try check()
        return try File(folder: path)
    }

    /// Where the key folder of this name is, if the root can be trusted.
    public func keyFolder(named name: String) -> String? { isPrivateFolder ? "\(path)/\(Self.keyPrefix)\(name)" : nil }

    /// Wipes the views that neither an owner nor a cleaner holds any more, and returns their paths.
    @discardableResult
    public static func sweep() throws -> [String] {
        try known.flatMap { root -> [String] in
            let paths = root.folders(startingWith: [viewPrefix, keyPrefix, mountPrefix])
            guard !paths.isEmpty else { return [] }
            let lock = try File(folder: root.path)
            // Waits out anyone who has made a folder and not yet locked it.
            try lock.lock()
            let stale = withExtendedLifetime(lock) { paths.filter { (try? File(folder: $0))?.tryLock() ?? false } }
            for path in stale { try Shredder.wipe(path) }
            return stale
        }
    }

    /// The views that are open now.
    public static var views: [String] { known.flatMap { $0.folders(startingWith: [viewPrefix]) } }

    /// Whether a file is in a maildir that is mounted in a view.
    public static func isMounted(_ path: String) -> Bool {
        Files.remainder(of: path, below: configured.path)?.hasPrefix("/\(mountPrefix)") == true
    }

    /// Wipes every view, in use or not, and returns how many there were.
    @discardableResult
    public static func wipeAll() throws -> Int { try views.map(Shredder.wipe).count }

    private func folders(startingWith prefixes: [String]) -> [String] {
        guard FileInfo(path, followingLinks: false).map({ $0.kind == .folder && $0.isOurs }) ?? false else { return [] }
        // The root may be a folder that the user keeps other things in.
        let isOurs = { (name: String) in
            prefixes.contains { name.hasPrefix($0) && Bytes(hex: name.dropFirst($0.count))?.count == View.nameSize }
        }
        return ((try? Files.list(path)) ?? []).filter(isOurs).map { "\(path)/\($0)" }
    }
}
