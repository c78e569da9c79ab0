import Maildir
import Model
import Octets
import Platform

/// What is noted in a maildir of its syncs, so that a locked vault can tell whether mail waits to go up.
struct SyncRecord {
    private let maildir: Maildir
    /// Each holds a time, in microseconds.
    private let ended: String
    private let moved: String

    init(_ maildir: Maildir) {
        self.maildir = maildir
        ended = "\(maildir.path)/\(SyncNames.record)/ended"
        moved = "\(maildir.path)/\(SyncNames.record)/moved"
    }

    /// What one listing of the maildir shows.
    struct Findings {
        /// The messages with no UID that need the vault to go up.
        var waiting: [String] = []
        /// Before the first sync, the others with no UID.
        var strangeCount = 0
        /// Whether a sync tool has used a folder without `sync`.
        var wasUnguarded = false
    }

    /// Guards every folder against a tool that runs without `sync`.
    func guardFolders(againstOfflineimap: Bool = false) throws -> Findings {
        let tree = try FolderTree(maildir)
        // A tool would take the folders that it cannot see for deleted.
        if let failure = Failure(skipped: tree.skipped) { throw failure }
        var findings = Findings()
        findings.wasUnguarded = try SyncGuards.install(in: maildir, folders: tree.folders)
        var synced = Set(tree.folders.filter(SyncGuards.isKnownToMbsync))
        var unpaired: [(folder: Maildir, path: String)] = []
        var hasOfflineimap = false
        for part in tree.parts where !SyncGuards.hasUIDMap(part.folder) {
            let files = try part.files()
            let paired = files.first { SyncNames.hasUID($0.name) }
            if paired != nil { synced.insert(part.folder) }
            hasOfflineimap = hasOfflineimap || paired.map { SyncNames.isByOfflineimap($0.name) } == true
            unpaired += files.filter { !SyncNames.hasUID($0.name) }.map { (part.folder, $0.path) }
        }
        if hasOfflineimap || againstOfflineimap {
            let wasMissing = try SyncGuards.installDecoys(in: maildir, folders: tree.folders)
            findings.wasUnguarded = findings.wasUnguarded || (wasMissing && hasOfflineimap)
        }
        // What an earlier sync has left in a folder that no tool knows is meant to stay here.
        let since = time(in: ended) ?? 0
        findings.waiting = unpaired.filter { folder, path in
            let isNew = { (FileInfo(path)?.changedNanoseconds ?? 0) / 1000 >= since }
            return (synced.contains(folder) || isNew()) && SyncLens.mayBeMarked(at: path)
        }.map(\.path)
        if since == 0 { findings.strangeCount = unpaired.count - findings.waiting.count }
        return findings
    }

    /// Whether a move was noted that no sync has been seen to finish. Its message may have a UID by now.
    var hasUnfinishedMove: Bool { Files.exists(moved) }

    func noteMove() throws {
        guard Files.isFolder(Files.parent(of: moved)) else { return }
        try write(Clock.microseconds, to: moved)
    }

    func noteSuccess(startedAt: Int) throws {
        if time(in: moved) ?? 0 <= startedAt { try Files.remove(moved) }
        try write(Clock.microseconds, to: ended)
    }

    private func time(in path: String) -> Int? { (try? Files.read(path)).flatMap { Int($0.text.trimmed) } }

    private func write(_ time: Int, to path: String) throws {
        try Files.write("\(time)\n".bytes, to: path, replacing: true)
    }
}
