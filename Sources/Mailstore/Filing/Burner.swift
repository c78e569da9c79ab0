import Keys
import Mail
import Maildir
import Model
import View

/// Destroys letters. The key always goes before the file, so that a crash leaves a spent copy and never a live key
/// that the user believes gone.
public struct Burner {
    private let tickets: TicketState
    private let maildir: Maildir
    private let scanner: MailScanner
    private let person: any Person

    public init(_ account: Account, _ vault: Vault) {
        tickets = vault.tickets
        maildir = account.maildir
        scanner = MailScanner(account.maildir, Opener(vault, .letters))
        person = account.person
    }

    /// A file that stays is marked seen. Returns whether no file is left.
    @discardableResult
    public func burn(_ letters: [Letter], in path: String?, removing: Bool) throws -> Bool {
        try tickets.burn(letters)
        guard let path else { return true }
        if removing {
            try Removal.shred(path)
        } else if let entry = Entry(path: path) {
            try entry.setFlags(entry.flags + [Entry.seenFlag])
        }
        return removing
    }

    /// Drafts of release 1.1.0 and before hold the letter's words under the same key as the person's own, so they stay.
    public func tellOfDrafts(quoting letters: [Letter]) {
        guard !letters.isEmpty, let entries = try? maildir.drafts() else { return }
        let ids = Set(letters.map(\.id))
        let quoting = scanner.scan(entries) { entry, mail in
            let excerpt = try? ExcerptField.read(from: mail.original.header, subject: "", text: "")?.excerpt
            return excerpt?.letter.map(ids.contains) == true ? entry : nil
        }
        for entry in quoting.found {
            person.tell("a kept draft still quotes the burned letter; 'mayfly shred \(entry.handle)' destroys it")
        }
    }
}
