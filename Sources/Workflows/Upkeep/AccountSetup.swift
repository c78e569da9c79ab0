import Keys
import Maildir
import Model
import Octets
import Platform
import Recipes
import Settings
import View

/// The files that connect mayfly to a mailbox at a provider. None that exists is ever changed.
public struct AccountSetup {
    public struct SettingsFile {
        public enum State: Equatable {
            case missing
            case asWanted
            /// The program has settings already, in this file.
            case taken(by: String)
        }

        public let path: String
        public let text: String
        public let state: State

        /// - Parameter alternative: where else the program looks. A new file would hide that one, or be hidden by it.
        fileprivate init(_ path: String, _ text: String, alternative: String? = nil) {
            (self.path, self.text) = (path, text)
            if let found = [alternative, path].compactMap(\.self).first(where: Files.exists) {
                state = (try? Files.read(found)) == text.bytes ? .asWanted : .taken(by: found)
            } else {
                state = .missing
            }
        }

        fileprivate init(adding lines: [String], to path: String) {
            self.path = path
            text = lines.map { $0 + "\n" }.joined()
            state = lines.isEmpty ? .asWanted : Files.exists(path) ? .taken(by: path) : .missing
        }
    }

    public let files: [SettingsFile]
    private let account: Account
    private let login: ProviderAccount.Login

    public init(_ account: Account, _ mailbox: ProviderAccount) throws {
        (self.account, login) = (account, mailbox.login)
        let (site, home) = (account.site, Environment.home)
        let config = Files.parent(of: Locations.usualConfig)
        files = [
            SettingsFile(
                "\(home)/.mbsyncrc", Recipe.mbsync.filled(for: site, mailbox), alternative: "\(config)/isyncrc"),
            SettingsFile(
                "\(home)/.msmtprc", Recipe.msmtp.filled(for: site, mailbox), alternative: "\(config)/msmtp/config"),
            SettingsFile(adding: try Self.missingSettings(of: account), to: account.locations.settingsFile),
            SettingsFile("\(config)/systemd/user/mayfly-sync.service", Recipe.syncService.filled(for: site)),
            SettingsFile("\(config)/systemd/user/mayfly-sync.timer", Recipe.syncTimer.filled(for: site)),
        ]
    }

    /// Refuses what is no command, without repeating it: it is most likely the password itself.
    public static func requireCommand(_ typed: String) throws {
        guard Subprocess.locate(Environment.expand(typed.words.first ?? "")) == nil else { return }
        throw Failure(
            .usage, "the login command does not begin with a program that is installed; nothing was written",
            hint: "never give the password itself, but a command that prints it, such as 'pass show mail'")
    }

    public func write() throws {
        for file in files where file.state == .missing {
            try Files.makeFolder(Files.parent(of: file.path))
            try Files.write(file.text.bytes, to: file.path)
        }
    }

    /// The Debian packages whose programs the files name, and that are not installed.
    public var missingPackages: [String] {
        let packages = ["mbsync": "isync", "msmtp": "msmtp", "secret-tool": "libsecret-tools"]
        let programs = ["mbsync", "msmtp"] + login.command.words.prefix(1)
        return programs.filter { Subprocess.locate($0) == nil }.compactMap { packages[$0] }
    }

    /// What the person has chosen already stands.
    private static func missingSettings(of account: Account) throws -> [String] {
        let settings = account.settings
        var lines: [String] = []
        if account.maildir.path != Account.maildirPath(chosen: settings.maildir) {
            lines.append("maildir = \(account.maildir.path)")
        }
        if settings.transport == Settings().transport { lines.append("transport = msmtp") }
        if settings.sent == nil { lines.append("sent = \(try Folders(account.maildir).folder(for: .sent).path)") }
        if !Files.exists(account.locations.settingsFile) { lines.append("confine = yes") }
        return lines
    }
}
