import Keys
import Maildir
import Mailstore
import Model
import Octets
import Platform
import View

/// Seals a whole maildir. Each result's name is derived from its source, so a second run finds what the first one
/// finished, and a source is removed only after its result is durable. What a message becomes is its `BridgeMode`'s
/// job.
public final class Bridge {
    public struct Tally {
        public var sealed = 0
        /// Intact carriers, which were left or copied as they are.
        public var alreadySealed = 0
        /// Done by an earlier run.
        public var alreadyDone = 0
        public var failures: [(path: String, failure: Failure)] = []
    }

    /// A source as it was read, and what is to take its place.
    private struct Staged {
        let source: Entry
        let outcome: BridgeOutcome
    }

    /// Two syncs serve a whole batch. Each message holds up to three descriptors.
    private static let batchSize = 200
    /// The later ones take what a reader has meanwhile moved under a new name.
    private static let rounds = 3
    /// How long a file that another program has open for writing is waited for.
    private static let writerMilliseconds = 2000
    private static let changedMeanwhile = Failure(
        .tryAgain, "it changed while it was being sealed, so it stays", hint: "run it again")

    public let profile: UserProfile
    let route: BridgeRoute
    private let isDryRun: Bool
    private let mode: any BridgeMode
    /// The messages that need no second look while watching.
    private var settled: Set<MessagePlace> = []

    public enum Purpose {
        case incoming

        /// Seals letters to their recipients.
        case outgoing(Vault)
    }

    public init(
        _ profile: UserProfile, source: String, destination: String?, moves: Bool, isDryRun: Bool, _ purpose: Purpose
    )
        throws
    {
        self.profile = profile
        self.isDryRun = isDryRun
        let isOutgoing = if case .outgoing = purpose { true } else { false }
        route = try BridgeRoute(source: source, destination: destination, moves: moves, isOutgoing: isOutgoing)
        _ = try profile.lockedVault()
        mode =
            switch purpose {
            case .incoming: IncomingMode(profile, route, isDryRun: isDryRun)

            case .outgoing(let sender): OutgoingMode(profile, sender, route, isDryRun: isDryRun)
            }
        try route.requireUnsynced()
    }

    /// Says what sealing cannot take back, and asks before sealing in place.
    public func confirm() throws {
        for warning in try mode.warnings() { profile.ui.tell(warning) }
        guard route.isInPlace, !isDryRun, profile.ui.isPresent else { return }
        let advice = hasCurrentBackup ? "" : "run 'mayfly backup FILE' first, and "
        profile.ui.tell("this mail will open only with your vault; \(advice)copy the maildir if in doubt")
        try profile.ui.mustAgree("Seal all mail in \(route.source.path), in place?")
    }

    /// `hasCurrentBackup` is false while the vault is locked, when it cannot be told.
    private var hasCurrentBackup: Bool {
        guard case .current = try? profile.unlockedVault()?.backupState() else { return false }
        return true
    }

    /// Throws while mail could not be sealed, as when the vault is locked, and lets go of its keys then.
    func requireReady() throws { try mode.requireReady() }

    /// - Parameter notifying: whether to run the `notify` command for each message.
    public func run(notifying: Bool = false, progress: (_ done: Int, _ total: Int) -> Void) throws -> Tally {
        // Bridges over one maildir take turns.
        let turn = try File(folder: route.source.path)
        try turn.lock()
        defer { withExtendedLifetime(turn) {} }
        var listing = try MaildirListing(route.source)
        try route.requireApart(listing.tree)
        try route.requireUnsynced()
        if !isDryRun { try prepare(for: listing.tree) }
        settled.formIntersection(listing.entries.map(\.place))
        var tally = Tally()
        var tried = settled
        var triedMessages: Set<MessageIdentity> = []
        for _ in 0..<Self.rounds {
            let pending = listing.entries.filter { !tried.contains($0.place) && !triedMessages.contains($0.identity) }
            if pending.isEmpty { break }
            let made = try cross(pending.reversed(), notifying: notifying, into: &tally, progress: progress)
            tried.formUnion(made)
            triedMessages.formUnion(pending.map(\.identity))
            listing = try MaildirListing(route.source)
        }
        tally.failures += listing.skipped.map { (route.source.path, $0) }
        return tally
    }

    private func prepare(for tree: FolderTree) throws {
        for folder in tree.folders { try route.target(for: folder).create() }

        for maildir in mode.outputs { try Delivery.removeAbandoned(in: maildir) }
    }

    /// Returns the places of the files that it made.
    private func cross(
        _ entries: [Entry], notifying: Bool, into tally: inout Tally, progress: (_ done: Int, _ total: Int) -> Void
    ) throws -> [MessagePlace] {
        var made: [MessagePlace] = []
        var done = 0
        try mode.findFinished()
        for batch in entries.batches(of: Self.batchSize) {
            let pass = try mode.startBatch()
            let results = batch.parallelMap { [route, profile] listed in
                let source = try Self.stampedOnceWritten(listed)
                if route.removesSources, FileInfo(source.path, followingLinks: false)?.kind == .link {
                    profile.ui.tell("\(source.path) is a link, and the file that it points to stays as it is")
                }
                return Staged(source: source, outcome: try pass(source))
            }
            var staged: [Staged] = []
            for (entry, result) in zip(batch, results) {
                do {
                    staged.append(try unchanged(try result.get()))
                } catch {
                    if !entry.hasGone(Failure(error)) { tally.failures.append((entry.path, Failure(error))) }
                }
            }
            if !isDryRun { made += try commit(staged, notifying: notifying) }
            try conclude(staged, into: &tally)
            done += batch.count
            progress(done, entries.count)
        }
        return made
    }

    /// Programs such as cp write straight into new, against the rules, and half a message must not replace the whole.
    private static func stampedOnceWritten(_ listed: Entry) throws -> Entry {
        let (entry, file) = try listed.open()
        let deadline = Clock.milliseconds + Self.writerMilliseconds
        while entry.isBeingWritten(file) {
            guard Clock.milliseconds < deadline else {
                throw Failure(.tryAgain, "it is still being written", hint: "run it again later")
            }
            Clock.sleep(milliseconds: 20)
        }
        return entry.stamped(try file.info())
    }

    private func unchanged(_ staged: Staged) throws -> Staged {
        guard !staged.outcome.deliveries.isEmpty else { return staged }
        return Staged(source: try unchanged(staged.source), outcome: staged.outcome)
    }

    /// The source under its present name, if it still holds what was read.
    private func unchanged(_ source: Entry) throws -> Entry {
        let (entry, file) = try source.open()
        guard entry.isUnchanged, !entry.isBeingWritten(file) else {
            throw Self.changedMeanwhile
        }
        return entry
    }

    private func commit(_ staged: [Staged], notifying: Bool) throws -> [MessagePlace] {
        let deliveries = staged.flatMap(\.outcome.deliveries)
        try mode.commit(deliveries)
        let made = deliveries.map(\.entry.place)
        if route.isInPlace { settled.formUnion(made) }
        for item in staged where notifying { item.outcome.notify() }
        return made
    }

    /// Counts each message, and removes the sources whose results are durable.
    private func conclude(_ staged: [Staged], into tally: inout Tally) throws {
        let removes = route.removesSources && !isDryRun
        if removes {
            // An earlier run may have been killed between its rename and its sync.
            let earlier = staged.filter { $0.outcome.kind == .doneBefore }.map { route.target(for: $0.source.folder) }
            try Files.syncFilesystems(of: Set(earlier.map(\.path).filter(Files.isFolder)))
        }
        var sources = Shredder.Batch()
        for item in staged {
            if item.outcome.kind == .exchanged, let delivery = item.outcome.deliveries.first {
                guard delivery.isPublished else {
                    tally.failures.append((item.source.path, Self.changedMeanwhile))
                    continue
                }
                try sources.shred(delivery.displacedPath)
            }
            switch item.outcome.kind {
            case .sealed, .exchanged: tally.sealed += 1
            case .left, .copied: tally.alreadySealed += 1
            case .doneBefore: tally.alreadyDone += 1
            }
            guard removes, ![.left, .exchanged].contains(item.outcome.kind) else {
                settled.insert(item.source.place)
                continue
            }
            do {
                try sources.shred(try unchanged(item.source).path)
            } catch {
                if !item.source.hasGone(Failure(error)) { tally.failures.append((item.source.path, Failure(error))) }
            }
        }
        try sources.finish()
    }
}
