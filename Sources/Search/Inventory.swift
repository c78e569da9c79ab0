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
    /// Nil if it is turned off or cannot be used.
    public let index: MailIndex?
    public let tree: FolderTree
    private let maildir: Maildir
    private var survey: Survey?
    private var unlisted: [Failure] = []

    /// Runs `body` with the index. If that fails it, `body` runs again: with a new one, and at last with none.
    /// - Parameter depth: nil for a caller who knows which files it wants.
    public static func using<Result>(
        _ account: Account, _ vault: Vault, refreshing depth: MailIndex.Depth? = .files,
        _ body: (Inventory) throws -> Result
    ) throws -> Result {
        if !account.settings.usesIndex { try? IndexKey(vault).destroy() }
        if account.settings.usesIndex, Files.isFolder(account.maildir.path) {
            do { return try usingIndex(account, vault, refreshing: depth, body) } catch is IndexFault {}
        }
        return try body(try Inventory(account.maildir))
    }

    /// Has the index forget the messages that have been deleted. One that cannot is destroyed.
    public static func forgetDeleted(_ account: Account, _ vault: Vault) throws {
        guard !account.locations.indexFiles.isEmpty, Files.isFolder(account.maildir.path) else { return }
        do {
            try usingIndex(account, vault, refreshing: .names) { _ in }
        } catch is IndexFault {
            try IndexKey(vault).destroy()
        }
    }

    /// Throws `IndexFault` rather than do without.
    static func usingIndex<Result>(
        _ account: Account, _ vault: Vault, refreshing depth: MailIndex.Depth?, _ body: (Inventory) throws -> Result
    ) throws -> Result {
        let (key, path) = try unlock(account.maildir, vault)
        func attempt() throws -> Result {
            let index = try MailIndex(of: account.maildir, path: path, key: key)
            return try body(try Inventory(account.maildir, index, vault, refreshing: depth))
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
        let standing = Standing(vault)
        try index.reconsider(forEdition: try vault.edition(), stillHold: standing.hold)
    }

    /// Why each folder that may hold more could not be listed.
    public var skipped: [Failure] { survey?.skipped ?? tree.skipped + unlisted }

    /// The files that must be opened to know anything of them.
    func unheldRows() throws -> [IndexRow] {
        try index.map { try $0.rows(try $0.unheld()) } ?? listing().map(IndexRow.init(listed:))
    }

    /// - Parameter folders: if given, the others may be left out.
    public func glances(in folders: Set<Maildir>? = nil) throws -> Glances {
        try index?.glances(in: folders) ?? Glances(listed: listing())
    }

    /// In the same order. The glances may be of an earlier inventory.
    public func rows(of glances: [Glance]) throws -> [IndexRow] {
        let known = try index?.rows(glances.compactMap(\.id)) ?? []
        let byFile = Dictionary(known.map { ($0.entry.file, $0) }) { first, _ in first }
        return glances.map { byFile[$0.entry.file] ?? IndexRow(listed: $0.entry) }
    }

    private func listing() throws -> [Entry] {
        let listed = try survey ?? Survey(maildir)
        survey = listed
        return listed.entries
    }
}
