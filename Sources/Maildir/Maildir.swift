import Model
import Octets
import Platform

/// A maildir, one folder of one, or a plain folder that holds maildirs.
public struct Maildir: Hashable, Sendable {
    /// The folders of one mailbox at a provider, which are at and below `path`.
    public struct Account: Sendable {
        public let name: String
        public let path: String

        public init(name: String, path: String) { (self.name, self.path) = (name, path) }
    }

    public let path: String
    /// Only the top of the user's maildir has any.
    public var accounts: [Account] = []

    /// In this order, a message that moves to cur meanwhile is seen twice rather than never.
    static let messageParts = ["new", "cur"]

    public init(_ path: String) { self.path = path }

    public static func == (left: Maildir, right: Maildir) -> Bool { left.path.isSameName(as: right.path) }

    public func hash(into hasher: inout Hasher) { hasher.combine(path) }

    public func account(of folder: Maildir) -> Account? {
        accounts.filter { Files.remainder(of: folder.path, below: $0.path) != nil }.max {
            $0.path.utf8.count < $1.path.utf8.count
        }
    }

    /// The top of the account that it is in, going by the disk and not by any settings.
    public var accountTree: Maildir? {
        ancestors.first { Files.exists("\($0)/\(SyncNames.state)/state.db") }.map(Maildir.init)
    }

    /// The folder's ancestors, with itself first.
    var ancestors: some Sequence<String> {
        sequence(first: path) { Files.parent(of: $0) == $0 ? nil : Files.parent(of: $0) }
    }

    /// Returns whether it has gone. One with any mail, or with a file of another program's, stays.
    public func removeIfEmpty() throws -> Bool {
        guard try Files.isPresent(path) else { return true }
        let parts = ["cur", "new", "tmp"]
        let isEmpty = try Files.list(path).allSatisfy { name in
            try parts.contains(name)
                ? Files.list("\(path)/\(name)").isEmpty
                : SyncNames.guards.contains(name) || SyncNames.isStateOfMbsync(name)
        }
        guard isEmpty else { return false }
        for part in parts { try Files.remove("\(path)/\(part)") }
        try SyncGuards.clear(path)
        try Files.remove(path)
        return true
    }

    /// Itself and the folders below it, each with where it goes.
    public func withFoldersBelow(among all: [Maildir], renamedTo new: Maildir) -> [(old: Maildir, new: Maildir)] {
        let below = all.filter { folder in [".", "/"].contains { folder.path.utf8.starts(with: (path + $0).utf8) } }
        return ([self] + below).map { ($0, $0.rebased(from: self, onto: new)) }
    }

    /// A nested folder goes with the one that holds it.
    public static func move(_ moves: [(old: Maildir, new: Maildir)]) throws {
        for (old, new) in moves where Files.exists(old.path) {
            try Files.makeFolder(Files.parent(of: new.path))
            try Files.move(old.path, to: new.path)
        }
    }

    /// Whether messages can be in this very folder.
    public var exists: Bool { Files.isFolder("\(path)/cur") || Files.isFolder("\(path)/new") }

    /// Whether it is a maildir, or has one somewhere below it.
    public func holdsMaildirs() throws -> Bool { try exists || !folders().isEmpty }

    public func create() throws {
        if !exists { try SyncGuards.installIfSynced(in: self) }
        for part in ["tmp", "new", "cur"] { try Files.makeFolder("\(path)/\(part)") }
    }

    /// Leaves a folder that only holds maildirs as it is, since mbsync would take a new cur for a new mailbox.
    public func createIfMissing() throws {
        if try exists || folders().isEmpty { try create() }
    }

    /// The Maildir++ folder of this name, such as "Drafts".
    public func folder(_ name: String) -> Maildir { Maildir("\(path)/.\(name)") }

    /// The folder that stands to `root` as this one does to `oldRoot`.
    public func rebased(from oldRoot: Maildir, onto root: Maildir) -> Maildir {
        Maildir(root.path + path.utf8.dropFirst(oldRoot.path.utf8.count).text)
    }

    /// What people call this folder of `root`, such as "INBOX", "Lists.swift" or "Work/2025".
    public func name(in root: Maildir) -> FolderName {
        guard let account = root.account(of: self) else {
            return FolderName(below: path.utf8.dropFirst(root.path.utf8.count).text)
        }
        let steps = FolderPath.steps(of: path.utf8.dropFirst(account.path.utf8.count).text)
        // The account at the top goes unnamed, unless its folder would be taken for another account.
        let isNamed = account.path != root.path || (steps.count > 1 && root.accounts.contains { $0.name == steps[0] })
        return FolderName(steps: (isNamed ? [account.name] : []) + steps)
    }

    /// The maildirs at and below this path that can be reached.
    public func folders() throws -> [Maildir] { try FolderTree(self).folders }

    /// The messages of every folder, newest first. It throws rather than pass over a folder; a `MaildirListing` goes
    /// on.
    public func entries() throws -> [Entry] {
        let listing = try MaildirListing(self)
        if let failure = Failure(skipped: listing.skipped) { throw failure }
        return listing.entries
    }
}
