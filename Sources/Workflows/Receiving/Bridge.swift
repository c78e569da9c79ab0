import Crypto
import Mail
import Maildir
import Model
import Platform
import View

/// Seals a whole maildir. Each result's name is derived from its source, so a second run finds what the first one
/// finished, and a source is removed only after its result is durable.
public final class Bridge {
    public struct Summary {
        public var sealed = 0
        /// Intact carriers, which were left or copied as they are.
        public var alreadySealed = 0
        /// Done by an earlier run.
        public var alreadyDone = 0
        public var failures: [(path: String, failure: Failure)] = []
    }

    private enum Step {
        case leave
        case done
        case written([Delivery], Status?, wasSealed: Bool)
    }

    /// Two syncs serve a whole batch. Each message holds up to three descriptors.
    private static let batchSize = 200

    private let account: Account
    private let source: Maildir
    private let destination: Maildir
    private let removesSources: Bool
    private let isDryRun: Bool
    /// Set for outgoing mail.
    private let sender: Session?
    /// The messages that need no second look while watching.
    private var settled: Set<String> = []

    private var isInPlace: Bool { source == destination }
    private var sentFolder: Maildir { account.settings.sent.map(Maildir.init) ?? source.folder("Sent") }

    /// - Parameter sender: seals letters to their recipients; without it, mail is taken as incoming.
    public init(_ account: Account, source: String, destination: String?, moves: Bool, isDryRun: Bool, sender: Session?)
        throws
    {
        self.account = account
        self.source = Maildir(Files.resolved(source))
        self.destination = Maildir(Files.resolved(destination ?? source))
        self.isDryRun = isDryRun
        self.sender = sender
        removesSources = moves || self.source == self.destination
        guard self.source.exists else {
            throw Failure(.noSuchFile, "\(source) is not a maildir", hint: "give the folder that holds cur and new")
        }
        guard !Files.isInside(self.destination.path, source) || (isInPlace && sender == nil) else {
            throw Failure(
                .usage, "DEST must be a maildir outside SOURCE",
                hint: "name another folder; only incoming mail is sealed in place")
        }
        _ = try account.lockedVault()
    }

    /// Says what sealing cannot take back, and asks before sealing in place.
    public func confirm() throws {
        for warning in try warnings() { account.person.tell(warning) }
        guard isInPlace, !isDryRun, account.person.isPresent else { return }
        account.person.tell(
            "this mail will open only with your vault; run 'mayfly backup FILE' first, and copy the maildir if in doubt"
        )
        try account.person.mustAgree("Seal all mail in \(source.path), in place?")
    }

    /// - Parameter notifying: whether to run the `notify` command for each message.
    public func run(notifying: Bool = false, progress: (_ done: Int, _ total: Int) -> Void) throws -> Summary {
        // Bridges over one maildir take turns.
        let turn = try File(folder: source.path)
        try turn.lock()
        defer { withExtendedLifetime(turn) {} }
        let entries = Array(try source.entries().filter { !settled.contains(Self.key($0)) }.reversed())
        guard !entries.isEmpty || settled.isEmpty else { return Summary() }
        let receiver = try Receiver(account)
        if !isDryRun { try prepareDestination() }
        let finished = try (sender != nil && removesSources ? [destination, sentFolder] : [destination]).map {
            maildir in
            Set(maildir.exists ? try maildir.entries().map(\.stem) : [])
        }
        var (summary, done) = (Summary(), 0)
        for batch in entries.batches(of: Self.batchSize) {
            let steps = batch.parallelMap { [self] in try step($0, receiver, finished: finished) }
            try commit(Array(zip(batch, steps)), into: &summary) { if notifying { receiver.notify($0) } }
            done += batch.count
            progress(done, entries.count)
        }
        return summary
    }

    /// Runs now and whenever the source changes, for ever.
    public func watch(report: (Summary) -> Void) throws -> Never {
        let watcher = try MaildirWatcher(source)
        report(try run { _, _ in })
        while true {
            // The time-out retries what failed.
            _ = try watcher.hasChanged(withinMilliseconds: 300_000)
            let summary = try run(notifying: sender == nil) { _, _ in }
            if summary.sealed > 0 || !summary.failures.isEmpty { report(summary) }
        }
    }

    private func prepareDestination() throws {
        for folder in try source.folders() { try folder.rebased(from: source, onto: destination).create() }
        try Delivery.removeAbandoned(in: destination)
    }

    /// - Parameter finished: the names in the destination and, if copies are kept, those in the sent folder.
    private func step(_ entry: Entry, _ receiver: Receiver, finished: [Set<String>]) throws -> Step {
        try requireSettled(entry)
        let placement = try Delivery.Placement(standingFor: entry, in: source)
        if finished.allSatisfy({ $0.contains(placement.name) }) { return .done }
        let search = try Receiver.search(try MailFile(entry).bytes)
        let wasSealed = try search.isIntact()
        if wasSealed, isInPlace || sender != nil {
            if !isDryRun, sender == nil, try !search.envelopes[0].isArchive() { _ = try receiver.status(in: search) }
            return .leave
        }
        let folder = entry.folder.rebased(from: source, onto: destination)
        guard let sender else {
            if isDryRun { return .written([], nil, wasSealed: wasSealed) }
            let delivery = try Delivery(to: folder, placement)
            let status = try receiver.admit(search, to: delivery)
            try delivery.finishWriting()
            return .written([delivery], status, wasSealed: wasSealed)
        }
        let outgoing = try QueuedMail(search.message.bytes, from: sender)
        if isDryRun { return .written([], nil, wasSealed: false) }
        var deliveries: [Delivery] = []
        // The copy goes first: the sender cannot open the letter.
        if finished.count > 1, !finished[1].contains(placement.name) {
            deliveries.append(try sender.archiver.stage(search.message, in: sentFolder, placement))
        }
        if !finished[0].contains(placement.name) {
            let delivery = try Delivery(to: folder, placement)
            try outgoing.seal(to: delivery)
            try delivery.finishWriting()
            deliveries.append(delivery)
        }
        return .written(deliveries, nil, wasSealed: false)
    }

    /// Programs such as cp write straight into new, against the rules, and half a message must not replace the whole.
    private func requireSettled(_ entry: Entry) throws {
        let file = try File(withoutWaiting: entry.path)
        let deadline = Clock.milliseconds + 2000
        while file.hasWriter {
            guard Clock.milliseconds < deadline else {
                throw Failure(.tryAgain, "it is still being written", hint: "run it again later")
            }
            Clock.sleep(milliseconds: 20)
        }
        if removesSources, FileInfo(entry.path, followingLinks: false)?.kind == .link {
            account.person.tell("\(entry.path) is a link, and the file that it points to stays as it is")
        }
    }

    private func commit(
        _ steps: [(Entry, Result<Step, Failure>)], into summary: inout Summary, notify: (Status) -> Void
    ) throws {
        var (deliveries, statuses, replaced) = ([Delivery](), [Status](), [Entry]())
        for (entry, step) in steps {
            switch step {
            case .failure(let failure):
                // If a reader renamed it, the next run finds it.
                if !failure.isMissingFile || entry.refreshed() != nil { summary.failures.append((entry.path, failure)) }
                continue
            case .success(.leave): summary.alreadySealed += 1
            case .success(.done):
                summary.alreadyDone += 1
                replaced.append(entry)
            case .success(.written(let written, let status, let wasSealed)):
                if wasSealed { summary.alreadySealed += 1 } else { summary.sealed += 1 }
                deliveries += written
                statuses += status.map { [$0] } ?? []
                replaced.append(entry)
            }
            if !removesSources || replaced.last?.path != entry.path { settled.insert(Self.key(entry)) }
        }
        guard !isDryRun, !replaced.isEmpty else { return }
        try Delivery.commit(deliveries)
        if isInPlace { settled.formUnion(deliveries.map { Self.key($0.entry) }) }
        statuses.forEach(notify)
        guard removesSources else { return }
        // An earlier run may have been killed between its rename and its sync.
        if deliveries.count < replaced.count { try File(folder: destination.path).syncFilesystem() }
        let overwritten = try replaced.compactMap {
            try $0.refreshed().flatMap { try Shredder.shred($0.path, syncing: false) }
        }
        try withExtendedLifetime(overwritten) { try File(folder: source.path).syncFilesystem() }
    }

    private static func key(_ entry: Entry) -> String { "\(entry.folder.path)/\(entry.name)" }

    private func warnings() throws -> [String] {
        guard sender == nil else { return [] }
        let folders = try source.folders().map(\.path)
        let has = { (name: String, folders: [String]) in folders.contains { Files.exists("\($0)/\(name)") } }
        return [
            removesSources ? nil : "the plaintext stays in \(source.path); --move removes it",
            has(".mbsyncstate", folders) || has(".uidvalidity", folders)
                ? "mbsync uses this maildir: the server keeps the plaintext until 'mbsync --expunge'" : nil,
            has("dovecot-uidlist", folders)
                ? "Dovecot uses this maildir: old Subjects stay in each dovecot.index.cache until you delete it" : nil,
            has(".notmuch", [source.path, Files.parent(of: source.path)])
                ? "notmuch indexes this maildir: the words stay in its database until 'notmuch new; notmuch reindex \"*\"; notmuch compact'"
                : nil,
        ].compactMap { $0 }
    }
}

extension Delivery.Placement {
    /// With `entry`'s flags and times, under a name that is the same in every run and for no other message.
    /// It is made from nothing secret: a hash of the contents would let a guess at them be confirmed.
    init(standingFor entry: Entry, in root: Maildir) throws {
        let info = try FileInfo(requiring: entry.path)
        var source = "\(entry.folder.rebased(from: root, onto: Maildir("")).path)/\(entry.stem)/".bytes
        source += info.size.bigEndianBytes + info.modifiedNanoseconds.bigEndianBytes + info.inode.bigEndianBytes
        try self.init(like: entry, token: Bytes(try SHA256.hash(source).prefix(12)))
    }
}
