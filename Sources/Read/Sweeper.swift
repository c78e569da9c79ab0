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

    private let profile: UserProfile
    private let vault: Vault
    private let sent: Maildir?
    private let maildir: Maildir
    private let scanner: MailScanner
    private let burner: Burner
    private let ui: any UserInterface

    public init(_ profile: UserProfile, _ vault: Vault) {
        self.profile = profile
        self.vault = vault
        sent = profile.settings.sent.map(Maildir.init)
        maildir = profile.maildir
        scanner = MailScanner(profile.maildir, Opener(vault, .letters))
        burner = Burner(profile, vault)
        ui = profile.ui
    }

    /// Removes the intact carriers that are spent or long expired.
    /// - Returns: why each folder or file that it passed over could not be read.
    public func sweep(includingBlocked: Bool, report: (Entry, Status) throws -> Void) throws -> [Failure] {
        let listing = try MaildirListing(maildir)
        let cutoff = Clock.milliseconds - Self.graceMilliseconds
        let (found, failures) = scanner.scan(listing.entries) {
            entry, mail -> (entry: Entry, status: Status, letters: [Letter])? in
            let isLongExpired = mail.status == .expired && mail.letters.allSatisfy { $0.terms.hasExpired(at: cutoff) }
            let isDue = mail.status == .spent || isLongExpired || (includingBlocked && mail.status == .blocked)
            return try isDue && mail.isIntact() ? (entry, mail.status, mail.letters) : nil
        }
        let blocked = found.count { $0.status == .blocked }
        if blocked > 0 { try ui.mustAgree("Destroy \(blocked.counting("letter")) from blocked contacts?") }
        for (entry, status, letters) in found {
            guard let current = entry.refreshed(), current.isUnchanged else { continue }
            try burner.burn(letters, in: current.path, removing: true)
            try report(current, status)
        }
        try Inventory.forgetDeleted(profile, vault)
        try Delivery.removeAbandoned(in: maildir)
        if let sent { try Delivery.removeAbandoned(in: sent) }
        return listing.skipped + failures
    }
}
