import Keys
import Maildir
import Octets
import Platform
import Settings
import View

/// Runs another mail reader on the maildir in the clear, in a view.
public final class Browser {
    private let account: Account
    private var vault: Vault
    private let lasting: LastingVault
    private let selection: Selection
    private let view: View
    private let lent: LentMail
    private let loose: LooseMail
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
        loose = LooseMail(account, view: view, plain: lent.plain)
    }

    /// Runs the reader, with "{}" for the maildir.
    /// - Returns: its status, and why each folder or file that it was not given could not be read.
    public func run(_ command: String) throws -> (status: Int32, skipped: [Failure]) {
        try lent.sealed.createIfMissing()
        let watcher = try MaildirWatcher(lent.sealed)
        skipped = try lent.copyNewMail(selection, with: vault)
        try loose.makeHome()
        let setting = MailReader.Setting(
            maildir: lent.plain, inbox: lent.plain, index: lent.plain.path,
            muttCommands: ["set folder=$MAILDIR postponed=+.Drafts move=no", "unset record trash"])
        let reader = try MailReader(command, setting, view: view)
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

    /// Seals what the reader saved, notes where the copies are, and wipes the view.
    private func takeBack() throws -> ReaderChanges {
        var changes = ReaderChanges(account, vault, lent)
        guard view.isOpen else { throw Failure.viewWiped }
        let unsaved = loose.walk(knownLength: lent.bodySize) { try changes.take($0, at: $1) }
        guard view.isOpen else { throw Failure.viewWiped }
        try loose.requireNone(unsaved: unsaved)
        try view.close()
        return changes
    }
}
