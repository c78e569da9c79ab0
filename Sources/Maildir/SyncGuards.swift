import Model
import Octets
import Platform

/// What makes a sync tool fail on the sealed maildir itself, where it would store plaintext and upload carriers.
/// mayfly-files(5) describes each.
public enum SyncGuards {
    private static let heldName = "state"
    /// Folders inside one another, more than mbsync will follow. It meets them while it looks for mail folders, and so
    /// stops before it makes a new one. It does not look inside those of Maildir++.
    private static let pit = Array(sequence(first: ".run-it-through-mayfly-sync") { $0 + "/.x" }.prefix(10))

    /// Where the tool's own file is, in the guard at `path`.
    public static func heldFile(in path: String) -> String { "\(path)/\(heldName)" }

    /// Guards every folder, and those that are made later.
    /// - Returns: whether mbsync has used any without `sync`.
    @discardableResult
    public static func install(in root: Maildir, folders: [Maildir]) throws -> Bool {
        try Files.makeFolder("\(root.path)/\(SyncNames.record)")
        return try folders.map(install).contains(true)
    }

    /// For a folder that is about to be made.
    public static func installIfSynced(in folder: Maildir) throws {
        guard try isSynced(folder) else { return }
        try Files.makeFolder(folder.path)
        try install(in: folder)
    }

    /// Whether `sync` serves a maildir at or above this folder.
    public static func isSynced(_ folder: Maildir) throws -> Bool {
        let ancestors = sequence(first: folder.path) { Files.parent(of: $0) == $0 ? nil : Files.parent(of: $0) }
        return try ancestors.contains { try Files.kind(at: "\($0)/\(SyncNames.record)") == .folder }
    }

    /// Whether mbsync has a UID validity for it, guarded or not.
    public static func isKnownToMbsync(_ folder: Maildir) -> Bool { SyncNames.guards.contains { has($0, in: folder) } }

    /// Whether mbsync keeps its UIDs in a database, and not in the names.
    public static func hasUIDMap(_ folder: Maildir) -> Bool { has(SyncNames.guards[1], in: folder) }

    /// - Returns: whether the one at the top was missing.
    @discardableResult
    public static func installDecoys(in root: Maildir, folders: [Maildir]) throws -> Bool {
        // Any of these may be the top of an account.
        let parents = folders.filter { $0 != root }.map { Maildir(Files.parent(of: $0.path)) }.filter { !$0.exists }
        let decoys = ([root] + parents).distinct.map { "\($0.path)/\(SyncNames.decoy)" }
        let parts = decoys.flatMap { ["\($0)/tmp", "\($0)/new", "\($0)/cur"] }.filter { !Files.isFolder($0) }
        try parts.forEach(Files.makeFolder)
        return parts.contains { $0.hasPrefix(decoys[0]) }
    }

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

    /// A run that is cut off leaves mbsync's file in the staging folder, where the next one finds it.
    @discardableResult
    private static func install(in folder: Maildir) throws -> Bool {
        let staging = "\(folder.path)/\(SyncNames.staging)"
        var wasUsed = false
        for name in SyncNames.guards {
            let (path, staged) = ("\(folder.path)/\(name)", "\(staging)/\(name)")
            let kind = try Files.kind(at: path)
            if kind == .folder { continue }
            try Files.makeFolder(staged)
            if name == SyncNames.guards[0], !Files.name(of: folder.path).hasPrefix(".") {
                for step in pit where !Files.exists("\(staged)/\(step)") {
                    try BareCalls.makeFolder("\(staged)/\(step)")
                }
            }
            if kind != nil {
                try Files.isPresent(heldFile(in: staged))
                    ? Files.remove(path) : Files.move(path, to: heldFile(in: staged))
                try Files.syncFolder(staged)
                wasUsed = true
            }
            try Files.replace(path, with: staged)
            try Files.remove(staging)
            try Files.syncFolder(folder.path)
        }
        return wasUsed
    }
}
