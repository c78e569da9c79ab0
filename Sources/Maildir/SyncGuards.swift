import Model
import Octets
import Platform

/// What makes the sync tool of release 1.1.0 fail on the maildir that it kept, where it would store plaintext and
/// upload carriers. mayfly-files(5) describes each.
public enum SyncGuards {
    private static let heldName = "state"
    /// Folders inside one another, more than mbsync will follow. It meets them while it looks for mail folders, and so
    /// stops before it makes a new one. It does not look inside those of Maildir++.
    private static let pit = Array(sequence(first: ".run-it-through-mayfly-sync") { $0 + "/.x" }.prefix(10))

    /// Where the tool's own file is, in the guard at `path`.
    public static func heldFile(in path: String) -> String { "\(path)/\(heldName)" }

    /// Has release 1.1.0 stop before it runs the tool, which would upload all that has come since.
    public static func lockOutEarlierRelease(in root: Maildir) throws {
        let record = "\(root.path)/\(SyncNames.record)"
        guard Files.isFolder(record) else { return }
        for name in try Files.list(record) { try Files.remove("\(record)/\(name)") }
        try Files.remove(record)
        try Files.write("This maildir is synced by mayfly itself.\n".bytes, to: record)
    }

    /// Call this for a folder that is about to be made.
    public static func installIfSynced(in folder: Maildir) throws {
        guard try isSynced(folder) else { return }
        try Files.makeFolder(folder.path)
        try install(in: folder)
    }

    /// Whether release 1.1.0 has synced a maildir at or above this folder.
    public static func isSynced(_ folder: Maildir) throws -> Bool {
        try folder.ancestors.contains { try Files.isPresent("\($0)/\(SyncNames.record)") }
    }

    /// Whether mbsync has a UID validity for it, guarded or not.
    public static func isKnownToMbsync(_ folder: Maildir) -> Bool { SyncNames.guards.contains { has($0, in: folder) } }

    /// Removes the guards of a folder that holds nothing else, and mbsync's state with them.
    public static func clear(_ path: String) throws {
        let names = try Files.list(path)
        guard names.allSatisfy({ SyncNames.guards.contains($0) || SyncNames.isStateOfMbsync($0) }) else { return }
        for name in names {
            if Files.isFolder("\(path)/\(name)") {
                for held in [heldName] + pit.reversed() { try Files.remove("\(path)/\(name)/\(held)") }
            }
            try Files.remove("\(path)/\(name)")
        }
    }

    private static func has(_ name: String, in folder: Maildir) -> Bool {
        let path = "\(folder.path)/\(name)"
        return FileInfo(path)?.kind == .regular || Files.exists(heldFile(in: path))
    }

    private static func install(in folder: Maildir) throws {
        for name in SyncNames.guards where !Files.exists("\(folder.path)/\(name)") {
            let path = "\(folder.path)/\(name)"
            try Files.makeFolder(path)
            guard name == SyncNames.guards[0], !Files.name(of: folder.path).hasPrefix(".") else { continue }
            for step in pit { try Files.makeFolder("\(path)/\(step)") }
        }
    }
}
