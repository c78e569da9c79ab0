import Maildir
import Octets
import Sync
import View

/// Deleting on purpose, which for an account's mail reaches every folder that has it, and the provider.
public enum Removal {
    /// The files that go with these. Emptying Trash or Junk spares what is filed elsewhere too.
    public static func others(of entries: [Entry]) throws -> [Entry] {
        let trees = entries.map(\.folder).distinct.compactMap(\.accountTree).distinct
        let discards = Set(try trees.flatMap { Folders(account: $0, all: try $0.folders()).discards })
        return try Entry.otherNames(of: entries.filter { !discards.contains($0.folder) })
    }

    /// Returns the paths to shred: these, and those that go with them.
    public static func prepare(_ paths: [String]) throws -> [String] {
        let entries = paths.compactMap(Entry.init(path:))
        let others = try others(of: entries)
        try SyncState.orderDeletion(of: entries + others)
        return others.map(\.path) + paths
    }

    public static func shred(_ path: String) throws {
        for path in try prepare([path]) { try Shredder.shred(path) }
    }
}
