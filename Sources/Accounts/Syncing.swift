import Keys
import Maildir
import Mailstore
import Model
import Network
import Octets
import Platform
import Search
import Send
import Sync

/// What `sync` does. It needs no secret, except to send what waits.
public struct Syncing: Sendable {
    /// A first download would otherwise start `notify` for each of thousands.
    private static let quietMilliseconds = 10_000

    public let profile: UserProfile
    /// One that was opened with its passphrase. Otherwise the vault is used whenever it is unlocked.
    private let givenVault: Vault?

    public init(_ profile: UserProfile, _ vault: Vault?) throws {
        _ = try profile.lockedVault()
        (self.profile, givenVault) = (profile, vault)
    }

    public struct Report: Sendable {
        public let name: String
        public var newCount = 0
        public var goneCount = 0
        public var failures: [Failure] = []
    }

    /// Syncs the accounts side by side, so that one whose server is silent holds up no other.
    public func run(_ providers: [ProviderAccount], progress: @escaping (_ done: Int, _ total: Int) -> Void) -> [Report]
    {
        let lock = Lock()
        var counts: [String: (done: Int, total: Int)] = [:]
        var reports: [String: Report] = [:]
        for provider in providers { try? askAboutRestoredMaildir(of: provider) }
        Self.forEach(providers) { provider in
            var report = Report(name: provider.name)
            let ending = Result {
                let sync = try connect(provider)
                sync.progress = { done, total in
                    lock.holding {
                        counts[provider.name] = (done, total)
                        progress(counts.values.map(\.done).reduce(0, +), counts.values.map(\.total).reduce(0, +))
                    }
                }
                try pass(sync, provider, isQuick: false, into: &report)
            }
            if let failure = ending.failure { report.failures.insert(failure, at: 0) }
            lock.holding { reports[provider.name] = report }
        }
        return providers.compactMap { reports[$0.name] }
    }

    /// Each on a thread of its own.
    public static func forEach(
        _ providers: [ProviderAccount], meanwhile: (() -> Void)? = nil, _ work: @escaping (ProviderAccount) -> Void
    ) {
        let lock = Lock()
        var waiting = providers
        let take = { while let provider = lock.holding({ waiting.popLast() }) { work(provider) } }
        Threads.run(
            take, count: providers.count - (meanwhile == nil && !providers.isEmpty ? 1 : 0), during: meanwhile ?? take)
    }

    /// - Parameter beforeLogin: called once the login command has answered.
    func connect(_ provider: ProviderAccount, beforeLogin: () -> Void = {}) throws -> AccountSync {
        let state = try SyncState(of: Maildir(provider.maildir))
        guard try state.isAdopted() else {
            throw Failure(
                .notSetUp, "its setup was cut off", hint: "run 'mayfly setup account \(provider.address)' again")
        }
        return try connect(provider, state) {
            let login = try Login(provider)
            beforeLogin()
            return login
        }
    }

    func connect(_ provider: ProviderAccount, _ state: SyncState, login: () throws -> Login) throws -> AccountSync {
        let session = try IMAPSession(provider, login: login) { Spool(near: state.folder) }
        let sync = AccountSync(provider, state, session: session, sealing: try sealing())
        var notifiedAt: Int?
        sync.announce = { [profile] status in
            let now = Clock.uptimeMilliseconds
            guard status != .blocked, notifiedAt.map({ now - $0 > Self.quietMilliseconds }) ?? true else { return }
            notifiedAt = now
            try? Receiver(profile).notify(status)
        }
        return sync
    }

    public func sealing() throws -> AccountSealing {
        AccountSealing(
            receiver: try givenVault.map {
                Receiver(profile.settings, archiveKey: try $0.locked.archiveKey(), vault: $0)
            } ?? Receiver(profile))
    }

    public func vault() throws -> Vault? { try givenVault ?? profile.unlockedVault() }

    /// One turn at an account: what waits goes out, and then both sides are brought into agreement.
    func pass(_ sync: AccountSync, _ provider: ProviderAccount, isQuick: Bool, into report: inout Report) throws {
        let turn = try sync.state.takeTurn {
            if profile.ui.isPresent { profile.ui.tell("waiting for another sync of \(provider.name)") }
        }
        defer { withExtendedLifetime(turn) {} }
        let mayAct = try RestoreCheck(profile, provider, sync.state).mayAct()
        if mayAct {
            do { report.failures += try sendWaiting(of: provider) } catch { report.failures.append(Failure(error)) }
        } else {
            report.failures.append(RestoreCheck.waiting)
        }
        if !isQuick { try Delivery.removeAbandoned(in: sync.state.tree) }
        sync.mayDelete = mayAct
        sync.sealing = try sealing()
        defer {
            (report.newCount, report.goneCount) = (sync.newCount, sync.goneCount)
            report.failures += sync.failures
            if !sync.unexplained.isEmpty {
                profile.ui.tell(
                    "\(provider.name): these were missing here and are back; shred those that you had deleted: \(sync.unexplained.joined(separator: " "))"
                )
            }
            if let empty = try? sealing() { sync.sealing = empty }
        }
        try sync.run(isQuick: isQuick)
        if provider.name == profile.providers.first?.name { report.failures += try renewTickets() }
        if sync.goneCount > 0, let vault = try vault() { try Inventory.forgetDeleted(profile, vault) }
    }

    private func sendWaiting(of provider: ProviderAccount) throws -> [Failure] {
        let all = Outbox.items(of: provider)
        let waiting = all.filter { $0.state == .waiting }
        if waiting.count < all.count {
            profile.ui.tell(
                "\(provider.name): \((all.count - waiting.count).counting("mail")) did not go, or may not have; see 'mayfly outbox'"
            )
        }
        guard !waiting.isEmpty else { return [] }
        guard let vault = try vault() else {
            profile.ui.tell(
                "\(provider.name): the outbox has \(waiting.count.counting("mail")) to send once you run 'mayfly unlock'"
            )
            return []
        }
        return try Outbox(profile, provider).send(waiting, vault)
    }

    /// After a restore, the contacts hold tickets whose keys are lost, and their burn letters would never open.
    private func renewTickets() throws -> [Failure] {
        guard Files.exists(profile.locations.renewalFile), let vault = try vault(), vault.locked.keepsTickets else {
            return []
        }
        let renewal = try ContactSync(profile, vault)
        let contacts = try renewal.syncableContacts()
        let failures = contacts.compactMap { contact in
            Result { try renewal.sync(contact) }.failure.map {
                Failure($0.kind, $0.what, hint: "run 'mayfly contact sync \(contact.fingerprint)'")
            }
        }
        try renewal.noteRenewed()
        if failures.count < contacts.count {
            profile.ui.tell(
                "wrote to \((contacts.count - failures.count).counting("contact")), to renew the tickets after the restore"
            )
        }
        return failures
    }

    private func askAboutRestoredMaildir(of provider: ProviderAccount) throws {
        try RestoreCheck(profile, provider, try SyncState(of: Maildir(provider.maildir))).ask()
    }
}
