import Keys
import Maildir
import Mailstore
import Octets
import Platform
import Settings

/// What a command is given: its arguments, and the ways to the account and the vault.
final class Invocation {
    let arguments: Arguments
    let console: Console
    let locations: Locations
    private var loadedProfile: UserProfile?
    private var filePassphrase: Secret?

    init(_ arguments: Arguments) {
        self.arguments = arguments
        console = Console(agreesToAll: arguments.has(.yes))
        locations = Locations(home: arguments[.home])
    }

    var operands: [String] { arguments.operands }
    var wantsJSON: Bool { arguments.has(.json) }

    func profile() throws -> UserProfile {
        if let loadedProfile { return loadedProfile }
        let settings = try Settings(path: locations.settingsFile)
        if arguments.command.manner != .delivery { settings.warnings.forEach(console.tell) }
        let profile = profile(with: settings)
        loadedProfile = profile
        return profile
    }

    func profile(with settings: Settings) -> UserProfile {
        UserProfile(locations: locations, settings: settings, maildir: arguments[.maildir], ui: console)
    }

    /// A passphrase that is asked for here opens the vault for this command only.
    func vault() throws -> Vault { try profile().unlockedVault() ?? vaultByPassphrase() }

    /// While the vault is locked, tries without it first. `work` must change nothing before it finds that it needs one.
    func withVaultIfNeeded<Result>(_ work: (Vault?) throws -> Result) throws -> Result {
        if let vault = try arguments.has(.passphraseFile) || arguments.has(.sign) ? vault() : profile().unlockedVault()
        {
            return try work(vault)
        }
        do { return try work(nil) } catch let failure as Failure where failure.kind == .locked {
            return try work(try vaultByPassphrase())
        }
    }

    /// Asks even if the vault is unlocked, unless it has no passphrase.
    func vaultByPassphrase() throws -> Vault {
        let profile = try profile()
        if try !profile.lockedVault().hasPassphrase(), let vault = try profile.unlockedVault() { return vault }
        return try profile.vault(passphrase: try passphrase(for: "the vault"))
    }

    /// Takes the passphrase from --passphrase-file, which is read only once since it may be a pipe; or else from the
    /// terminal.
    func passphrase(for thing: String) throws -> Secret {
        if let path = arguments[.passphraseFile] { filePassphrase = try filePassphrase ?? Passphrases.read(path) }
        guard let passphrase = try filePassphrase ?? Passphrases.ask("Passphrase for \(thing): ") else {
            let isLocked = try thing == "the vault" && profile().unlockedVault() == nil
            throw Failure(
                .locked,
                "\(isLocked ? "the vault is locked" : "this needs the passphrase of \(thing)"); nothing was changed",
                hint: "\(isLocked ? "run 'mayfly unlock'" : "run this") on a terminal, or give --passphrase-file FILE")
        }
        return passphrase
    }

    /// A new passphrase, from --passphrase-file or typed twice.
    func newPassphrase(for thing: String, otherwise hint: String) throws -> Secret {
        if let filePassphrase, filePassphrase.count > 0 { return filePassphrase }
        let chosen = try Passphrases.choose(from: arguments[.passphraseFile], for: thing, otherwise: hint)
        if arguments.has(.passphraseFile) { filePassphrase = chosen }
        return chosen
    }

    /// Ends a command that has done what it could, by naming all that it passed over.
    func requireNone(skipped: [Failure]) throws {
        guard let first = skipped.first else { return }
        for failure in skipped { console.tell(failure.what) }
        throw Failure(.tryAgain, "not all mail could be read: \(skipped.count) skipped", hint: first.hint)
    }

    /// The message that the first operand names, or standard input.
    func message() throws -> MailFile {
        if operands.isEmpty, File.standardInput.isTerminal { console.tell("paste the message, then press Ctrl-D") }
        return try profile().locator.locate(operands.first)
    }

    /// Only the usual one may be missing, as it is before the first mail.
    func existingMaildir() throws -> Maildir {
        let maildir = try profile().maildir
        guard try !arguments.has(.maildir) || maildir.holdsMaildirs() else {
            throw Failure(
                .noSuchFile, "\(maildir.path) is not a maildir", hint: "give the folder that holds cur and new")
        }
        return maildir
    }
}
