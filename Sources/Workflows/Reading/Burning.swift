import Envelope
import Maildir
import Model
import Platform
import View

/// Destroying letters. The key always goes before the file, so that a crash leaves a spent copy and never a live key
/// that the user believes gone.
extension Session {
    /// How long an expired letter is kept, in case it is our clock that is wrong.
    private static let graceMilliseconds = 7 * 86_400_000

    /// A file that stays is marked seen. Returns whether no file is left.
    @discardableResult
    func burn(_ letters: [Letter], in path: String?, removing: Bool) throws -> Bool {
        if !letters.isEmpty { try vault.state.transaction { try letters.forEach(tickets.burn) } }
        guard let path else { return true }
        if removing {
            try Shredder.shred(path)
        } else if let entry = Entry(path: path) {
            try entry.setFlags(entry.flags + [Entry.seenFlag])
        }
        return removing
    }

    /// Deletes messages, read or not, after asking about those that cannot be read here.
    /// - Parameter isAgreed: true if the person has been asked already.
    public func shred(_ files: [MailFile], isAgreed: Bool = false) throws {
        let opener = Opener(session: self, purpose: .findLetters)
        let targets = try files.map { file in
            let mail = try opener.open(file.bytes)
            if mail.status == .plain, let path = file.path, Entry(path: path) == nil {
                throw Failure(
                    .badInput, "\(path) is neither sealed nor in a maildir; nothing was changed",
                    hint: "shred(1) destroys other files")
            }
            return (
                path: try account.path(of: file), file: file, letters: mail.letters,
                statuses: mail.sections.map(\.status)
            )
        }
        let unread = targets.compactMap { $0.statuses.first { $0 == .noKey || $0 == .damaged || $0 == .unsupported } }
        if !isAgreed, person.isPresent || !unread.isEmpty {
            let doubt = unread.first.map { " (\(unread.count) cannot be read here: \($0.rawValue))" } ?? ""
            try person.mustAgree("Destroy \(targets.count.counting("message"))\(doubt)?")
        }
        // A letter that still has a sound copy stays alive, or removing a duplicate would destroy unread mail.
        let paths = Set(targets.compactMap(\.path))
        let hasLetters = targets.contains { !$0.letters.isEmpty }
        let others =
            hasLetters ? try scanAll(for: .findLetters) { paths.contains($0.path) ? nil : $1.letters.map(\.id) } : []
        let alive = Set(others.joined())
        for target in targets {
            let last = target.letters.filter { !alive.contains($0.id) }
            if last.count < target.letters.count {
                person.tell("another copy of the letter is in the maildir, so it is not burned")
            }
            try burn(last, in: try account.path(of: target.file), removing: true)
        }
    }

    /// Removes the intact carriers that are spent or long expired.
    public func sweep(includingBlocked: Bool, report: (Entry, Status) throws -> Void) throws {
        let cutoff = Clock.milliseconds - Self.graceMilliseconds
        let found = try scanAll(for: .findLetters) {
            entry, mail -> (entry: Entry, status: Status, letters: [Letter])? in
            let isLongExpired = mail.status == .expired && mail.letters.allSatisfy { $0.terms.hasExpired(at: cutoff) }
            let isDue = mail.status == .spent || isLongExpired || (includingBlocked && mail.status == .blocked)
            return try isDue && mail.isIntact() ? (entry, mail.status, mail.letters) : nil
        }
        let blocked = found.count { $0.status == .blocked }
        if blocked > 0 { try person.mustAgree("Destroy \(blocked.counting("letter")) from blocked contacts?") }
        for (entry, status, letters) in found {
            try burn(letters, in: entry.refreshed()?.path, removing: true)
            try report(entry, status)
        }
        if account.maildir.exists { try Delivery.removeAbandoned(in: account.maildir) }
    }
}
