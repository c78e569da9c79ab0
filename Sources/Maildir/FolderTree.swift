import Model
import Octets
import Platform

/// The maildirs at and below one path: those of Maildir++, nested ones, and those behind links. Each comes once.
public struct FolderTree {
    /// A cur or a new.
    public struct Part: Sendable {
        public let folder: Maildir
        let isNew: Bool
        /// The folder as it was before anything in it was listed.
        public let info: FileInfo

        public var path: String { "\(folder.path)/\(isNew ? "new" : "cur")" }

        public func files() throws -> [MessageFile] {
            let names = try Files.listWithInodes(path).filter { MessageFile.isMessage($0.name) }
            return names.map { file(named: $0.name, inode: $0.inode) }
        }

        public func file(named name: String, inode: UInt64) -> MessageFile {
            MessageFile(folder: folder, isNew: isNew, name: name, inode: inode)
        }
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
    public private(set) var parts: [Part] = []
    /// Every folder that was entered, a maildir or not.
    private(set) var entered: [String] = []

    private let root: Maildir
    /// The real paths of the root and of each link.
    private var realRoots: Set<String>
    private var seen: Set<Node> = []
    private var seenParts: Set<Node> = []
    private var waitingLinks: [String] = []

    /// A root that is not there yet has no folders.
    public init(_ root: Maildir) throws {
        self.root = root
        realRoots = [Files.resolved(root.path)]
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
        let ancestors = sequence(first: Files.resolved(path)) { $0 == "/" ? nil : Files.parent(of: $0) }
        return ancestors.contains(where: realRoots.contains)
    }

    private mutating func enter(_ path: String) throws {
        let info = try FileInfo(requiring: path)
        guard seen.insert(Node(device: info.device, inode: info.inode)).inserted else { return }
        let names = try Files.list(path).filter { !SyncNames.isOurs($0) }.sorted()
        entered.append(path)
        let folder = Maildir(path)
        let isMaildir = Self.isMaildir(folder, isRoot: folder == root)
        if isMaildir {
            folders.append(folder)
            for name in Maildir.messageParts where names.contains(name) { addPart(name, of: folder) }
        }
        for name in names where !isMaildir || !["cur", "new", "tmp"].contains(name) {
            visit("\(path)/\(name)")
        }
    }

    /// Copying may drop a maildir's empty folders, but many a folder named "new" holds no mail.
    private static func isMaildir(_ folder: Maildir, isRoot: Bool) -> Bool {
        if Files.isFolder("\(folder.path)/cur") { return true }
        let new = "\(folder.path)/new"
        guard Files.isFolder(new), !Files.isFolder("\(new)/cur") else { return false }
        if isRoot || Files.isFolder("\(folder.path)/tmp") || Files.name(of: folder.path).hasPrefix(".") { return true }
        // What cannot be listed is reported when it is.
        guard let names = try? Files.list(new) else { return true }
        return names.prefix(100).contains { name in
            let startsWithTime = name.utf8.prefix { (0x30...0x39).contains($0) }.count >= 9
            if startsWithTime { return true }
            let start = try? File(withoutWaiting: "\(new)/\(name)").next()
            return start.map { HeaderBlock(parsing: $0, isWhole: false).looksLikeMail } ?? false
        }
    }

    private mutating func addPart(_ name: String, of folder: Maildir) {
        guard let info = target(of: "\(folder.path)/\(name)"), info.kind == .folder else { return }
        guard seenParts.insert(Node(device: info.device, inode: info.inode)).inserted else { return }
        parts.append(Part(folder: folder, isNew: name == "new", info: info))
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
        // Dovecot's link to the active Sieve script dangles whenever there is none.
        guard !link.hasSuffix("dovecot.sieve"), target(of: link)?.kind == .folder else { return }
        // A link to a folder above the root is a loop, and what else is up there is not this maildir's.
        guard !Files.isInside(root.path, link) else { return }
        links.append(link)
        realRoots.insert(Files.resolved(link))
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
