import Keys
import Maildir
import Mailstore
import Model
import Octets

/// What `contact remove` does.
public struct ContactRemoval {
    private let addressBook: AddressBook
    private let tickets: TicketState
    private let indexKey: IndexKey
    private let scanner: MailScanner
    private let burner: Burner
    private let ui: any UserInterface

    public init(_ profile: UserProfile, _ vault: Vault) {
        addressBook = vault.addressBook
        tickets = vault.tickets
        indexKey = IndexKey(vault)
        scanner = MailScanner(profile.maildir, Opener(vault, .letters))
        burner = Burner(profile, vault)
        ui = profile.ui
    }

    /// Burns their letters and destroys the ticket state with them, after asking. Returns the number of letters.
    public func remove(_ contact: Contact) throws -> Int {
        try addressBook.requireOther(contact)
        func find() throws -> [(entry: Entry, letters: [Letter], isAll: Bool)] {
            try scanner.scanAll { entry, mail in
                let letters = mail.letters.filter { $0.sender == contact.id }
                return letters.isEmpty
                    ? nil
                    : (entry: entry, letters: letters, isAll: letters.count == mail.sections.count && mail.rest == nil)
            }
        }
        let unsupported = try scanner.scanAll { $1.isPartlyUnsupported ? $0 : nil }
        if !unsupported.isEmpty {
            ui.tell(
                "\(unsupported.count.counting("unsupported letter")) cannot be burned here; any of theirs that uses a ticket will be lost unread"
            )
        }
        let theirs = try find()
        let loss = "\(theirs.count.counting("letter")) (\(theirs.count { $0.entry.isUnread }) unread)"
        try ui.mustAgree("Remove \(contact.label) and burn their \(loss)?")
        guard try !ui.isPresent || find().count <= theirs.count else {
            throw Failure(
                .tryAgain, "another letter from them came meanwhile; nothing was changed", hint: "run it again")
        }
        for (entry, letters, isAll) in theirs { try burner.burn(letters, in: entry.refreshed()?.path, removing: isAll) }
        // The contact goes last, so that running this again finishes an interrupted removal.
        try tickets.forget(contact)
        try indexKey.destroy()
        try addressBook.remove(contact)
        return theirs.count
    }
}
