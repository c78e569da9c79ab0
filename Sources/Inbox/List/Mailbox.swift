import Contacts
import Index
import Keys
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Read
import Search
import Send
import Settings

/// What the inbox may do with the maildir. It hands out text and no keys.
public final class Mailbox {
    private let profile: UserProfile
    /// The vault is replaced when the keys change.
    private var vault: Vault
    /// Counts those changes, after each of which any status may differ.
    public private(set) var keyChanges = 0
    private var reportedKeyChanges = 0
    private let session: VaultSession
    public let sync: BackgroundSync
    /// The watcher is made beside the first listing, since the kernel takes a while over a large folder.
    private var watcher: MaildirWatcher?
    /// Whether mail may have changed between the first listing and the start of the watching.
    private var mayHaveMissedChange = false
    private var reportedSkips: String?

    public init(_ profile: UserProfile, _ vault: Vault, speakingTo ui: any UserInterface) throws {
        self.profile = profile.speaking(to: ui)
        self.vault = vault
        try profile.maildir.createIfMissing()

        sync = BackgroundSync(self.profile)
        session = VaultSession(self.profile, vault)
    }

    public var writer: Writer {
        var writer = Writer(profile, vault)
        writer.asks = true
        return writer
    }

    var settings: Settings { profile.settings }

    /// The inbox of each account, or the one inbox of a maildir that has none.
    func inboxes() throws -> [Maildir] {
        let folders = try folders()
        let own = profile.providers.map { Maildir($0.maildir) }.filter(folders.all.contains)
        return own.count > 1 ? own : [folders.inbox]
    }

    public func folders() throws -> Folders { try Folders(profile.maildir) }
    public func name(of folder: Maildir) -> FolderName { folder.name(in: profile.maildir) }
    public func folderCounts() throws -> [FolderCount] { try FolderCount.all(in: profile.maildir).counts }
    func sentFolders() throws -> [Maildir] { try folders().sent(by: profile.settings) }

    /// Whom these letters may stand for, as a user would type them.
    public func correspondents(like typed: String) throws -> [String] {
        try Correspondents(profile, vault).matching(typed)
    }

    /// Whether the vault has been locked, or its time has run out, since the inbox opened.
    public var isLocked: Bool {
        let failure = Result { try renewVault() }.failure
        return failure?.kind == .locked || session.hasSeenLock
    }

    /// The user is told of the folders that cannot be listed, once.
    /// - Parameter folders: if given, the others may be left out.
    func table(in folders: Set<Maildir>?) throws -> MessageTable {
        guard watcher == nil else { return try listing(of: folders) }
        let maildir = profile.maildir
        let fileVersions = { try FolderTree(maildir).parts.map { FileVersion($0.info) } }
        let start = Clock.milliseconds
        let before = try fileVersions()
        var made: Result<MaildirWatcher, any Error>?
        let first = try Threads.run {
            made = Result { try MaildirWatcher(maildir) }
        } during: {
            try listing(of: folders)
        }
        watcher = try made?.get() ?? MaildirWatcher(maildir)
        mayHaveMissedChange = try fileVersions() != before || !before.allSatisfy { $0.isSettled(at: start) }
        return first
    }

    /// Returns nil if the index can no longer be used.
    func completing(_ partial: MessageTable) throws -> MessageTable? {
        try Inventory.using(profile, vault, refreshing: .names) { try $0.index?.completing(partial) }
    }

    private func listing(of folders: Set<Maildir>?) throws -> MessageTable {
        let (table, skipped) = try Inventory.using(profile, vault, refreshing: .names) {
            (try $0.table(in: folders), $0.skipped)
        }
        let skips = Failure(skipped: skipped)?.what
        if let skips, skips != reportedSkips { profile.ui.tell(skips) }
        reportedSkips = skips
        return table
    }

    /// Whether the mail or the keys have changed since it was last asked.
    public func hasChanged() throws -> Bool {
        let hasMailChanged = try watcher?.hasChanged(withinMilliseconds: 0) == true || mayHaveMissedChange
        mayHaveMissedChange = false
        // The vault is renewed after the watcher, so that the keys are no older than the mail. `isLocked` reports a
        // lock.
        if hasMailChanged { try? renewVault() }
        defer { reportedKeyChanges = keyChanges }
        return hasMailChanged || reportedKeyChanges != keyChanges
    }

    /// One for each, even for a file that cannot be read.
    func summaries(of table: [ListedFile]) -> [Summary] {
        guard !table.isEmpty else { return [] }
        let outcomes = Result {
            try Inventory.using(profile, vault, refreshing: nil) {
                try Summarizer(profile, vault, $0).examine(try $0.rows(of: table))
            }
        }
        let gone = Failure(.noSuchFile, "it has gone", hint: "")
        return table.indices.map { place in
            let outcome = Result { try outcomes.get()[place].get() }
            if let summary = try? outcome.get() { return summary }
            let entry = table[place].entry
            return Summary(FileInfo(entry.path).map(entry.stamped) ?? entry, failure: outcome.failure ?? gone)
        }
    }

    /// - Parameters:
    ///   - folders: nil for all.
    ///   - progress: told how many messages have been opened. If it throws, the search ends.
    public func find(
        _ query: Query, in folders: [Maildir]?, tellsGaps: Bool = true, progress: @escaping (Int) throws -> Void,
        each report: ([MessagePlace]) -> Void
    ) throws {
        var selection = Selection()
        selection.queries =
            [try query.resolved(for: profile)] + (folders.map { [.any($0.map { .term(.folder(name(of: $0))) })] } ?? [])
        selection.sparesDiscards = true
        selection.tellsGaps = tellsGaps
        var finder = Finder(profile, vault)
        finder.progress = progress
        _ = try finder.find(selection) { report($0.map(\.entry.place)) }
    }

    /// pinentry gets the terminal only for mail that needs it, so that no other reading flickers.
    public func read(_ entry: Entry) throws -> Reading {
        let reading = try Reading(profile, vault, try MailFile(entry))
        guard reading.mail.needsPassphrase else { return reading }
        // Other mail to the same key opens now too.
        keyChanges += 1
        return try profile.ui.lendingTerminal { try Reading(profile, vault, try MailFile(entry), mayPrompt: true) }
    }

    func tags() throws -> Tags { try vault.tags.all() }

    func changeTags(_ change: TagChange, of choice: ChosenMessages) throws {
        try change.apply(to: summaries(of: try choice.unchanged().map(ListedFile.init)), in: vault)
    }

    /// The kept drafts, newest first.
    func drafts() throws -> [Summary] { summaries(of: try profile.maildir.drafts().map(ListedFile.init)) }

    /// Returns words for a question: the other folders that shredding would take them from.
    public func reach(of choice: ChosenMessages) throws -> String { try Deleter.reach(of: choice.entries, in: profile) }

    public func shred(_ choice: ChosenMessages) throws {
        let files = try choice.entries.map(MailFile.init)
        // The files are compared only now, since `Deleter` spares what changes after it was opened.
        _ = try choice.unchanged()
        try Deleter(profile, vault).shred(files, isAgreed: true)
    }

    /// Adds the keys that a message holds, and says what came of each.
    public func importKeys(from entry: Entry) throws -> [String] {
        try KeyImport(profile, vault).run(on: try MailFile(entry)).map(\.description)
    }

    /// The contact who signed it.
    public func author(of summary: Summary) throws -> Contact? {
        try summary.metadata.author.flatMap(vault.addressBook.contact(fingerprint:))
    }

    public func block(_ contact: Contact) throws { try ContactEditor(profile, vault).setBlocked(contact, true) }

    private func renewVault() throws {
        let current = try session.current()
        if current !== vault { keyChanges += 1 }
        vault = current
    }
}
