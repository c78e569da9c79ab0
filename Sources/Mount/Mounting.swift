import Keys
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Read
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
        let readers = Readers(account, confinedWherePossible: true)
        try account.maildir.createIfMissing()
        let mountPoint = try MountPoint(for: account.maildir, command: command, in: View.forMount)
        let mounted = Maildir(mountPoint.mount.path)
        let view = try View()
        let keys = LastingVault(account, vault, watching: view)
        let loose = LooseMail(account, view: view, plain: mounted)
        try loose.makeHome()
        let program = try MailReader(command, account, mountedAt: mounted, view: view)
        var reader = try readers.prepare(program.arguments, in: view)
        reader.variables = program.variables
        reader.writable?.append(mounted.path)

        let saved = SavedFiles(in: view)
        let lens = try ReaderLens(account, keys, loose)
        let system = MountedMaildir(account.maildir, lens)
        let ending = Result { try mountPoint.run(reader, on: system) { try requireUnlocked(keys) } }
        // Even after a failure: mail that the reader saved in the view exists nowhere else.
        let unsaved = view.isOpen ? lens.sealLooseMail(isEnding: true) : []
        lens.notes.distinct.forEach(account.person.tell)
        account.person.tell(system.failures)
        readers.tell(of: saved, except: loose.holdsMail)
        try loose.requireNone(unsaved: unsaved)
        try view.close()
        return try ending.get()
    }

    /// A passing fault does not end the reader.
    private func requireUnlocked(_ keys: LastingVault) throws {
        if let failure = Result(catching: keys.recent).failure, failure.kind == .locked { throw failure }
    }

}
