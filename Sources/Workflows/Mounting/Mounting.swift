import Fuse
import Keys
import Maildir
import Model
import Octets
import Platform
import Settings
import View

/// One run of a mail reader on the maildir.
public struct Mounting {
    private let account: Account
    private let vault: Vault

    public init(_ account: Account, _ vault: Vault) {
        self.account = account
        self.vault = vault
    }

    /// Runs the reader, with "{}" for the maildir, and returns its status.
    public func run(_ command: String) throws -> Int32 {
        let readers = Readers(account, alwaysConfined: true)
        try account.maildir.createIfMissing()
        let mountPoint = try MountPoint(for: account.maildir, command: command, sparesDaemons: false, in: View.forMount)
        let mounted = Maildir(mountPoint.mount.path)
        let view = try View()
        let keys = LastingVault(account, vault, watching: view)
        let loose = LooseMail(account, view: view, plain: mounted)
        try loose.makeHome()
        let program = try MailReader(command, try setting(for: mounted, view: view), view: view)
        var reader = try readers.prepare(program.arguments, in: view)
        reader.variables = program.variables
        reader.writable?.append(mounted.path)

        let lens = try ReaderLens(account, keys, loose)
        let system = MountedMaildir(account.maildir, lens)
        let ending = Result { try mountPoint.run(reader, on: system) { try requireUnlocked(keys) } }
        // Even after a failure: mail that the reader saved in the view exists nowhere else.
        let unsaved = view.isOpen ? lens.sealLooseMail(isEnding: true) : []
        lens.notes.distinct.forEach(account.person.tell)
        account.person.tell(system.failures)
        try loose.requireNone(unsaved: unsaved)
        try view.close()
        return try ending.get()
    }

    /// A passing fault does not end the reader.
    private func requireUnlocked(_ keys: LastingVault) throws {
        if let failure = Result(catching: keys.recent).failure, failure.kind == .locked { throw failure }
    }

    private func setting(for mounted: Maildir, view: View) throws -> MailReader.Setting {
        let folders = try Folders(account.maildir)
        let drafts = folders.folder(for: .drafts).rebased(from: account.maildir, onto: mounted)
        // With both, each mail would be kept twice.
        let record = account.settings.sent == nil ? [] : ["unset record"]
        return MailReader.Setting(
            maildir: mounted, inbox: folders.inbox.rebased(from: account.maildir, onto: mounted),
            index: try view.makeFolder(".index"), muttCommands: ["set postponed=$MAYFLY_DRAFTS"] + record,
            variables: ["MAYFLY_DRAFTS": drafts.path])
    }
}
