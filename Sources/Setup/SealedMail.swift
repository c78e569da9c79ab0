import Keys
import Maildir
import Mailstore
import Model
import Octets
import Platform

/// What is at stake in a maildir when keys are destroyed.
struct SealedMail {
    private let maildir: Maildir

    init(_ maildir: Maildir) {
        self.maildir = maildir
    }

    /// The mail that can or might be read now, and could not be with only the keys of `reduced`.
    func lost(from vault: Vault, keeping reduced: Vault, tickets keepsTickets: Bool) throws -> [Entry] {
        let after = Opener(reduced)
        return try MailScanner(maildir, Opener(vault)).scanAll { entry, now in
            // Nothing tells which key it needs.
            if now.isPartlyUnsupported { return entry }
            if !keepsTickets, now.readable.contains(where: { $0.letter?.usesTicket == true }) { return entry }
            let then = try after.open(try MailFile(entry).bytes)
            if then.leftSomeClosed, !now.leftSomeClosed { return entry }
            return then.readable.count < now.readable.count || then.isArchived != now.isArchived ? entry : nil
        }
    }

    /// A maildir that cannot be read must not keep keys from being restored or destroyed.
    func countAll() -> String {
        guard let found = try? entries(where: { !$0.envelopes.isEmpty }), found.skipped.isEmpty else {
            return "all sealed mail (the maildir could not be counted)"
        }
        return Self.count(found.passed)
    }

    /// The messages that pass a test which needs no key, and why any folder or file could not be tested.
    func entries(where test: @escaping @Sendable (EnvelopeSearch) throws -> Bool) throws -> (
        passed: [Entry], skipped: [Failure]
    ) {
        let listing = try MaildirListing(maildir)
        let results = listing.entries.parallelMap { listed in
            try listed.refreshed().map { try test(try EnvelopeSearch(parsing: try MailFile($0).bytes)) } ?? false
        }
        let passed = zip(listing.entries, results).filter { (try? $1.get()) == true }.map(\.0)
        return (passed, listing.skipped + results.compactMap(\.failure))
    }

    static func count(_ entries: [Entry]) -> String {
        "\(entries.count.counting("sealed message")) (\(entries.count(where: \.isUnread)) unread)"
    }
}
