import Model
import Octets
import Platform

/// A maildir, one folder of one, or a plain folder that holds maildirs.
public struct Maildir: Hashable, Sendable {
    public let path: String

    /// In this order, a message that moves to cur meanwhile is seen twice rather than never.
    static let messageParts = ["new", "cur"]

    public init(_ path: String) { self.path = path }

    public static func == (left: Maildir, right: Maildir) -> Bool { left.path.isSameName(as: right.path) }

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
        FolderName(below: path.utf8.dropFirst(root.path.utf8.count).text)
    }

    /// The maildirs at and below this path that can be reached.
    public func folders() throws -> [Maildir] { try FolderTree(self).folders }

    /// The messages of every folder, newest first. It throws rather than pass over a folder; a `Survey` goes on.
    public func entries() throws -> [Entry] {
        let survey = try Survey(self)
        if let failure = Failure(skipped: survey.skipped) { throw failure }
        return survey.entries
    }
}
