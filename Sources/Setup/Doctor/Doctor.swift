import Accounts
import Bridge
import Keys
import Mail
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Send
import Settings
import View

/// Looks for what would lose mail or leave plaintext on a disk. It changes nothing.
public struct Doctor {
    public struct Finding {
        public enum Level: String { case ok, advice, problem }

        public let check: String
        public let level: Level
        public let message: String
        public let remedy: String?

        init(_ check: String, _ level: Level, _ message: String, remedy: String? = nil) {
            (self.check, self.level, self.message, self.remedy) = (check, level, message, remedy)
        }
    }

    private static let usualProcmailrc = "\(Environment.home)/.procmailrc"
    private static let procmailRemedy = "use the recipe that 'mayfly setup procmail' prints"

    public let profile: UserProfile

    public init(_ profile: UserProfile) { self.profile = profile }

    private typealias Check = (name: String, fine: String, run: () throws -> [Finding])

    /// - Parameters:
    ///   - procmailrc: in place of ~/.procmailrc.
    ///   - passphrase: opens a locked vault, and is tried on an unlocked one.
    public func findings(procmailrc: String?, passphrase: Secret?) -> [Finding] {
        let vault = Result { try openVault(passphrase: passphrase) }
        var findings = Self.run(("vault", "the vault is sound", { try soundness(of: try vault.get()) }))
        if let vault = try? vault.get() {
            findings += Self.run(("keys", "mail that is sealed to you opens", { try keys(in: vault) }))
            findings += Self.run(("post-quantum", "no letter can be sealed to you", { try postQuantum(in: vault) }))
        }
        let checks: [Check] = [
            ("views", "views are on tmpfs, in \(ViewRoot.configured.path)", views),
            ("swap", "no mail can reach unencrypted swap", swap),
            ("permissions", "your files are private", permissions),
            ("maildir", "no plaintext is in \(profile.maildir.path)", maildir),
            ("sent", "no sent folder is outside the maildir", sent),
            ("accounts", "nothing of an account waits for you", accounts),
            ("service", "no service or procmail recipe runs another mayfly", { try otherCopies(procmailrc) }),
            ("procmail", "no procmail recipe fails open", { try procmail(procmailrc) }),
            ("programs", "the programs that mayfly runs are there", programs),
            ("system", "the system has FUSE, user namespaces, a kernel keyring and certificate authorities", system),
            ("passphrases", "OpenSSL has scrypt", scrypt),
            ("walls", "parsers and GnuPG run under Landlock and seccomp", sandbox),
            ("confine", "readers can write only to the view, and where the settings allow", readers),
        ]
        let all = findings + setAside() + checks.flatMap(Self.run)
        // One missing program fails several checks in the same words.
        return all.distinct(by: \.message)
    }

    private static func run(_ check: Check) -> [Finding] {
        do {
            let found = try check.run()
            return found.isEmpty ? [Finding(check.name, .ok, check.fine)] : found
        } catch {
            return [Finding(check.name, .problem, Failure(error).what, remedy: Failure(error).hint)]
        }
    }

    private func views() throws -> [Finding] {
        try ViewRoot.configured.check()
        return []
    }

    private func swap() throws -> [Finding] {
        let areas = try SwapLimit.exposedAreas()
        let isKeptOut = !areas.isEmpty && !profile.settings.allowsSwap && SwapLimit.enter()
        let danger =
            isKeptOut
            ? "mayfly keeps out of it, but your terminal and mail fetcher do not"
            : profile.settings.allowsSwap
                ? "mail can be paged out to it" : "systemd cannot keep mail out of it, so none is shown"
        return areas.map { area in
            Finding(
                "swap", isKeptOut ? .advice : .problem, "the swap on \(area) is not encrypted; \(danger)",
                remedy: "encrypt it (see crypttab(5)), use zram, or run 'swapoff \(area.shellQuoted)'")
        }
    }

    private func permissions() throws -> [Finding] {
        let locations = profile.locations
        let paths = [locations.config, locations.settingsFile, locations.data, locations.state] + locations.keyFiles
        return paths.distinct.compactMap { path in
            guard let info = FileInfo(path), !info.isPrivate else { return nil }
            // The settings hold no secret, but whoever can write them chooses the commands that we run.
            let isSettings = path == locations.config || path == locations.settingsFile
            let level: Finding.Level = isSettings && info.isOurs && info.permissions & 0o022 == 0 ? .advice : .problem
            let remedy = "run 'chmod \(info.kind == .folder ? 700 : 600) \(path.shellQuoted)', as its owner"
            return Finding(
                "permissions", level,
                "\(path) has loose permissions (\(String(info.permissions, radix: 8))) or another owner", remedy: remedy
            )
        }
    }

    private func maildir() throws -> [Finding] {
        let patterns = profile.settings.outerHeaders
        let (unfit, skipped) = try SealedMail(profile.maildir).entries {
            try !$0.isIntact() || OuterHeader.reveals($0.message.header, beyond: patterns)
        }
        var findings = skipped.map { Finding("maildir", .problem, $0.what, remedy: $0.hint) }
        let notmuch = "\(profile.maildir.path)/.notmuch"
        if Files.isFolder("\(notmuch)/xapian") {
            findings.append(
                Finding(
                    "maildir", .problem,
                    "notmuch's index in \(notmuch) holds the words of any mail that it saw unsealed",
                    remedy: "keep its tags with 'notmuch dump | mayfly tag --import -', and then remove it"))
        }
        guard !unfit.isEmpty else { return findings }
        let isTools = try OtherPrograms(using: profile.maildir).hasSyncTool
        let remedy = "run 'mayfly \(isTools ? "setup account ADDRESS" : "bridge \(profile.maildir.path.shellQuoted)")'"
        let plain = unfit.filter { (try? EnvelopeSearch(parsing: try MailFile($0).bytes).isIntact()) != true }
        if let first = plain.first {
            let message = "plaintext is in the maildir: \(plain.count.counting("message")), such as \(first.path)"
            findings.append(Finding("maildir", .problem, message, remedy: remedy))
        }
        if unfit.count > plain.count {
            let message =
                "fields that outer-headers does not name are readable on \((unfit.count - plain.count).counting("sealed message"))"
            findings.append(Finding("maildir", .advice, message, remedy: remedy))
        }
        return findings
    }

    private func sent() throws -> [Finding] {
        guard let sent = profile.settings.sent, try !FolderTree(profile.maildir).contains(sent) else { return [] }
        let remedy = "take 'sent' out of \(profile.locations.settingsFile)"
        return [
            Finding("sent", .advice, "\(sent) is outside the maildir, so threads and searches lack it", remedy: remedy)
        ]
    }

    private func accounts() throws -> [Finding] {
        let unsent = profile.providers.flatMap(Outbox.items).count
        let held = try GoneMail(profile).count().held
        return [
            unsent == 0
                ? nil
                : Finding(
                    "accounts", .advice, "the outbox holds \(unsent.counting("mail"))", remedy: "see 'mayfly outbox'"),
            held == 0
                ? nil
                : Finding(
                    "accounts", .advice, "\(held.counting("message")) gone from the provider will never expire here",
                    remedy: "run 'mayfly gone restore' or 'mayfly gone destroy'"),
        ].compactMap { $0 }
    }

    /// One that was moved takes no mail, and one that was left behind gets no updates.
    private func otherCopies(_ procmailrc: String?) throws -> [Finding] {
        let units = ["watch", "sweep", "lock"].map { "\(Files.parent(of: AccountSetup.unitFile))/mayfly-\($0).service" }
        let remedies =
            [
                (AccountSetup.unitFile, AccountSetup.unitRemedy),
                (procmailrc ?? Self.usualProcmailrc, Self.procmailRemedy),
            ] + units.map { ($0, "run what 'mayfly setup systemd' prints") }
        return try remedies.compactMap { path, remedy in
            guard Files.exists(path), profile.recipeValues.namesAnotherMayfly(try Files.read(path).text) else {
                return nil
            }
            return Finding(
                "service", .advice, "\(path) does not name the mayfly that you have just run", remedy: remedy)
        }
    }

    private func procmail(_ given: String?) throws -> [Finding] {
        let path = given ?? Self.usualProcmailrc
        guard given != nil || Files.exists(path) else { return [] }
        return ProcmailRecipes.faults(in: try Files.read(path).text).map {
            Finding("procmail", .problem, "\(path) fails open: \($0)", remedy: Self.procmailRemedy)
        }
    }
}
