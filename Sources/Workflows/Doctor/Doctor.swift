import Maildir
import Platform
import Vault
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

    private let account: Account

    public init(_ account: Account) { self.account = account }

    /// - Parameter procmailrc: in place of ~/.procmailrc.
    public func findings(procmailrc: String?) -> [Finding] {
        let checks: [(name: String, fine: String, run: () throws -> [Finding])] = [
            ("vault", "the vault is sound", vault),
            ("views", "views are on tmpfs, in \(ViewRoot.configured.path)", views),
            (
                "swap", "no swap is unencrypted",
                { Swap.unencrypted(table: try Files.read("/proc/swaps").text).map(Self.swapFinding) }
            ),
            ("permissions", "your files are private", permissions),
            ("maildir", "no plaintext is in \(account.maildir.path)", maildir),
            ("procmail", "no procmail recipe fails open", { try procmail(procmailrc) }),
            ("programs", "the programs that mayfly runs are there", programs),
        ]
        return checks.flatMap { name, fine, run in
            do {
                let found = try run()
                return found.isEmpty ? [Finding(name, .ok, fine)] : found
            } catch {
                return [Finding(name, .problem, Failure(error).what, remedy: Failure(error).hint)]
            }
        }
    }

    private func vault() throws -> [Finding] {
        let locked = try account.lockedVault()
        var findings: [Finding] = []
        if try !locked.hasPassphrase() {
            findings.append(
                Finding(
                    "vault", .advice, "the vault has no passphrase, so whoever gets its files gets your mail",
                    remedy: "run 'mayfly passwd'"))
        }
        guard let vault = try locked.openUnattended() else {
            return findings + [
                Finding(
                    "backup", .advice, "the vault is locked, so whether it has a backup is not known",
                    remedy: "run 'mayfly unlock' first")
            ]
        }
        if try locked.archiveKey() != vault.identity.archiveKey.publicKey {
            findings.append(
                Finding(
                    "vault", .problem, "arriving mail is sealed to a key that is not yours",
                    remedy: "stop fetching mail, and run 'mayfly restore FILE'"))
        }
        let remedy = "run 'mayfly backup FILE', and keep the file on another machine"
        switch try vault.backupState() {
        case .none:
            findings.append(
                Finding(
                    "backup", .advice, "there is no backup: losing this machine loses all sealed mail", remedy: remedy))
        case .stale:
            findings.append(
                Finding("backup", .advice, "the backup is stale: it lacks your newest subkey", remedy: remedy))
        case .current: break
        }
        return findings
    }

    private func views() throws -> [Finding] {
        try ViewRoot.configured.check()
        return []
    }

    private static func swapFinding(_ device: String) -> Finding {
        Finding(
            "swap", .problem, "the swap on \(device) is not encrypted, and views can be paged out to it",
            remedy: "encrypt it (see crypttab(5)), use zram, or run 'swapoff \(device.shellQuoted)'")
    }

    private func permissions() throws -> [Finding] {
        let locations = account.locations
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
        let plain = try account.entries { try !$0.isIntact() }
        guard let first = plain.first else { return [] }
        let message = "plaintext is in the maildir: \(plain.count.counting("message")), such as \(first.path)"
        return [
            Finding("maildir", .problem, message, remedy: "run 'mayfly bridge \(account.maildir.path.shellQuoted)'")
        ]
    }

    private func procmail(_ given: String?) throws -> [Finding] {
        let path = given ?? "\(Environment.home)/.procmailrc"
        guard given != nil || Files.exists(path) else { return [] }
        return ProcmailRecipes.faults(in: try Files.read(path).text).map {
            Finding(
                "procmail", .problem, "\(path) fails open: \($0)",
                remedy: "use the recipe that 'mayfly setup procmail' prints")
        }
    }

    private func programs() throws -> [Finding] {
        let transport = (Environment["MAYFLY_TRANSPORT"] ?? account.settings.transport).words.first ?? ""
        let needs: [(program: String, level: Finding.Level, use: String, remedy: String)] = [
            ("gpg", .problem, "keys and OpenPGP mail", "install the package gnupg"),
            (transport, .advice, "sending", "install a sendmail, or set 'transport', as to msmtp"),
            ("w3m", .advice, "the layout of HTML mail", "install the package w3m"),
            ("chafa", .advice, "pictures", "install the package chafa"),
            ("zbarimg", .advice, "reading QR codes", "install the package zbar-tools"),
        ]
        return needs.filter { Subprocess.locate(Environment.expand($0.program)) == nil }.map {
            Finding("programs", $0.level, "\($0.program) is missing, which is needed for \($0.use)", remedy: $0.remedy)
        }
    }
}
