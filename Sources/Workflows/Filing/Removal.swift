import Maildir
import Sync
import View

/// Deleting on purpose, which for an account's mail reaches every folder that has it, and the provider.
enum Removal {
    /// Returns the paths to shred: these, and the other names of their messages.
    static func prepare(_ paths: [String]) throws -> [String] {
        let entries = paths.compactMap(Entry.init(path:))
        let others = try Entry.otherNames(of: entries)
        try SyncState.orderDeletion(of: entries + others)
        return others.map(\.path) + paths
    }

    static func shred(_ path: String) throws {
        for path in try prepare([path]) { try Shredder.shred(path) }
    }
}
