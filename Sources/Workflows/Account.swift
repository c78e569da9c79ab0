import Keys
import Maildir
import Model
import Octets
import Platform
import Settings
import View

/// A user's folders and settings: all that can be had without unlocking.
public struct Account: Sendable {
    public let locations: Locations
    public let settings: Settings
    public let maildir: Maildir
    public private(set) var person: any Person
    public let locator: Locator

    public init(locations: Locations, settings: Settings, maildir: String?, person: any Person) {
        self.locations = locations
        self.settings = settings
        self.maildir = Maildir(Self.maildirPath(chosen: maildir ?? settings.maildir))
        self.person = person
        locator = Locator(self.maildir)
    }

    static func maildirPath(chosen: String?) -> String { Files.resolved(chosen ?? "\(Environment.home)/Maildir") }

    func speaking(to other: any Person) -> Account {
        var account = self
        account.person = other
        return account
    }

    public func lockedVault() throws -> LockedVault {
        guard let vault = try LockedVault(at: locations, keepsTickets: settings.usesTickets) else {
            throw Failure(
                .notSetUp, "there is no vault in \(locations.data)",
                hint: "run 'mayfly init', or 'mayfly restore FILE' if you have a backup")
        }
        return vault
    }

    /// What to do about a ticket state from another machine.
    public static let machineHint: String =
        "run 'mayfly machine moved' if the other is no longer used, or else 'mayfly machine copied'"

    /// Nil if the vault is locked.
    public func unlockedVault() throws -> Vault? { try lockedVault().openUnattended() }

    public func vault(passphrase: Secret) throws -> Vault {
        try lockedVault().open(passphrase: passphrase) {
            person.tell("waiting \($0.counting("second")), after too many wrong passphrases")
        }
    }

    /// Forgets the master key and wipes every view, even where there is no vault. Returns the number of views.
    @discardableResult
    public func lock() throws -> Int {
        let cleared = Result { try LockedVault(at: locations)?.cache().clear() }
        let views = try ViewRoot.wipeAll()
        try cleared.get()
        return views
    }

    /// Where copies of sent mail go. Nil if none are kept.
    func sentFolder() throws -> Maildir? {
        guard settings.keepsSent else { return nil }
        if let chosen = settings.sent { return Maildir(chosen) }
        try maildir.createIfMissing()
        return try Folders(maildir).folder(for: .sent)
    }

    public var chosenEditor: String? { settings.editor ?? Environment["VISUAL"] ?? Environment["EDITOR"] }

}
