import Keys
import Maildir
import Model
import Octets
import Platform
import Settings
import View

/// Destroying letters. The key always goes before the file, so that a crash leaves a spent copy and never a live key
/// that the user believes gone.
extension Session {
    /// How long an expired letter is kept, in case it is our clock that is wrong.
    private static let graceMilliseconds = 7 * 86_400_000

    /// A file that stays is marked seen. Returns whether no file is left.
    @discardableResult
    func burn(_ letters: [Letter], in path: String?, removing: Bool) throws -> Bool {
        try vault.tickets.burn(letters)
        guard let path else { return true }
        if removing {
            try Shredder.shred(path)
        } else if let entry = Entry(path: path) {
            try entry.setFlags(entry.flags + [Entry.seenFlag])
        }
        return removing
    }

    /// Removes the intact carriers that are spent or long expired.
    /// - Returns: why each folder or file that it passed over could not be read.
    public func sweep(includingBlocked: Bool, report: (Entry, Status) throws -> Void) throws -> [Failure] {
        let survey = try account.survey()
        let cutoff = Clock.milliseconds - Self.graceMilliseconds
        let (found, failures) = scan(survey.entries, for: .findLetters) {
            entry, mail -> (entry: Entry, status: Status, letters: [Letter])? in
            let isLongExpired = mail.status == .expired && mail.letters.allSatisfy { $0.terms.hasExpired(at: cutoff) }
            let isDue = mail.status == .spent || isLongExpired || (includingBlocked && mail.status == .blocked)
            return try isDue && mail.isIntact() ? (entry, mail.status, mail.letters) : nil
        }
        let blocked = found.count { $0.status == .blocked }
        if blocked > 0 { try person.mustAgree("Destroy \(blocked.counting("letter")) from blocked contacts?") }
        for (entry, status, letters) in found {
            guard let current = entry.refreshed(), current.isUnchanged else { continue }
            try burn(letters, in: current.path, removing: true)
            try report(current, status)
        }
        try Delivery.removeAbandoned(in: account.maildir)
        if let sent = settings.sent { try Delivery.removeAbandoned(in: Maildir(sent)) }
        return survey.skipped + failures
    }
}
