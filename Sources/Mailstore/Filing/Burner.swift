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
    private let ui: any UserInterface

    public init(_ profile: UserProfile, _ vault: Vault) {
        tickets = vault.tickets
        maildir = profile.maildir
        scanner = MailScanner(profile.maildir, Opener(vault, .letters))
        ui = profile.ui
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

    /// Drafts of release 1.1.0 and before hold the letter's words under the same key as the user's own, so they stay.
    public func tellOfDrafts(quoting letters: [Letter]) {
        guard !letters.isEmpty, let entries = try? maildir.drafts() else { return }
        let ids = Set(letters.map(\.id))
        let quoting = scanner.scan(entries) { entry, mail in
            let quotation = try? QuotationField.read(from: mail.original.header, subject: "", text: "")?.quotation
            return quotation?.letter.map(ids.contains) == true ? entry : nil
        }
        for entry in quoting.found {
            ui.tell("a kept draft still quotes the burned letter; 'mayfly shred \(entry.handle)' destroys it")
        }
    }
}
