import Keys
import Maildir
import Octets

/// What `list` and `search` do. It changes nothing.
public struct Lister {
    private let maildir: Maildir
    private let scanner: MailScanner

    public init(_ account: Account, _ vault: Vault) {
        maildir = account.maildir
        scanner = MailScanner(account.maildir, Opener(vault))
    }

    /// The selected messages, newest first, a batch at a time.
    /// - Returns: why each folder or file that it passed over could not be read.
    public func list(_ selection: Selection, each report: ([Summary]) throws -> Void) throws -> [Failure] {
        let survey = try Survey(maildir)
        return try survey.skipped + scanner.select(selection, among: survey.entries, { Summary($0, $1) }, each: report)
    }
}

extension MailScanner {
    /// A file that cannot be read is among the failures returned, and the rest go on.
    func select<Output>(
        _ selection: Selection, among entries: [Entry],
        _ transform: @escaping @Sendable (Entry, OpenedMail) throws -> Output, each report: ([Output]) throws -> Void
    ) throws -> [Failure] {
        var skipped: [Failure] = []
        var pending = entries.filter(selection.admits)[...]
        var wanted = selection.limit ?? .max
        var batchSize = min(wanted, 256)
        while wanted > 0, !pending.isEmpty {
            let (found, failures) = scan(Array(pending.prefix(batchSize))) {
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

}
