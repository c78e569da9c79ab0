import Keys
import Maildir
import Model
import Octets
import Platform
import Settings
import View

/// A user's folders and settings: all that can be had without unlocking.
public struct UserProfile: Sendable {
    public let locations: Locations
    public let settings: Settings
    public let maildir: Maildir
    /// The accounts whose mail is in the maildir. The one at its top is first.
    public let providers: [ProviderAccount]
    public private(set) var ui: any UserInterface
    public let locator: Locator

    public init(locations: Locations, settings: Settings, maildir: String?, ui: any UserInterface) {
        self.locations = locations
        self.settings = settings
        var root = Maildir(Self.maildirPath(chosen: maildir ?? settings.maildir))
        providers = [{ $0 }, Files.parent].flatMap { (top: (String) -> String) in
            settings.accounts.filter { top($0.maildir) == root.path }
        }
        root.accounts = providers.map { Maildir.Account(name: $0.name, path: $0.maildir) }
        self.maildir = root
        self.ui = ui
        locator = Locator(self.maildir)
    }

    public static func maildirPath(chosen: String?) -> String {
        Files.resolved(chosen ?? "\(Environment.home)/Maildir")
    }

    public func speaking(to other: any UserInterface) -> UserProfile {
        var profile = self
        profile.ui = other
        return profile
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

    /// Returns nil if the vault is locked.
    public func unlockedVault() throws -> Vault? { try lockedVault().openUnattended() }

    public func vault(passphrase: Secret) throws -> Vault {
        try lockedVault().open(passphrase: passphrase) {
            ui.tell("waiting \($0.counting("second")), after too many wrong passphrases")
        }
    }

    /// Forgets the master key and wipes every view, even where there is no vault. Returns the number of views.
    @discardableResult
    public func lock() throws -> Int {
        let cleared = Result { try LockedVault(at: locations)?.cache().clear() }
        let views = try ViewRoot.wipeAll()
        guard try cleared.get() != false else {
            throw Failure(
                .tryAgain, "the kernel keyring is out of reach here, so the vault may still be unlocked",
                hint: "run 'mayfly lock' outside this container or sandbox")
        }
        return views
    }

    /// Where copies of sent mail go. Nil if none are kept.
    public func sentFolder(of provider: ProviderAccount?, beside neighbour: Maildir?) throws -> Maildir? {
        guard settings.keepsSent else { return nil }
        // Release 1.1.0 wrote this setting for its one account.
        if let chosen = settings.sent, provider == nil || !Files.isInside(chosen, maildir.path) {
            return Maildir(chosen)
        }
        try maildir.createIfMissing()
        return try Folders(maildir).folder(for: .sent, beside: provider.map { Maildir($0.maildir) } ?? neighbour)
    }

    public func provider(of folder: Maildir) -> ProviderAccount? {
        providers.first { $0.name == maildir.account(of: folder)?.name }
    }

    /// The only account sends as anyone. Among several, none is guessed.
    public func provider(sendingAs address: String?) -> ProviderAccount? {
        guard let address, providers.count > 1 else { return providers.first }
        return providers.first { $0.sends(as: address) }
    }

    public func provider(named name: String) throws -> ProviderAccount {
        guard let provider = providers.first(where: { $0.name == name || $0.address.lowercased() == name.lowercased() })
        else {
            throw Failure(.noSuchFile, "there is no account '\(name)'", hint: "'mayfly account list' lists them")
        }
        return provider
    }

    public var chosenEditor: String? { settings.editor ?? Environment["VISUAL"] ?? Environment["EDITOR"] }
    public var editor: String {
        chosenEditor ?? ["vi", "editor", "nano"].first { Subprocess.locate($0) != nil } ?? "vi"
    }
}
