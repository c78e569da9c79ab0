import Model
import Platform

/// The files of a maildir by stem and by inode, kept current by the kernel's events.
final class MessageIndex {
    /// The two halves of a rename are two events, and the second may be a moment late.
    private static let renameMilliseconds = 2
    /// A stem or an inode that more files than this share tells nothing by itself, and is costly to look through.
    private static let mostAlike = 16

    /// `watcher` is nil where the kernel has no watch to spare. The index is then as old as its listing.
    private let watcher: FolderWatcher?
    private var parts: [String: FolderTree.Part] = [:]
    private var foldersByRealPath: [String: Maildir] = [:]
    private var byIdentity: [MessageIdentity: Set<MessageFile>] = [:]
    private var byStem: [String: Set<MessageFile>] = [:]
    private var byInode: [UInt64: Set<MessageFile>] = [:]
    private var byPath: [String: MessageFile] = [:]

    init(_ root: Maildir) throws {
        let tree = try FolderTree(root)
        // The watching starts before the listing, so that whatever it misses is an event.
        watcher = try? FolderWatcher()
        for path in tree.entered + tree.parts.map(\.path) { try? watcher?.watch(path, for: .namesChanged) }
        for part in tree.parts { parts[part.path] = part }
        for folder in tree.folders { foldersByRealPath[Files.resolved(folder.path)] = folder }
        tree.listFiles().files.forEach(add)
        _ = catchUp()
    }

    /// The files that share the stem or the inode.
    func files(like identity: MessageIdentity) -> [MessageFile] {
        let alike = [byStem[identity.stem, default: []], byInode[identity.inode, default: []]]
        let telling = alike.filter { $0.count <= Self.mostAlike }.joined()
        return Array(byIdentity[identity, default: []].union(telling))
    }

    /// What a folder is called here, which differs if it is reached through a link.
    func name(of folder: Maildir) -> Maildir { foldersByRealPath[Files.resolved(folder.path)] ?? folder }

    /// Takes in what has happened. False if that needs a new listing: a folder has changed, or events were lost.
    func catchUp() -> Bool {
        guard let watcher else { return true }
        var patience = 0
        while true {
            guard let changes = try? watcher.changes(milliseconds: patience) else { return false }
            guard let last = changes.last else { return true }
            guard changes.allSatisfy(apply) else { return false }
            patience = last.events.contains(.movedAway) ? Self.renameMilliseconds : 0
        }
    }

    private func apply(_ change: FolderWatcher.Change) -> Bool {
        guard let folder = change.path, !change.events.contains(.ofFolder) else { return false }
        let path = "\(folder)/\(change.name)"
        guard let part = parts[folder] else { return !Files.isFolder(path) }
        remove(path)
        if !change.events.isDisjoint(with: .appeared), MessageFile.isMessage(change.name),
            let inode = FileInfo(path, followingLinks: false)?.inode
        {
            add(MessageFile(folder: part.folder, isNew: part.isNew, name: change.name, inode: inode))
        }
        return true
    }

    private func add(_ file: MessageFile) {
        byPath[file.path] = file
        byIdentity[file.identity, default: []].insert(file)
        byStem[file.identity.stem, default: []].insert(file)
        byInode[file.inode, default: []].insert(file)
    }

    private func remove(_ path: String) {
        guard let file = byPath.removeValue(forKey: path) else { return }
        byIdentity[file.identity]?.remove(file)
        byStem[file.identity.stem]?.remove(file)
        byInode[file.inode]?.remove(file)
    }
}
