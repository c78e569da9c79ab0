import Index
import Keys
import Mail
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Sync

/// Summarizes rows: from the index where that still holds, and else by opening them, which the index then learns from.
public final class Summarizer {
    /// An outcome is nil for a message that does not match, or has gone.
    public typealias Outcome = Result<Summary?, Failure>

    /// Why the text of a message could not be searched.
    enum Closed { case needsPassphrase, otherwise }

    /// A row to open.
    private struct Job: Sendable {
        let place: Int
        let row: IndexRow
        /// `fileVersion` is set if the index is to learn of it.
        let fileVersion: FileVersion?
    }

    private struct Opened {
        var summary: Summary?
        var isMatch = false
        var closed: Closed?
        /// `isRepeatable` is false if it may open differently the next time.
        var isRepeatable = false
        var text: IndexUpdate.Text?
        var signers: Set<Dependencies.Signer> = []
        var letters: [Bytes] = []
    }

    /// Each batch is one transaction, and its texts are in memory together.
    private static let batchCount = 1024
    private static let batchBytes = 24 << 20

    private let vault: Vault
    private let indexFilter: IndexFilter
    private let index: MailIndex?
    /// Why the index has stopped learning, as when its disk is full. Reading it goes on.
    private(set) var storingFault: IndexFault?
    /// One for each message that might have matched if it had opened.
    private(set) var closed: [Closed] = []
    /// This function is told how many more messages have been opened.
    public var progress: (Int) throws -> Void = { _ in }

    public init(_ profile: UserProfile, _ vault: Vault, _ inventory: Inventory) {
        self.vault = vault
        indexFilter = IndexFilter(profile.settings)
        index = inventory.index
    }

    /// One outcome for each row.
    public func examine(_ rows: [IndexRow], by matcher: Matcher = .everything) throws -> [Outcome] {
        var outcomes = [Outcome](repeating: .success(nil), count: rows.count)
        var unknown: [Int] = []
        let dependencyCheck = DependencyCheck(vault)
        func consult() throws {
            for (place, row) in rows.enumerated() where matcher.matches(row.entry) != false {
                if let outcome = try recall(row, by: matcher, dependencyCheck) {
                    outcomes[place] = outcome
                } else {
                    unknown.append(place)
                }
            }
        }
        try index?.atOnce(consult) ?? consult()
        var waiting = unknown[...]
        while !waiting.isEmpty {
            let jobs = takeJobs(from: &waiting, of: rows)
            for (job, outcome) in zip(jobs, try open(jobs, by: matcher)) { outcomes[job.place] = outcome }
            try progress(jobs.count)
        }
        return outcomes
    }

    /// Returns nil unless the index has metadata that still counts.
    private func recall(_ row: IndexRow, by matcher: Matcher, _ dependencyCheck: DependencyCheck) throws -> Outcome? {
        guard case .indexed(let fileVersion, let metadata, let dependencies) = row.knowledge, let id = row.id else {
            return nil
        }
        guard let info = FileInfo(row.entry.path), FileVersion(info) == fileVersion, dependencyCheck.hold(dependencies)
        else { return nil }
        var isMatch = matcher.matches(row.entry, metadata: metadata)
        if isMatch == nil {
            guard let found = try words(of: matcher, inRow: id) else { return nil }
            isMatch = matcher.matches(row.entry, metadata: metadata, found: found)
        }
        return .success(isMatch == true ? Summary(row.entry.stamped(info), metadata: metadata) : nil)
    }

    /// Returns nil if the index has no text for it.
    private func words(of matcher: Matcher, inRow id: Int) throws -> Set<Query.Words>? {
        matcher.provenRows.contains(id) ? matcher.allWords : try index?.text(of: id).map(matcher.words)
    }

    private func takeJobs(from waiting: inout ArraySlice<Int>, of rows: [IndexRow]) -> [Job] {
        var jobs: [Job] = []
        var size = 0
        let now = Clock.milliseconds
        while jobs.count < Self.batchCount, size < Self.batchBytes, let place = waiting.popFirst() {
            let row = rows[place]
            let fileVersion = row.isExcluded || storingFault != nil ? nil : FileVersion(path: row.entry.path)
            jobs.append(
                Job(place: place, row: row, fileVersion: fileVersion?.isSettled(at: now) == true ? fileVersion : nil))
            size += fileVersion?.size ?? 0
        }
        return jobs
    }

    private func open(_ jobs: [Job], by matcher: Matcher) throws -> [Outcome] {
        let revision = jobs.contains { $0.fileVersion != nil } ? try vault.revision() : nil
        let dependencyCheck = DependencyCheck(vault)
        let opener = Opener(vault)
        let results = jobs.parallelMap(waits: true) { [indexFilter] in
            try Self.open($0, with: opener, indexFilter, by: matcher)
        }
        if let locked = results.lazy.compactMap(\.failure).first(where: { $0.kind == .locked }) { throw locked }
        closed += results.compactMap { try? $0.get().closed }
        if let revision { try store(Array(zip(jobs, results)), dependencyCheck, revision: revision) }
        return zip(jobs, results).map { job, result in
            if let failure = result.failure, job.row.entry.hasGone(failure) { return .success(nil) }
            return result.map { $0.isMatch ? $0.summary : nil }
        }
    }

    private static func open(_ job: Job, with opener: Opener, _ indexFilter: IndexFilter, by matcher: Matcher) throws
        -> Opened
    {
        var (opened, fault) = try Parser.noticingFault { try read(job, with: opener, indexFilter, by: matcher) }
        // A mail that overruns the parser's time would do so again, so the index remembers it as it was found.
        if fault == .failed { opened.isRepeatable = false }
        return opened
    }

    private static func read(_ job: Job, with opener: Opener, _ indexFilter: IndexFilter, by matcher: Matcher) throws
        -> Opened
    {
        let isIndexable =
            job.fileVersion != nil
            && (try? File(withoutWaiting: job.row.entry.path)).map(job.row.entry.isBeingWritten) == false
        let file = try MailFile(job.row.entry)
        let entry = file.entry ?? job.row.entry
        let mail = try opener.open(file.bytes)
        if !mail.opensAsStored { try? SyncState.reportDamage(of: [entry]) }
        let filing = Result { isIndexable ? try indexFilter.text(of: mail, at: entry) : nil }

        var opened = Opened(text: try? filing.get())
        let found =
            try matcher.needles.isEmpty
            ? [] : opened.text.map { matcher.words(in: $0.bytes) } ?? matcher.words(in: try SearchableText(mail))
        let isClosed =
            mail.leftSomeClosed
            || mail.sections.contains { $0.content == nil && ![.spent, .expired].contains($0.status) }
        let searchesText = matcher.allWords.contains { [nil, .subject, .attachment, .body].contains($0.field) }
        if isClosed, searchesText, matcher.matches(entry, found: found) == false {
            opened.closed = mail.needsPassphrase ? .needsPassphrase : .otherwise
        }
        guard isIndexable || matcher.matches(entry, found: found) != false else { return opened }
        let summary = try Summary(entry, mail)
        opened.summary = summary
        opened.isMatch = matcher.matches(entry, metadata: summary.metadata, found: found) == true
        opened.isRepeatable = isIndexable && filing.failure == nil
        opened.signers = mail.signers
        opened.letters = mail.letters.map(\.id)
        return opened
    }

    private func store(_ results: [(Job, Result<Opened, Failure>)], _ dependencyCheck: DependencyCheck, revision: Bytes)
        throws
    {
        var updates: [IndexUpdate] = []
        for case (let job, .success(let opened)) in results where opened.isRepeatable {
            guard let id = job.row.id, let fileVersion = job.fileVersion, let metadata = opened.summary?.metadata else {
                continue
            }
            let contents = try opened.text.map {
                (metadata, try dependencyCheck.dependencies(signers: opened.signers, letters: opened.letters), $0)
            }
            updates.append(IndexUpdate(id: id, path: job.row.entry.path, fileVersion: fileVersion, contents: contents))
        }
        do {
            try index?.store(updates) { try vault.revision() == revision }
        } catch let fault as IndexFault where !fault.isDamage {
            storingFault = fault
        }
    }
}
