import Maildir
import Model
import Octets
import Platform
internal import Store
import View

/// Mail that has gone from the provider. It is kept out of sight for a while, in case that was a mistake.
extension SyncState {
    private static let keptSeconds = 30 * 86_400

    private func gonePath(_ stem: String) -> String { "\(folder)/gone/\(stem)" }

    /// The row is written first, or a kill could leave a file that nothing lists.
    /// - Parameter expires: false keeps it until the user says otherwise.
    func retire(_ files: [(entry: Entry, message: Int, expires: Bool)]) throws {
        guard !files.isEmpty else { return }
        try Files.makeFolder("\(folder)/gone")
        try transaction {
            for (entry, message, expires) in files {
                try run(
                    "REPLACE INTO gone VALUES (?, ?, ?, ?, ?)", entry.stem, message, path(of: entry.folder),
                    entry.stem + entry.flagSuffix, expires ? Clock.now + Self.keptSeconds : nil)
            }
        }
        for (entry, _, _) in files {
            do { try Files.replace(gonePath(entry.stem), with: entry.path) } catch let failure as Failure
                where failure.isMissingFile
            { continue }
            // Renaming one link of a file over another does nothing.
            try Files.remove(entry.path)
        }
    }

    /// Counts the messages, with how many of them never expire.
    public func goneCount() throws -> (all: Int, held: Int) {
        let rows = try rows("SELECT stem, expires IS NULL FROM gone") {
            (stem: $0.systemString(0), isHeld: $0.integer(1) == 1)
        }
        let present = rows.filter { Files.exists(gonePath($0.stem)) }
        return (present.count, present.count(where: \.isHeld))
    }

    /// Puts it back in its folders, as mail that only this machine has. Returns how many messages came back.
    public func bringBackGone() throws -> Int {
        let all = try rows("SELECT stem, path, name FROM gone") {
            ($0.systemString(0), $0.systemString(1), $0.systemString(2))
        }
        let present = all.filter { Files.exists(gonePath($0.0)) }
        for (stem, path, name) in present {
            let folder = Maildir(tree.path + path)
            try folder.create()
            try Files.move(gonePath(stem), to: "\(folder.path)/\(name == stem ? "new" : "cur")/\(name)")
        }
        try Files.syncFilesystems(of: [tree.path])
        try run("DELETE FROM gone")
        return present.count
    }

    public func destroyGone() throws { try destroyGone(where: "1") }

    /// Destroys what has expired, and also what the provider has again, and has been fetched anew.
    func destroyExpiredGone() throws {
        try destroyGone(
            where:
                "expires < \(Clock.now) OR message IN (SELECT message FROM places WHERE message = gone.message AND agreed NOT NULL AND \(Self.isExcluded))"
        )
    }

    private func destroyGone(where condition: String) throws {
        let stems = try rows("SELECT stem FROM gone WHERE \(condition)") { $0.systemString(0) }
        for batch in stems.batches(of: 200) {
            var files = Shredder.Batch()
            for stem in batch { try files.shred(gonePath(stem)) }
            try files.finish()
            try transaction { for stem in batch { try run("DELETE FROM gone WHERE stem = ?", stem) } }
        }
    }
}
