import Maildir
import Platform

/// The way out: readable mail, in the clear, into an ordinary maildir.
public struct Export {
    public struct Summary {
        public var exported = 0
        /// What was left out, and why: "burn" or a status.
        public var omitted: [(entry: Entry, reason: String)] = []
        public var failures: [Failure] = []
    }

    private static let batchSize = 200

    private let session: Session
    private let destination: Maildir
    private let includesBurnLetters: Bool

    public init(_ session: Session, to destination: String, includesBurnLetters: Bool) throws {
        self.session = session
        self.destination = Maildir(Files.resolved(destination))
        self.includesBurnLetters = includesBurnLetters
        guard !Files.isInside(destination, session.account.maildir.path) else {
            throw Failure(
                .usage, "DEST is inside the sealed maildir",
                hint: "name a folder outside \(session.account.maildir.path)")
        }
    }

    /// It can be run again: what is there already is not written twice.
    public func run() throws -> Summary {
        let entries = try session.account.entries()
        try session.person.mustAgree(
            "Write up to \(entries.count.counting("message")) to \(destination.path) as plaintext?")
        try destination.create()
        let present = Set(try destination.entries().map(\.stem))
        var summary = Summary()
        for batch in entries.batches(of: Self.batchSize) {
            let (results, failures) = session.scan(batch, for: .look) { entry, mail -> (Entry, String?, [Delivery]) in
                if mail.burns, !includesBurnLetters { return (entry, "burn", []) }
                if mail.problem != nil, try mail.isIntact() { return (entry, mail.status.rawValue, []) }
                return (entry, nil, try stage(entry, mail, skipping: present))
            }
            try Delivery.commit(results.flatMap(\.2))
            summary.exported += results.count { $0.1 == nil }
            summary.omitted += results.compactMap { entry, reason, _ in reason.map { (entry, $0) } }
            summary.failures += failures
        }
        return summary
    }

    private func stage(_ entry: Entry, _ mail: OpenedMail, skipping present: Set<String>) throws -> [Delivery] {
        // What stood around a letter is mail too.
        let hasWrapper =
            mail.readable.contains(where: \.isEncrypted)
            && (mail.rest != nil || mail.readable.count(where: \.isEncrypted) < mail.sections.count)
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
