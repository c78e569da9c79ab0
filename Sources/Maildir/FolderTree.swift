import Platform

/// The maildirs at and below one path: those of Maildir++, nested ones, and those behind links. Each comes once.
public struct FolderTree {
    /// A cur or a new.
    struct Part {
        let folder: Maildir
        let isNew: Bool
        let modifiedNanoseconds: Int

        var path: String { "\(folder.path)/\(isNew ? "new" : "cur")" }
    }

    private struct Node: Hashable {
        let device: UInt64
        let inode: UInt64
    }

    public private(set) var folders: [Maildir] = []
    /// Why each folder that may hold mail could not be looked into.
    public private(set) var skipped: [Failure] = []
    /// The links that were followed.
    public private(set) var links: [String] = []
    private(set) var parts: [Part] = []
    /// Every folder that was entered, a maildir or not.
    private(set) var entered: [String] = []

    private let root: Maildir
    private var seen: Set<Node> = []
    private var seenParts: Set<Node> = []
    private var waitingLinks: [String] = []

    /// A root that is not there yet has no folders.
    public init(_ root: Maildir) throws {
        self.root = root
        guard try Files.isPresent(root.path) else {
            if Files.exists(root.path) { follow(root.path) }
            return
        }
        try enter(root.path)
        // Links come last, so that a folder with two names goes by its real one.
        while !waitingLinks.isEmpty {
            let batch = waitingLinks
            waitingLinks = []
            for link in batch { follow(link) }
        }
    }

    /// Whether a file at `path` would be in this tree, by whatever name.
    public func contains(_ path: String) -> Bool {
        ([root.path] + links).contains { Files.isInside(path, $0) }
    }

    private mutating func enter(_ path: String) throws {
        let info = try FileInfo(requiring: path)
        guard seen.insert(Node(device: info.device, inode: info.inode)).inserted else { return }
        let names = try Files.list(path).sorted()
        entered.append(path)
        let folder = Maildir(path)
        let isMaildir = folder.exists
        if isMaildir {
            folders.append(folder)
            for name in Maildir.messageParts where names.contains(name) { addPart(name, of: folder) }
        }
        for name in names where !isMaildir || !["cur", "new", "tmp"].contains(name) {
            visit("\(path)/\(name)")
        }
    }

    private mutating func addPart(_ name: String, of folder: Maildir) {
        guard let info = target(of: "\(folder.path)/\(name)"), info.kind == .folder else { return }
        guard seenParts.insert(Node(device: info.device, inode: info.inode)).inserted else { return }
        parts.append(Part(folder: folder, isNew: name == "new", modifiedNanoseconds: info.modifiedNanoseconds))
    }

    private mutating func visit(_ path: String) {
        do {
            let kind = try FileInfo(requiring: path, followingLinks: false).kind
            if kind == .link { waitingLinks.append(path) }
            if kind == .folder { try enter(path) }
        } catch {
            let failure = Failure(error)
            // A filesystem's own folder, which only root may read, never holds a maildir.
            if !failure.isMissingFile, Files.name(of: path) != "lost+found" { skipped.append(failure) }
        }
    }

    private mutating func follow(_ link: String) {
        guard target(of: link)?.kind == .folder else { return }
        // A link to a folder above the root is a loop, and what else is up there is not this maildir's.
        guard !Files.isInside(root.path, link) else { return }
        links.append(link)
        do { try enter(link) } catch { skipped.append(Failure(error)) }
    }

    /// A link that leads nowhere may stand for a disk that is not mounted, so it is reported.
    private mutating func target(of path: String) -> FileInfo? {
        do {
            return try FileInfo(requiring: path)
        } catch {
            let isLink = FileInfo(path, followingLinks: false)?.kind == .link
            let hint = isLink ? "mend or remove that link" : Failure(error).hint
            skipped.append(Failure(.tryAgain, Failure(error).what, hint: hint))
            return nil
        }
    }
}
