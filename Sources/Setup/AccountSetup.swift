import Accounts
import Bridge
import Keys
import Mail
import Maildir
import Mailstore
import Model
import Network
import Octets
import Platform
import Send
import Settings
import Sync

/// Connects the maildir to a mailbox at a provider, or changes how.
public struct AccountSetup {
    private static let firstName = "main"
    private static let addressNote = "address"
    private static let batchSize = 1024

    private let profile: UserProfile
    /// The settings that it has, or those that its address suggests.
    public var provider: ProviderAccount
    public let isNew: Bool
    /// Whether the servers come from a record that anyone on the way could have forged.
    public private(set) var isDoubtful = false

    public static var unitFile: String { "\(Files.parent(of: Locations.usualConfig))/systemd/user/mayfly-sync.service" }
    static let unitRemedy = "remove that file, and run 'mayfly setup account ADDRESS' again"

    /// - Parameter servers: both, if they are given, which saves looking them up.
    public init(_ profile: UserProfile, address: String, name: String?, servers: (imap: Server, smtp: Server)?) throws {
        self.profile = profile
        _ = try profile.lockedVault()
        let parts = address.split(separator: "@", omittingEmptySubsequences: false)
        guard parts.count == 2, !parts.contains(""), address.words == [address], !address.contains("<"),
            address == address.safeLine
        else {
            throw Failure(.usage, "'\(address)' is not an address", hint: "write it as in alice@example.org")
        }
        let known = profile.settings.accounts.first { $0.address.lowercased() == address.lowercased() }
        isNew = known == nil
        if let known {
            guard profile.providers.contains(known), name ?? known.name == known.name else {
                throw Failure(
                    .usage, "\(address) is the account '\(known.name)', in \(known.maildir)",
                    hint: "leave out --name and --maildir to change it")
            }
            provider = known
            return
        }
        let domain = parts[1].lowercased()
        let name =
            name
            ?? (profile.settings.accounts.contains { $0.name == Self.firstName }
                ? String(domain.prefix { $0 != "." }) : Self.firstName)
        guard ProviderAccount.isName(name), !profile.settings.accounts.contains(where: { $0.name == name }) else {
            throw Failure(
                .usage, "'\(name)' is taken, or cannot name an account",
                hint: "give --name with small letters, digits and hyphens, as in --name work")
        }
        let tree = try Self.tree(for: name, address: address, in: profile)
        if let servers {
            provider = ProviderAccount(
                name: name, address: address, maildir: tree.path, imap: servers.imap, smtp: servers.smtp)
        } else {
            let found = try Discovery(domain: domain)
            provider = ProviderAccount(
                name: name, address: address, maildir: tree.path, imap: found.imap, smtp: found.smtp)
            provider.loginIsToken = found.wantsToken
            isDoubtful = found.isDoubtful
        }
    }

    /// The first is at the top of the maildir, unless that has a folder of its name.
    private static func tree(for name: String, address: String, in profile: UserProfile) throws -> Maildir {
        let (root, own) = (Maildir(profile.maildir.path), Maildir("\(profile.maildir.path)/\(name)"))
        let isFree = { (tree: Maildir) in
            try tree.accountTree != tree
                || SyncState(of: tree).note(addressNote) ?? number(of: address, in: tree)
                    == number(of: address, in: tree)
        }
        let tree =
            try !Files.isFolder(own.path) && !profile.providers.contains { $0.maildir == root.path } && isFree(root)
            && (profile.providers.isEmpty || root.accountTree == root) ? root : own
        guard try isFree(tree) else {
            throw Failure(.usage, "\(tree.path) holds the mail of another address", hint: "give another --name")
        }
        if tree == root,
            let other = try root.folders().first(where: {
                Files.name(of: $0.path) == "INBOX" && Files.parent(of: $0.path) != root.path
            })
        {
            throw Failure(
                .usage, "\(root.path) holds several mailboxes",
                hint: "give the folder of this one, as in --name \(Files.name(of: Files.parent(of: other.path)))")
        }
        guard try tree.accountTree == tree || SyncGuards.isSynced(tree) || !OtherPrograms(using: tree).hasSyncTool
        else {
            throw Failure(
                .usage, "mbsync or offlineimap keeps \(tree.path), which mayfly leaves as it is",
                hint:
                    "give mayfly a maildir of its own, as with '--maildir ~/Sealed'; 'mayfly bridge' then adds what only the old one holds"
            )
        }
        return tree
    }

    private static func number(of address: String, in tree: Maildir) throws -> Int {
        try SyncState(of: tree).identities.message(Blob(address.lowercased().bytes))
    }

    /// Refuses what is no command, without repeating it: it is most likely the password itself.
    public static func requireCommand(_ typed: String) throws {
        guard Subprocess.locate(Environment.expand(typed.words.first ?? "")) == nil else { return }
        throw Failure(
            .usage, "the login command does not begin with a program that is installed; nothing was written",
            hint: "never give the password itself, but a command that prints it, such as 'pass show mail'")
    }

    /// Whether the login command prints anything.
    public func hasLogin() -> Bool { (try? Login(provider)) != nil }

    /// Logs in to both servers, and only then writes anything.
    /// - Parameters:
    ///   - password: in place of what the login command prints.
    ///   - afterLogin: called before the first change.
    ///   - vault: asked for only if the maildir has mail already.
    public func run(
        password: Secret?, afterLogin: () throws -> Void, vault: () throws -> Vault, progress: (Int, Int) -> Void
    ) throws {
        let settings = try AccountFile.text(of: provider)
        let login = try password.map { Login(provider, secret: $0) } ?? Login(provider)
        let session = try IMAPSession(provider, login: { login }, makeStore: { Spool() })
        _ = try SMTPSession(provider) { login }
        try afterLogin()
        let tree = Maildir(provider.maildir)
        let isAdopted = try tree.accountTree == tree && SyncState(of: tree).isAdopted()
        let opened = try isAdopted || ownEntries(in: tree).isEmpty ? nil : vault()

        try Files.makeFolder(tree.path)
        if try !Files.isPresent(profile.maildir.path + "/cur"), provider.maildir == profile.maildir.path {
            try tree.createIfMissing()
        }
        try withExtendedLifetime(try takeTurnFromEarlierRelease()) {
            try SyncGuards.lockOutEarlierRelease(in: profile.maildir)
        }
        let state = try SyncState(creatingIn: tree)
        let turn = try state.takeTurn()
        defer { withExtendedLifetime(turn) {} }
        let sync = AccountSync(provider, state, session: session, sealing: try Syncing(profile, opened).sealing())
        try state.setNote(Self.addressNote, to: try Self.number(of: provider.address, in: tree))
        try isAdopted
            ? sync.listFolders()
            : sync.adopt(try opened.map { try examine(tree, state.identities, $0, progress: progress) } ?? [])
        if isNew {
            // What was shredded while it was no account was shredded only here.
            try state.cancelDeletions()
            try RestoreCheck(profile, provider, state).advance()
        }
        try save(settings)
    }

    private func takeTurnFromEarlierRelease() throws -> File {
        let turn = try File(folder: profile.maildir.path)
        try turn.lock()
        return turn
    }

    private func ownEntries(in tree: Maildir) throws -> [Entry] {
        let others = Set(
            try tree.folders().filter { $0.accountTree.map { $0.path.utf8.count > tree.path.utf8.count } ?? false })
        return try tree.entries().filter { !others.contains($0.folder) }
    }

    /// Seals what is not fit for a disk, and then opens every file. One that does not open is left as mail of this
    /// machine.
    private func examine(_ tree: Maildir, _ identities: Identities, _ vault: Vault, progress: (Int, Int) -> Void) throws
        -> [AccountSync.Adopted]
    {
        profile.ui.tell("taking over the mail in \(tree.path)")
        _ = try Bridge(profile, source: tree.path, destination: nil, moves: false, isDryRun: false, .incoming).run(
            progress: progress)
        let (entries, envelopes) = (try ownEntries(in: tree), vault.envelopes)
        var adopted: [AccountSync.Adopted] = []
        for (number, batch) in entries.batches(of: Self.batchSize).enumerated() {
            let results = batch.parallelMap { entry -> AccountSync.Adopted? in
                let stored = try MailFile(entry).bytes
                guard let found = try EnvelopeSearch(parsing: stored).envelopes.first, try found.isArchive(),
                    let opened = try? envelopes.openIntoSpool(try found.part.source())
                else { return nil }
                return try AccountSync.Adopted(
                    entry, stored: stored, mail: opened.mail, or: opened.marks.contains(.seenByProvider) ? nil : stored,
                    by: identities)
            }
            adopted += try results.compactMap { try $0.get() }
            progress(number * Self.batchSize + batch.count, entries.count)
        }
        return adopted
    }

    private func save(_ settings: String) throws {
        let (file, path) = (
            profile.locations.settingsFile, AccountFile.path(of: provider.name, in: profile.locations.config)
        )
        if profile.maildir.path != UserProfile.maildirPath(chosen: profile.settings.maildir),
            profile.settings.accounts.isEmpty
        {
            try Settings.append(.maildir, profile.maildir.path, to: file)
        }
        if profile.settings.transport == "msmtp", profile.settings.accounts.isEmpty {
            try Settings.append(.transport, "", to: file)
            profile.ui.tell("mail now goes to the account's own server, and not through msmtp")
        }
        for (text, path) in [(settings, path), (Recipe.syncService.filled(for: profile.recipeValues), Self.unitFile)] {
            // The unit may be the user's own, or another identity's.
            let old = (try? Files.read(path))?.text
            guard path != Self.unitFile || old == nil || old?.contains("sync --with") == true else {
                if profile.recipeValues.namesAnotherMayfly(old ?? "") {
                    profile.ui.tell("\(path) runs another mayfly; to have it run this one, \(Self.unitRemedy)")
                }
                continue
            }
            try Files.makeFolder(Files.parent(of: path))
            try Files.write(text.bytes, to: Files.resolved(path), replacing: true)
        }
    }
}

extension UserProfile {
    /// Stops syncing an account. Its mail stays, here and at the provider.
    public func removeProvider(named name: String) throws {
        let provider = try provider(named: name)
        let unsent = Outbox.items(of: provider).filter { $0.state == .waiting }
        let deletions = (try? SyncState(of: Maildir(provider.maildir)).deletionCount()) ?? 0
        if !unsent.isEmpty { ui.tell("\(unsent.count.counting("mail")) in its outbox will not be sent") }
        if deletions > 0 { ui.tell("\(deletions.counting("message")) that you shredded will stay at the provider") }
        try ui.mustAgree("Stop syncing \(provider.address)?")
        // The waiting mails are marked, or they would go if it is ever set up again.
        for item in unsent { _ = try Outbox(self, provider).mark(item, .refused) }
        try Files.remove(AccountFile.path(of: provider.name, in: locations.config))
        ui.tell("its mail stays in \(provider.maildir), and at the provider")
    }
}
