import Keys
import Maildir
import Model
import Octets
import Platform

/// What the inbox may do with the maildir. It hands out text and no keys.
public final class Mailbox {
    private let account: Account
    /// Replaced when the keys change.
    private var vault: Vault
    /// Counts those changes, after each of which any status may differ.
    public private(set) var keyChanges = 0
    private var reportedKeyChanges = 0
    private let lasting: LastingVault
    private let watcher: MaildirWatcher
    private var reportedSkips: String?

    public init(_ account: Account, _ vault: Vault, speakingTo person: any Person) throws {
        self.account = account.speaking(to: person)
        self.vault = vault
        try account.maildir.createIfMissing()
        watcher = try MaildirWatcher(account.maildir)
        lasting = LastingVault(self.account, vault)
    }

    public var writer: Writer { Writer(account, vault) }
    public var path: String { account.maildir.path }

    /// Whether the vault has been locked, or its time has run out, since the inbox opened.
    public var isLocked: Bool {
        let failure = Result { try renewVault() }.failure
        return failure?.kind == .locked || lasting.hasSeenLock
    }

    /// The person is told of the folders that cannot be listed, once.
    public func entries() throws -> [Entry] {
        let survey = try Survey(account.maildir)
        let skips = Failure(skipped: survey.skipped)?.what
        if let skips, skips != reportedSkips { account.person.tell(skips) }
        reportedSkips = skips
        return survey.entries
    }

    /// Whether the mail or the keys have changed since it was last asked.
    public func hasChanged() throws -> Bool {
        let hasMailChanged = try watcher.hasChanged(withinMilliseconds: 0)
        // After the watcher, so that the keys are no older than the mail. `isLocked` reports a lock.
        if hasMailChanged { try? renewVault() }
        defer { reportedKeyChanges = keyChanges }
        return hasMailChanged || reportedKeyChanges != keyChanges
    }

    /// One for each entry, even for a file that cannot be read.
    public func summaries(of entries: [Entry]) -> [Summary] {
        let opener = Opener(vault)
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
        return MailScanner(account.maildir, Opener(vault)).scan(entries) { try search.matches($1) ? $0 : nil }.found
    }

    public func read(_ entry: Entry) throws -> Reading { try Reading(account, vault, try MailFile(entry)) }
    public func shred(_ entry: Entry) throws {
        try Deleter(account, vault).shred([try MailFile(entry)], isAgreed: true)
    }

    /// Adds the keys that a message holds, and says what came of each.
    public func importKeys(from entry: Entry) throws -> [String] {
        try KeyImport(account, vault).run(on: try MailFile(entry)).map(\.description)
    }

    public func toggleSeen(_ entry: Entry) throws {
        let current = entry.refreshed() ?? entry
        try current.setFlags(Set(current.flags).symmetricDifference([Entry.seenFlag]))
    }

    public func block(_ contact: Contact) throws { try ContactEditor(account, vault).setBlocked(contact, true) }

    private func renewVault() throws {
        let current = try lasting.current()
        if current !== vault { keyChanges += 1 }
        vault = current
    }
}
