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
    private let profile: UserProfile
    private let vault: Vault

    public init(_ profile: UserProfile, _ vault: Vault) {
        self.profile = profile
        self.vault = vault
    }

    /// Runs the reader, with "{}" for the maildir, and returns its status.
    public func run(_ command: String) throws -> Int32 {
        let readers = Readers(profile, confinedWherePossible: true)
        try profile.maildir.createIfMissing()
        let mountPoint = try MountPoint(for: profile.maildir, command: command, in: View.forMount)
        let mounted = Maildir(mountPoint.mount.path)
        let view = try View()
        let keys = VaultSession(profile, vault, watching: view)
        let savedMail = SavedMail(profile, view: view, plain: mounted)
        try savedMail.makeHome()
        let program = try MailReader(command, profile, mountedAt: mounted, view: view)
        var reader = try readers.prepare(program.arguments, in: view)
        reader.variables = program.variables
        reader.writable?.append(mounted.path)

        let saved = SavedFiles(in: view)
        let mountFilter = try MountFilter(profile, keys, savedMail)
        let system = MountedMaildir(profile.maildir, mountFilter)
        let ending = Result { try mountPoint.run(reader, on: system) { try requireUnlocked(keys) } }
        // Saved mail is sealed even after a failure: mail that the reader saved in the view exists nowhere else.
        let unsaved = view.isOpen ? mountFilter.sealSavedMail(isEnding: true) : []
        mountFilter.notes.distinct.forEach(profile.ui.tell)
        profile.ui.tell(system.failures)
        readers.tell(of: saved, except: savedMail.holdsMail)
        try savedMail.requireNone(unsaved: unsaved)
        try view.close()
        return try ending.get()
    }

    /// A passing fault does not end the reader.
    private func requireUnlocked(_ keys: VaultSession) throws {
        if let failure = Result(catching: keys.recent).failure, failure.kind == .locked { throw failure }
    }
}
