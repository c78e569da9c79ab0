import Maildir
import Model
import Platform
import Vault
import View

/// What the inbox may do with the maildir. It hands out text and no keys.
public final class Mailbox {
    public let session: Session
    private let watcher: MaildirWatcher
    /// `mayfly lock` wipes every view, which is how an inbox with no message open learns of it.
    private let sentinel: View
    private let wasUnlocked: Bool

    public init(_ session: Session, speakingTo person: any Person) throws {
        self.session = try Session(session.account.speaking(to: person), session.vault)
        try session.account.maildir.create()
        watcher = try MaildirWatcher(session.account.maildir)
        sentinel = try View()
        wasUnlocked = try session.vault.locked.cache().load() != nil
    }

    public var path: String { session.account.maildir.path }

    /// Whether the vault has been locked, or its time has run out, since the inbox opened.
    public var isLocked: Bool { !sentinel.isOpen || (wasUnlocked && (try? session.vault.locked.cache().load()) == nil) }

    public func entries() throws -> [Entry] { try session.account.entries() }
    public func hasChanged() throws -> Bool { try watcher.hasChanged(withinMilliseconds: 0) }

    /// One for each entry, even for a file that cannot be read.
    public func summaries(of entries: [Entry]) -> [Summary] {
        let opener = Opener(session: session, purpose: .look)
        let results = entries.parallelMap { Summary($0, try opener.open(try MailFile($0).bytes), threading: true) }
        return zip(entries, results).map { entry, result in
            switch result {
            case .success(let summary): summary
            case .failure(let failure): Summary(entry, failure: failure)
            }
        }
    }

    public func matches(_ words: [String], among entries: [Entry]) -> [Entry] {
        let search = Search(words)
        return session.scan(entries, for: .look) { try search.matches($1) ? $0 : nil }.found
    }

    public func read(_ entry: Entry) throws -> Reading { try Reading(session, try file(entry)) }
    public func shred(_ entry: Entry) throws { try session.shred([try file(entry)], isAgreed: true) }

    /// Adds the keys that a message holds, and says what came of each.
    public func importKeys(from entry: Entry) throws -> [String] {
        try KeyImport(session).run(on: try file(entry)).map(\.description)
    }

    public func toggleSeen(_ entry: Entry) throws {
        try entry.setFlags(Set(entry.flags).symmetricDifference([Entry.seenFlag]))
    }

    public func block(_ contact: Contact) throws { try session.setBlocked(contact, true) }

    private func file(_ entry: Entry) throws -> MailFile { try MailFile(entry.refreshed() ?? entry) }
}
