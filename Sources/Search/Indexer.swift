import Index
import Keys
import Maildir
import Mailstore
import Octets
import Platform
import Settings

/// What `mayfly index` does. Each batch is durable by itself, so a run that is stopped is taken up by the next.
public struct Indexer {
    public struct Report {
        public var messageCount = 0
        /// The number of messages that are opened for each search.
        public var excludedCount = 0
        public var size = 0
        public var failures: [Failure] = []
    }

    private static let batchSize = 1024

    private let profile: UserProfile
    private let vault: Vault

    public init(_ profile: UserProfile, _ vault: Vault) {
        self.profile = profile
        self.vault = vault
    }

    public func run(rebuilding: Bool, progress: @escaping (_ done: Int, _ total: Int) -> Void) throws -> Report {
        guard profile.settings.usesIndex else {
            throw Failure(
                .notSetUp, "the index is turned off",
                hint: "take 'index = off' out of \(profile.locations.settingsFile)")
        }
        if rebuilding { try IndexKey(vault).destroy() }
        let session = VaultSession(profile, vault)
        // Mail that has only just come could still change unnoticed.
        Clock.sleep(milliseconds: FileVersion.tickMilliseconds)
        do {
            return try Inventory.usingIndex(profile, vault, refreshing: .everyFile) { inventory in
                try fill(inventory) { done, total in
                    _ = try session.current()
                    progress(done, total)
                }
            }
        } catch let fault as IndexFault {
            throw Failure(
                .tryAgain, "cannot write the index in \(profile.locations.cache): \(fault.reason)",
                hint: "check the free space and the permissions there; searching works without it")
        }
    }

    private func fill(_ inventory: Inventory, progress: (Int, Int) throws -> Void) throws -> Report {
        guard let index = inventory.index else { return Report() }
        let summarizer = Summarizer(profile, vault, inventory)
        let pending = try index.pending()
        var report = Report(failures: inventory.skipped)
        var done = 0
        for batch in pending.batches(of: Self.batchSize) {
            report.failures += try summarizer.examine(try index.rows(batch)).compactMap(\.failure)
            if let fault = summarizer.storingFault { throw fault }
            done += batch.count
            try progress(done, pending.count)
        }

        report.messageCount = try index.count()
        report.excludedCount = try index.unindexed().count
        report.size = FileInfo(index.path)?.size ?? 0
        return report
    }
}
