import Maildir
import Octets

extension Session {
    /// The selected messages, newest first, a batch at a time. It changes nothing.
    /// - Returns: why each folder or file that it passed over could not be read.
    public func list(_ selection: Selection, each report: ([Summary]) throws -> Void) throws -> [Failure] {
        let survey = try account.survey()
        return try survey.skipped
            + select(selection, among: survey.entries, for: .look, { Summary($0, $1) }, each: report)
    }

    /// A file that cannot be read is among the failures returned, and the rest go on.
    func select<Output>(
        _ selection: Selection, among entries: [Entry], for purpose: Opener.Purpose,
        _ transform: @escaping (Entry, OpenedMail) throws -> Output, each report: ([Output]) throws -> Void
    ) throws -> [Failure] {
        var skipped: [Failure] = []
        var pending = entries.filter(selection.admits)[...]
        var wanted = selection.limit ?? .max
        var batchSize = min(wanted, 256)
        while wanted > 0, !pending.isEmpty {
            let (found, failures) = scan(Array(pending.prefix(batchSize)), for: purpose) {
                try selection.admits($1) ? transform($0, $1) : nil
            }
            if let locked = failures.first(where: { $0.kind == .locked }) { throw locked }
            skipped += failures
            try report(Array(found.prefix(wanted)))
            wanted -= min(found.count, wanted)
            pending = pending.dropFirst(batchSize)
            batchSize = min(batchSize * 2, 2048)
        }
        return skipped
    }

    /// What `verify` reports. It changes nothing.
    public func examine(_ file: MailFile) throws -> OpenedMail {
        try Opener(session: self, purpose: .look).open(file.bytes)
    }
}
