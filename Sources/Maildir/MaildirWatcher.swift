import Platform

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

    /// Takes in the folders that have appeared without an event, as when a disk is mounted.
    public func watchFolders() throws {
        let tree = try FolderTree(maildir)
        for path in tree.entered { try watch(path, for: [.namesChanged, .itselfMoved]) }
        for part in tree.parts { try watch(part.path, for: [.namesChanged, .written]) }
    }

    private func watch(_ path: String, for events: FolderWatcher.Events) throws {
        do {
            try watcher.watch(path, for: events)
        } catch {
            // A folder that has gone or cannot be read is the listing's to report.
            if (try? File(folder: path)) != nil { throw error }
        }
    }
}
