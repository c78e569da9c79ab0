import Keys
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Search
import Settings

/// What `sweep` does to a maildir.
public struct Sweeper {
    /// How long an expired letter is kept, in case it is our clock that is wrong.
    private static let graceMilliseconds = 7 * 86_400_000

    private let account: Account
    private let vault: Vault
    private let sent: Maildir?
    private let maildir: Maildir
    private let scanner: MailScanner
    private let burner: Burner
    private let person: any Person

    public init(_ account: Account, _ vault: Vault) {
        self.account = account
        self.vault = vault
        sent = account.settings.sent.map(Maildir.init)
        maildir = account.maildir
        scanner = MailScanner(account.maildir, Opener(vault, .letters))
        burner = Burner(account, vault)
        person = account.person
    }

    /// Removes the intact carriers that are spent or long expired.
    /// - Returns: why each folder or file that it passed over could not be read.
    public func sweep(includingBlocked: Bool, report: (Entry, Status) throws -> Void) throws -> [Failure] {
        let survey = try Survey(maildir)
        let cutoff = Clock.milliseconds - Self.graceMilliseconds
        let (found, failures) = scanner.scan(survey.entries) {
            entry, mail -> (entry: Entry, status: Status, letters: [Letter])? in
            let isLongExpired = mail.status == .expired && mail.letters.allSatisfy { $0.terms.hasExpired(at: cutoff) }
            let isDue = mail.status == .spent || isLongExpired || (includingBlocked && mail.status == .blocked)
            return try isDue && mail.isIntact() ? (entry, mail.status, mail.letters) : nil
        }
        let blocked = found.count { $0.status == .blocked }
        if blocked > 0 { try person.mustAgree("Destroy \(blocked.counting("letter")) from blocked contacts?") }
        for (entry, status, letters) in found {
            guard let current = entry.refreshed(), current.isUnchanged else { continue }
            try burner.burn(letters, in: current.path, removing: true)
            try report(current, status)
        }
        try Inventory.forgetDeleted(account, vault)
        try Delivery.removeAbandoned(in: maildir)
        if let sent { try Delivery.removeAbandoned(in: sent) }
        return survey.skipped + failures
    }
}
