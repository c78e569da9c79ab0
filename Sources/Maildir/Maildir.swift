import Platform

/// A maildir, or one Maildir++ folder of one.
public struct Maildir: Hashable, Sendable {
    public let path: String

    public init(_ path: String) { self.path = path }

    public var exists: Bool { Files.isFolder("\(path)/cur") || Files.isFolder("\(path)/new") }

    public func create() throws {
        for part in ["tmp", "new", "cur"] { try Files.makeFolder("\(path)/\(part)") }
    }

    /// The Maildir++ folder of this name, such as "Drafts".
    public func folder(_ name: String) -> Maildir { Maildir("\(path)/.\(name)") }

    /// The folder that stands to `root` as this one does to `oldRoot`.
    public func rebased(from oldRoot: Maildir, onto root: Maildir) -> Maildir {
        Maildir(root.path + path.utf8.dropFirst(oldRoot.path.utf8.count).text)
    }

    /// This maildir and its folders: those of Maildir++, and nested ones as mbsync can make them.
    public func folders() throws -> [Maildir] {
        [self] + subfolders(try Files.list(path))
    }

    /// Also below plain folders, as in "[Gmail]/Sent".
    private func subfolders(_ names: [String]) -> [Maildir] {
        names.sorted().filter { !["cur", "new", "tmp"].contains($0) }.map { Maildir("\(path)/\($0)") }
            .filter { FileInfo($0.path, followingLinks: false)?.kind == .folder }
            .flatMap { ($0.exists ? [$0] : []) + $0.subfolders((try? Files.list($0.path)) ?? []) }
    }

    /// The messages of every folder, newest first.
    public func entries() throws -> [Entry] {
        let entries = try folders().flatMap { try $0.ownEntries() }
        let arrivals = entries.map(\.arrival)
        let order = entries.indices.sorted {
            arrivals[$0] != arrivals[$1] ? arrivals[$0] > arrivals[$1] : entries[$0].fileName > entries[$1].fileName
        }
        return order.map { entries[$0] }
    }

    func ownEntries() throws -> [Entry] {
        // new first: a message that moves to cur meanwhile is then seen twice rather than never.
        try ["new", "cur"].filter { Files.isFolder("\(path)/\($0)") }.flatMap { part in
            try Files.list("\(path)/\(part)").filter { $0.utf8.first != UInt8(ascii: ".") }
                .map { Entry(folder: self, isNew: part == "new", fileName: $0) }
        }
    }
}

/// Tells when messages come, go or are renamed anywhere in a maildir.
public final class MaildirWatcher {
    private let maildir: Maildir
    private let watcher: FolderWatcher

    public init(_ maildir: Maildir) throws {
        self.maildir = maildir
        watcher = try FolderWatcher()
        try watchFolders()
    }

    public func hasChanged(withinMilliseconds timeout: Int) throws -> Bool {
        guard try !watcher.wait(milliseconds: timeout).isEmpty else { return false }
        // Lets a burst of deliveries, or the making of a folder, finish; but not for ever.
        for _ in 0..<20 where try watcher.wait(milliseconds: 20).isEmpty { break }
        try watchFolders()
        return true
    }

    private func watchFolders() throws {
        for folder in try maildir.folders() {
            for path in [folder.path, "\(folder.path)/new", "\(folder.path)/cur"] where Files.isFolder(path) {
                try watcher.watch(path, for: [.namesChanged, .written])
            }
        }
    }
}
