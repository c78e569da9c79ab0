import Index
import Keys
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Settings

/// The files of the maildir as of now: from the index, or else from a listing.
public final class Inventory {
    /// `index` is nil if it is turned off or cannot be used.
    public let index: MailIndex?
    public let tree: FolderTree
    private let maildir: Maildir
    private var listing: MaildirListing?
    private var unlisted: [Failure] = []

    /// Runs `body` with the index. If that fails it, `body` runs again: with a new one, and at last with none.
    /// - Parameter depth: nil for a caller who knows which files it wants.
    public static func using<Result>(
        _ profile: UserProfile, _ vault: Vault, refreshing depth: MailIndex.Depth? = .files,
        _ body: (Inventory) throws -> Result
    ) throws -> Result {
        if !profile.settings.usesIndex { try? IndexKey(vault).destroy() }
        if profile.settings.usesIndex, Files.isFolder(profile.maildir.path) {
            do { return try usingIndex(profile, vault, refreshing: depth, body) } catch is IndexFault {}
        }
        return try body(try Inventory(profile.maildir))
    }

    /// Has the index forget the messages that have been deleted. One that cannot is destroyed.
    public static func forgetDeleted(_ profile: UserProfile, _ vault: Vault) throws {
        guard !profile.locations.indexFiles.isEmpty, Files.isFolder(profile.maildir.path) else { return }
        do {
            try usingIndex(profile, vault, refreshing: .names) { _ in }
        } catch is IndexFault {
            try IndexKey(vault).destroy()
        }
    }

    /// Throws `IndexFault` rather than do without.
    static func usingIndex<Result>(
        _ profile: UserProfile, _ vault: Vault, refreshing depth: MailIndex.Depth?, _ body: (Inventory) throws -> Result
    ) throws -> Result {
        let (key, path) = try unlock(profile.maildir, vault)
        func attempt() throws -> Result {
            let index = try MailIndex(of: profile.maildir, path: path, key: key)
            return try body(try Inventory(profile.maildir, index, vault, refreshing: depth))
        }
        do {
            return try attempt()
        } catch let fault as IndexFault where fault.isDamage {
            MailIndex.discard(at: path)
            return try attempt()
        }
    }

    private static func unlock(_ maildir: Maildir, _ vault: Vault) throws -> (key: Secret, path: String) {
        do {
            return try IndexKey(vault).unlock(maildir: maildir.path)
        } catch {
            throw IndexFault(isDamage: false, reason: Failure(error).what)
        }
    }

    private init(_ maildir: Maildir) throws {
        self.maildir = maildir
        tree = try FolderTree(maildir)
        index = nil
    }

    private init(_ maildir: Maildir, _ index: MailIndex, _ vault: Vault, refreshing depth: MailIndex.Depth?) throws {
        self.maildir = maildir
        self.index = index
        let start = Clock.milliseconds
        tree = try FolderTree(maildir)
        if let depth {
            unlisted = try index.refresh(tree, start: start, to: depth)
        } else {
            try index.assumeCurrent(tree)
        }
        let dependencyCheck = DependencyCheck(vault)
        try index.reconsider(forRevision: try vault.revision(), stillHold: dependencyCheck.hold)
    }

    /// Why each folder that may hold more could not be listed.
    public var skipped: [Failure] { listing?.skipped ?? tree.skipped + unlisted }

    /// The files that must be opened to know anything of them.
    func unindexedRows() throws -> [IndexRow] {
        try index.map { try $0.rows(try $0.unindexed()) } ?? entries().map(IndexRow.init(listed:))
    }

    /// - Parameter folders: if given, the others may be left out.
    public func table(in folders: Set<Maildir>? = nil) throws -> MessageTable {
        try index?.table(in: folders) ?? MessageTable(listed: entries())
    }

    /// Returns the rows in the same order. The rows may be of an earlier inventory.
    public func rows(of table: [ListedFile]) throws -> [IndexRow] {
        let known = try index?.rows(table.compactMap(\.id)) ?? []
        let byFile = Dictionary(known.map { ($0.entry.file, $0) }) { first, _ in first }
        return table.map { byFile[$0.entry.file] ?? IndexRow(listed: $0.entry) }
    }

    private func entries() throws -> [Entry] {
        let listed = try listing ?? MaildirListing(maildir)
        listing = listed
        return listed.entries
    }
}
