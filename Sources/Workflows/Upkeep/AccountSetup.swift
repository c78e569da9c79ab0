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
    private let mbsync: SettingsFile
    private let account: Account
    private let login: ProviderAccount.Login

    public init(_ account: Account, _ mailbox: ProviderAccount) throws {
        (self.account, login) = (account, mailbox.login)
        let (site, home) = (account.site, Environment.home)
        let config = Files.parent(of: Locations.usualConfig)
        mbsync = SettingsFile(
            "\(home)/.mbsyncrc", Recipe.mbsync.filled(for: site, mailbox), alternative: "\(config)/isyncrc")
        if mbsync.state == .missing { try Self.requireNoMail(in: account.maildir) }
        files = [
            mbsync,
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

    /// Whether mbsync has settings of the person's own, which may name any folder.
    public var leavesMbsyncAlone: Bool { if case .taken = mbsync.state { true } else { false } }

    public func write() throws {
        if mbsync.state == .missing {
            // People try a new login with a bare mbsync, which would store their inbox in plaintext.
            try account.maildir.createIfMissing()
            _ = try SyncRecord(account.maildir).guardFolders()
        }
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

    /// The first sync would give it all to this provider, and what is not sealed in the clear.
    private static func requireNoMail(in maildir: Maildir) throws {
        guard Files.exists(maildir.path), case let count = try Survey(maildir).entries.count, count > 0 else { return }
        throw Failure(
            .usage,
            "\(maildir.path) holds \(count.counting("message")), which a sync would upload; nothing was written",
            hint: "name a new folder for this account, as with '--maildir ~/Mail'")
    }

    /// What the person has chosen already stands.
    private static func missingSettings(of account: Account) throws -> [String] {
        let settings = account.settings
        var lines: [String] = []
        if account.maildir.path != Account.maildirPath(chosen: settings.maildir) {
            lines.append("maildir = \(account.maildir.path)")
        }
        if settings.transport == Settings().transport { lines.append("transport = msmtp") }

        return lines
    }
}
