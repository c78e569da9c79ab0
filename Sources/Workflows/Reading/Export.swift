import Mail
import Maildir
import Model
import Octets
import Platform

/// The way out: readable mail, in the clear, into an ordinary maildir.
public struct Export {
    public struct Summary {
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

    private let session: Session
    private let destination: Maildir
    private let includesBurnLetters: Bool

    public init(_ session: Session, to destination: String, includesBurnLetters: Bool) throws {
        self.session = session
        self.destination = Maildir(Files.resolved(destination))
        self.includesBurnLetters = includesBurnLetters
        let tree = try FolderTree(session.account.maildir)
        let targets = tree.folders.map { $0.rebased(from: session.account.maildir, onto: self.destination) }
        guard !([self.destination] + targets).contains(where: { tree.contains($0.path) }) else {
            throw Failure(
                .usage, "DEST is inside the sealed maildir",
                hint: "name a folder outside \(session.account.maildir.path)")
        }
    }

    /// It can be run again: what is there already is not written twice.
    public func run() throws -> Summary {
        var survey = try session.account.survey()
        try session.person.mustAgree(
            "Write up to \(survey.entries.count.counting("message")) to \(destination.path) as plaintext?")
        try session.account.maildir.exists || survey.entries.isEmpty
            ? destination.create() : Files.makeFolder(destination.path)
        try Delivery.removeAbandoned(in: destination)
        let present = Set(try Survey(destination).entries.map(\.stem))
        let lasting = LastingSession(session)
        var summary = Summary()
        var taken: Set<MessageIdentity> = []
        for _ in 0..<Self.rounds {
            let pending = survey.entries.filter { !taken.contains($0.identity) }
            if pending.isEmpty { break }
            for batch in pending.batches(of: Self.batchSize) {
                try write(batch, with: try lasting.current(), skipping: present, into: &summary)
            }
            taken.formUnion(pending.map(\.identity))
            survey = try session.account.survey()
        }
        summary.failures += survey.skipped
        return summary
    }

    private func write(
        _ batch: [Entry], with session: Session, skipping present: Set<String>, into summary: inout Summary
    )
        throws
    {
        let (outcomes, failures) = session.scan(batch, for: .look) { entry, mail -> Outcome in
            if mail.burns, !includesBurnLetters { return .omitted(entry, reason: "burn") }
            if mail.problem != nil, try mail.isIntact() { return .omitted(entry, reason: mail.status.rawValue) }
            return .staged(try stage(entry, mail, skipping: present))
        }
        var deliveries: [Delivery] = []
        for outcome in outcomes {
            switch outcome {
            case .omitted(let entry, let reason): summary.omitted.append((entry, reason))
            case .staged(let staged):
                deliveries += staged
                summary.exported += 1
            }
        }
        try Delivery.commit(deliveries)
        summary.failures += failures
    }

    private func stage(_ entry: Entry, _ mail: OpenedMail, skipping present: Set<String>) throws -> [Delivery] {
        // What stood around a letter is mail too.
        let hasWrapper =
            mail.readable.contains(where: \.isSealed)
            && (mail.rest != nil || mail.readable.count(where: \.isSealed) < mail.sections.count)
        let messages = mail.exactBytes + (hasWrapper ? [mail.original.bytes] : [])
        return try messages.enumerated().compactMap { index, bytes in
            var placement = try Delivery.Placement(standingFor: entry, in: session.account.maildir)
            if index > 0 { placement.name += ".\(index + 1)" }
            guard !present.contains(placement.name) else { return nil }
            let delivery = try Delivery(
                to: entry.folder.rebased(from: session.account.maildir, onto: destination), placement)
            try bytes.copy(to: delivery)
            try delivery.finishWriting()
            return delivery
        }
    }
}
