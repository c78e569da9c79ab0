import Keys
import Maildir
import Octets
import Platform
import Settings
import View

/// Runs another mail reader on the maildir in the clear, in a view.
public final class Browser {
    /// How long mail that could not be sealed stays in the view.
    private static let rescueSeconds = 3600

    private let account: Account
    private var vault: Vault
    private let lasting: LastingVault
    private let selection: Selection
    private let view: View
    private let lent: LentMail
    private let sent: Maildir?
    private var skipped: [Failure] = []

    public init(_ account: Account, _ vault: Vault, _ selection: Selection) throws {
        self.account = account
        self.vault = vault
        self.selection = selection
        // Before the wait for the copies.
        try Readers(account).requireWalls()
        view = try View()
        lasting = LastingVault(account, vault, watching: view)
        lent = try LentMail(account, in: view)
        sent = account.settings.sent.map(Maildir.init)
    }

    /// Runs the reader, with "{}" for the maildir.
    /// - Returns: its status, and why each folder or file that it was not given could not be read.
    public func run(_ command: String) throws -> (status: Int32, skipped: [Failure]) {
        try lent.sealed.createIfMissing()
        let watcher = try MaildirWatcher(lent.sealed)
        skipped = try lent.copyNewMail(selection, with: vault)
        try ReaderEnvironment.makeHome(in: view, standIns: try standIns())
        let reader = try MailReader(command, maildir: lent.plain, view: view)
        let ending = Result {
            try Readers(account).run(command, arguments: reader.arguments, in: view, variables: reader.variables) {
                try keepUp(with: watcher)
            }
        }
        // Even after a failure: mail that the reader saved here exists nowhere else.
        let changes = try takeBack()
        let status = try ending.get()

        if status == 0 { try changes.carryBack() }
        return (status, skipped.distinct(by: \.what))
    }

    /// Ends the reader once the vault is locked, and lends it new mail until then.
    private func keepUp(with watcher: MaildirWatcher) throws {
        let hasChanged = (try? watcher.hasChanged(withinMilliseconds: 0)) ?? true
        do {
            vault = try lasting.current()
        } catch let failure as Failure where failure.kind == .locked {
            throw Failure(.locked, "the vault was locked; nothing was burned or deleted", hint: failure.hint)
        } catch {
            // A passing fault. The keys at hand still open most mail.
        }
        guard hasChanged else { return }
        var arrivals = selection
        arrivals.limit = nil
        // A message that cannot be copied now is still safe where it is.
        do { skipped += try lent.copyNewMail(arrivals, with: vault) } catch { skipped.append(Failure(error)) }
    }

    /// For each real place that holds mail, the place in the view that the reader gets under its name.
    private func standIns() throws -> [String: String] {
        var standIns = [lent.sealed.path: lent.plain.path]
        let tree = try FolderTree(lent.sealed)
        for link in tree.links {
            standIns[Files.resolved(link)] = Maildir(link).rebased(from: lent.sealed, onto: lent.plain).path
        }
        if let sent, !tree.contains(sent.path) {
            let standIn = Maildir(try view.makeFolder(LooseMail.sentFolder))
            try standIn.create()
            standIns[Files.resolved(sent.path)] = standIn.path
        }
        return standIns
    }

    /// Seals what the reader saved, notes where the copies are, and wipes the view.
    private func takeBack() throws -> ReaderChanges {
        var changes = ReaderChanges(account, vault, lent)
        guard view.isOpen else { throw Failure.viewWiped }
        let unsaved = LooseMail(view: view, lent: lent, sent: sent).walk { try changes.take($0, at: $1) }
        guard view.isOpen else { throw Failure.viewWiped }
        if let failure = unsaved.first {
            try view.linger(seconds: Self.rescueSeconds)
            throw Failure(
                failure.kind,
                "\(unsaved.count.counting("message")) saved in the reader could not be sealed: \(failure.what)",
                hint: "they stay in \(view.path) for an hour; give each to 'mayfly deliver'")
        }
        try view.close()
        return changes
    }
}
