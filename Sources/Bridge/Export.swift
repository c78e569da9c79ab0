import Keys
import Mail
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Search

/// The way out: readable mail, in the clear, into an ordinary maildir.
public struct Export: Sendable {
    public struct Report {
        public var exported = 0
        /// What was left out, and why: "burn" or a status.
        public var omitted: [(entry: Entry, reason: String)] = []
        public var failures: [Failure] = []
    }

    private enum Outcome {
        case omitted(Entry, reason: String)
        case staged([Delivery])
    }

    private static let batchSize = 200
    /// The later ones take what a reader has meanwhile moved under a new name.
    private static let rounds = 3

    private let profile: UserProfile
    private let destination: Maildir
    private let includesBurnLetters: Bool

    public init(_ profile: UserProfile, to destination: String, includesBurnLetters: Bool) throws {
        self.profile = profile
        self.destination = Maildir(Files.resolved(destination))
        self.includesBurnLetters = includesBurnLetters
        let tree = try FolderTree(profile.maildir)
        let targets = tree.folders.map { $0.rebased(from: profile.maildir, onto: self.destination) }
        guard !([self.destination] + targets).contains(where: { tree.contains($0.path) }) else {
            throw Failure(
                .usage, "DEST is inside the sealed maildir",
                hint: "name a folder outside \(profile.maildir.path)")
        }
    }

    /// It can be run again: what is there already is not written twice.
    public func run(_ selection: Selection, with vault: Vault) throws -> Report {
        var listing = try MaildirListing(profile.maildir)
        var (pending, unread) = try Finder(profile, vault).choose(selection, among: listing.entries)
        try profile.ui.mustAgree(
            "Write up to \(pending.count.counting("message")) to \(destination.path) as plaintext?")
        try profile.maildir.exists || listing.entries.isEmpty
            ? destination.create() : Files.makeFolder(destination.path)
        try Delivery.removeAbandoned(in: destination)
        let present = Set(try MaildirListing(destination).entries.map(\.stem))
        let session = VaultSession(profile, vault)
        var report = Report()
        var taken: Set<MessageIdentity> = []
        for _ in 0..<Self.rounds {
            for batch in pending.batches(of: Self.batchSize) {
                try write(batch, with: try session.current(), skipping: present, into: &report)
            }
            report.failures += unread
            taken.formUnion(listing.entries.map(\.identity))
            listing = try MaildirListing(profile.maildir)
            let fresh = listing.entries.filter { !taken.contains($0.identity) }
            if fresh.isEmpty { break }
            (pending, unread) = try Finder(profile, vault).choose(selection, among: fresh)
        }
        report.failures += listing.skipped
        return report
    }

    private func write(
        _ batch: [Entry], with vault: Vault, skipping present: Set<String>, into report: inout Report
    )
        throws
    {
        let (outcomes, failures) = MailScanner(profile.maildir, Opener(vault)).scan(batch) { entry, mail -> Outcome in
            if mail.burns || mail.quotesBurnLetter, !includesBurnLetters { return .omitted(entry, reason: "burn") }
            if mail.problem != nil, try mail.isIntact() { return .omitted(entry, reason: mail.status.rawValue) }
            return .staged(try stage(entry, mail, skipping: present))
        }
        var deliveries: [Delivery] = []
        for outcome in outcomes {
            switch outcome {
            case .omitted(let entry, let reason): report.omitted.append((entry, reason))
            case .staged(let staged):
                deliveries += staged
                report.exported += 1
            }
        }
        try Delivery.commit(deliveries)
        report.failures += failures
    }

    private func stage(_ entry: Entry, _ mail: OpenedMail, skipping present: Set<String>) throws -> [Delivery] {
        // What stood around a letter is mail too.
        let hasWrapper =
            mail.readable.contains(where: \.isSealed)
            && (mail.rest != nil || mail.readable.count(where: \.isSealed) < mail.sections.count)
        let messages = mail.exactBytes + (hasWrapper ? [mail.original.bytes] : [])
        return try messages.enumerated().compactMap { index, bytes in
            var placement = try Delivery.Placement(standingFor: entry, in: profile.maildir)
            if index > 0 { placement.name += ".\(index + 1)" }
            guard !present.contains(placement.name) else { return nil }
            let delivery = try Delivery(
                to: entry.folder.rebased(from: profile.maildir, onto: destination), placement)
            try bytes.copy(to: delivery)
            try delivery.finishWriting()
            return delivery
        }
    }
}
