import Maildir
import Model
import Octets

/// How much mail a folder holds, going by its file names.
public struct FolderCount: Sendable {
    public let folder: Maildir
    public let name: FolderName
    public private(set) var total = 0
    public private(set) var unread = 0
    public private(set) var flagged = 0

    /// INBOX first, with why each folder that is missing or short could not be listed.
    public static func all(in maildir: Maildir) throws -> (counts: [FolderCount], skipped: [Failure]) {
        let tree = try FolderTree(maildir)
        let parts = Dictionary(grouping: tree.parts, by: \.folder)
        var skipped = tree.skipped
        let counts = Folders(maildir, all: tree.folders).all.map { folder in
            var count = FolderCount(folder: folder, name: folder.name(in: maildir))
            for part in parts[folder, default: []] {
                do { count.add(try part.files()) } catch { skipped.append(Failure(error)) }
            }
            return count
        }
        return (counts, skipped)
    }

    private mutating func add(_ files: [MessageFile]) {
        total += files.count
        unread += files.count { !$0.hasFlag(Entry.seenFlag) }
        flagged += files.count { $0.hasFlag(Entry.flaggedFlag) }
    }

    /// The row for a listing, with the name last, since it may hold blanks.
    public var line: String {
        let padded = [total, unread].map { String(repeating: " ", count: max(7 - String($0).count, 0)) + String($0) }
        return "\(padded[0]) \(padded[1]) unread  \(name.text.safeLine)"
    }
}

extension SavedSearch {
    /// The row for a listing of folders. It has no counts, which would take a search.
    public var line: String { "\("   saved search".fitted(to: 22))  \(name.safeLine)" }
}
