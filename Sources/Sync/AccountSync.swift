import Keys
import Maildir
import Model
import Network
import Octets
import Platform
internal import Store

/// What a sync needs of the keys. Threads may share it.
public protocol Sealing: Sendable {
    /// Seals mail that the provider has.
    func seal(_ mail: Blob, to output: any ByteSink) throws -> Status
    /// Seals plaintext where it lies. Nil while the file is still being written.
    func sealedFile(of entry: Entry) throws -> Blob?
    /// Returns false only if it is known not to open.
    func isSound(_ entry: Entry) -> Bool
    /// Whether it is only a copy of what the provider had, and no letter.
    func isOrdinaryCopy(_ entry: Entry) -> Bool
    /// The mail in an archive. Nil while the vault is locked.
    func open(_ archive: Blob) throws -> Blob?
}

/// Keeps one account's maildir a sealed copy of its mail at the provider, over one connection. It may be killed at any
/// point.
public final class AccountSync {
    /// They can be read while the rest comes.
    private static let firstFew = 50
    /// A long download makes room this often for new mail, and for what was changed here.
    private static let sliceMilliseconds = 30_000
    /// A move takes four. More are needed only while something keeps changing, and that can wait for the next run.
    private static let mostRounds = 16

    public let state: SyncState
    let account: ProviderAccount
    let provider: Provider
    /// The sealing must be replaced before each run, so that no key outlasts the locking of the vault.
    public var sealing: any Sealing
    /// `mayDelete` is false while the deletions that were ordered wait for consent.
    public var mayDelete = true
    public var progress: (_ done: Int, _ total: Int) -> Void = { _, _ in }
    /// This function is told of each unread mail that comes to the inbox.
    public var announce: (Status) -> Void = { _ in }

    /// All of these are of the present run. The failures are those that did not end it.
    public private(set) var failures: [Failure] = []
    public internal(set) var newCount = 0
    public internal(set) var goneCount = 0
    /// The short names of the messages whose files an adopted maildir lacked, and that have been fetched again.
    public internal(set) var unexplained: [String] = []
    var remote: RemoteFolders?
    var hasFreshFolders = false
    /// Mailboxes whose record is current, and those that are given up.
    var listed: Set<Int> = []
    var failed: Set<Int> = []
    var retried: Set<Int> = []
    /// By folder, why a message could not be fetched.
    var unfetched: [Int: String] = [:]
    var fetchedCount = 0
    var hasUnmetFiles = false

    public init(_ account: ProviderAccount, _ state: SyncState, session: IMAPSession, sealing: any Sealing) {
        (self.account, self.state, self.sealing) = (account, state, sealing)
        provider = Provider(session)
    }

    /// The caller has the account's turn.
    /// - Parameter isQuick: looks only at the inbox, and at what the changes there or here lead to.
    public func run(isQuick: Bool = false) throws {
        (failures, newCount, goneCount, fetchedCount, unexplained) = ([], 0, 0, 0, [])
        (listed, failed, retried, unfetched, hasFreshFolders) = ([], [], [], [:], false)
        var wantsAll = !isQuick || remote == nil
        var wanted: Set<Int> = []
        var rounds = 0
        while rounds < Self.mostRounds {
            if wantsAll, !hasFreshFolders { try listFolders() }
            let folders = try state.folders()
            wanted.formUnion(folders.prefix(wantsAll ? .max : 1).compactMap(\.mailbox))
            wanted.formUnion(
                try state.rows(
                    "SELECT places.mailbox FROM places WHERE \(SyncState.unsettled) AND target NOT NULL UNION SELECT folders.mailbox FROM folders WHERE id IN (SELECT target FROM places WHERE \(SyncState.unsettled))"
                ) { $0.integer(0) })
            try list(wanted, folders)
            let hasMore = try download(
                from: folders, failures: 0...Self.mostFailures - 1,
                until: Clock.uptimeMilliseconds + Self.sliceMilliseconds)
            let outcome = try reconcile()
            let hasUploaded = try !hasMore && uploadSent(wanting: &wanted)
            if hasMore { listed = [] } else { rounds += 1 }
            let isWidened = outcome.isWaiting && !(wantsAll && hasFreshFolders)
            wantsAll = wantsAll || outcome.isWaiting
            let isStale = !wanted.subtracting(listed).subtracting(failed).isDisjoint(with: try state.mailboxes().keys)
            if hasMore || outcome.hasActed || hasUploaded || isWidened
                || (isStale && (outcome.isWaiting || !unfetched.isEmpty))
            {
                continue
            }
            let before = fetchedCount
            if wantsAll { _ = try download(from: folders, failures: Self.mostFailures...Int.max) }
            if fetchedCount == before { break }
        }
        try finish()
    }

    private func list(_ wanted: Set<Int>, _ folders: [Folder]) throws {
        let mailboxes = try state.mailboxes()
        for id in folders.compactMap(\.mailbox).distinct
        where wanted.contains(id) && !listed.contains(id) && !failed.contains(id) {
            guard let mailbox = mailboxes[id] else { continue }
            try guarding(mailbox) {
                // It may have gone to a folder that was listed just before it got there, or to a new one.
                if try list(mailbox) { (listed, hasFreshFolders) = ([], false) }
                listed.insert(id)
            }
            if id == folders[0].mailbox { _ = try download(from: [folders[0]], failures: 0...0, atMost: Self.firstFew) }
        }
    }

    private func finish() throws {
        for folder in try state.folders() {
            guard let reason = unfetched[folder.id],
                case let count = try state.number(
                    "SELECT count(*) FROM places WHERE folder = ? AND \(SyncState.toFetch)", folder.id) ?? 0, count > 0
            else { continue }
            report(
                Failure(
                    .tryAgain, "\(count.counting("message")) in \(name(of: folder)) could not be fetched: \(reason)",
                    hint: "each sync tries again"))
        }
        try state.removeLeftFolders()
        try state.destroyExpiredGone()
    }

    /// Makes the folders here match the provider's.
    public func listFolders() throws {
        do {
            let remote = try RemoteFolders(provider, skipping: account.skippedFolders)
            try state.record(remote)
            try state.recordRoles(remote, chosen: account.roleFolders)
            self.remote = remote
            hasFreshFolders = true
        } catch let refusal as IMAPSession.Refusal {
            throw Failure(.tryAgain, "the folders could not be listed: \(refusal.text)", hint: "try again later")
        }
    }

    /// Waits until the inbox changes at the provider, and returns whether it has.
    /// - Parameter isOver: asked several times a second.
    public func awaitNews(until isOver: () throws -> Bool) throws -> Bool {
        guard provider.has("IDLE"),
            let inbox = try state.folders().first?.mailbox.flatMap({ try state.mailboxes()[$0] }),
            !failed.contains(inbox.id)
        else {
            while try !isOver() { Clock.sleep(milliseconds: 200) }
            return false
        }
        do {
            let now = try provider.open(inbox.name)
            return try now.count != inbox.status.count || now.next != inbox.status.next
                || provider.session.idle(until: isOver)
        } catch let refusal as IMAPSession.Refusal {
            throw Failure(.tryAgain, "the server will not tell of new mail: \(refusal.text)", hint: "try again later")
        }
    }

    /// A mailbox that the provider refuses does not stop the others.
    func guarding(_ mailbox: Mailbox, _ work: () throws -> Void) throws {
        do {
            try work()
        } catch is Provider.Renumbered {
            try state.run("UPDATE mailboxes SET validity = -1 WHERE id = ?", mailbox.id)
            listed.remove(mailbox.id)
            _ = try guarding(mailbox) { _ = try state.mailboxes()[mailbox.id].map(list) }
        } catch let refusal as IMAPSession.Refusal {
            listed.remove(mailbox.id)
            failed.insert(mailbox.id)
            report(
                Failure(
                    .tryAgain, "\(ModifiedUTF7.decode(mailbox.name.text)) could not be synced: \(refusal.text)",
                    hint: "try again; if it stays so, name it in the account's skip-folders"))
        }
    }

    func report(_ failure: Failure) {
        if !failures.contains(where: { $0.what == failure.what }) { failures.append(failure) }
    }

    func name(of folder: Folder) -> String {
        FolderName(steps: FolderPath.steps(of: state.path(of: folder.maildir))).text
    }
}
