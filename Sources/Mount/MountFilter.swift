import Keys
import Mail
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Policy
import Sync

/// Gives a mail reader all archived mail in the clear, and seals whatever it saves.
final class MountFilter {
    /// A reader opens a message just before it copies it.
    private static let recentCount = 32

    /// The inodes of the messages that the reader has saved outside their accounts, and that must therefore stay in
    /// them.
    private var copiedOut: Set<UInt64> = []
    private let profile: UserProfile
    private let keys: VaultSession
    private let archiver: Archiver
    private let savedMail: SavedMail
    /// The files that were served last. Being open, they outlast a reader that deletes before it writes.
    private var recent: [(inode: UInt64, file: File)] = []
    /// The loose files as they were when they were last sealed, and the messages in them, by folder and digest.
    private var walked: [UInt64: FileStamp] = [:]
    private var saved: Set<Bytes> = []
    /// For each message that has an exact copy among the temporary files, the folder that it would be saved in.
    private var copiedToScratch: [UInt64: Maildir] = [:]
    private(set) var notes: [String] = []

    init(_ profile: UserProfile, _ keys: VaultSession, _ savedMail: SavedMail) throws {
        self.profile = profile
        self.keys = keys
        self.savedMail = savedMail
        archiver = Archiver(key: try profile.lockedVault().archiveKey(), settings: profile.settings)
    }

    func contents(of file: File) throws -> Blob {
        var vault = try keys.recent()
        let stored = try MailFile.unpacked(file)
        var mail = try Opener(vault).open(stored)
        if mail.status == .noKey {
            // Its key may have been made since the last look at the vault.
            vault = try keys.current()
            mail = try Opener(vault).open(stored)
        }
        KeyCollector(vault, telling: SilentInterface()).collectKeys(mail)
        let buffer = Buffer()
        try PlainCopy(mail).write(token: CopyToken.blank, to: buffer)
        let inode = try file.info().inode
        let token = try CopyToken(
            for: try Message(buffer.blob), of: stored, inode: inode, marks: mail.marksOfEditedCopy)
        recent = recent.filter { $0.inode != inode }.suffix(Self.recentCount - 1) + [(inode, file)]
        return PlainCopy.replacingToken(CopyToken.blank, with: token.text, in: buffer)
    }

    func requireKeys() throws { _ = try keys.recent() }

    /// A copy is stored as its original's very bytes, and so with exactly its marks.
    /// - Parameter isRescue: for mail that was saved in the view, and cannot be refused any more.
    func store(_ mail: Blob, in folder: Maildir, _ placement: Delivery.Placement, isRescue: Bool = true) throws {
        let message = try Message(mail)
        let source = try source(of: message)
        if let source, isRescue, source.folder.accountTree != folder.accountTree {
            copiedOut.insert(source.identity.inode)
        }
        if let source, !isRescue { try requireSameAccount(source, folder) }
        let original = try original(of: message)
        let search = try EnvelopeSearch(unparsed: original ?? mail)
        let isIntact = try search.isIntact()
        guard isIntact || original != nil else {
            let token = CopyToken(in: message.header)
            let delivery = try archiver.stage(
                message, in: folder, placement, marks: token?.marks ?? [], hidesSubject: token != nil)
            if let source, source.folder.accountTree == folder.accountTree,
                try SyncState.note(delivery, standsFor: source)
            {
                notes.append("the reader changed a message; the provider keeps it as it was")
            }
            return try delivery.commit()
        }
        let delivery = try Delivery(to: folder, placement)
        if let original, isIntact {
            try original.copy(to: delivery)
        } else {
            try Receiver(profile.settings, archiveKey: archiver.key, vault: try? keys.recent()).admit(
                search, to: delivery)
        }
        try delivery.commit()
    }

    /// The reader may have saved it in the view, and a view does not outlast the terminal.
    func prepareToLose(_ path: String) throws {
        if let failure = sealSavedMail(isEnding: false).first { throw failure }
        guard let inode = FileInfo(path)?.inode, let folder = copiedToScratch[inode] else { return }
        try store(try contents(of: try File(withoutWaiting: path)), in: folder, try Delivery.Placement(flags: "S"))
        copiedToScratch[inode] = nil
        noteSaving(in: folder)
    }

    /// The provider's copy goes too, unless the reader has only saved the message where no provider gets it.
    func prepareToDelete(_ path: String) throws {
        try prepareToLose(path)
        guard let entry = Entry(path: path), entry.folder.accountTree != nil else { return }
        guard !copiedOut.contains(entry.identity.inode) else {
            return notes.append("mail that was saved outside its account stays in that too")
        }
        let stored = try MailFile(entry).bytes
        if try Opener(try keys.recent(), .letters).open(stored).opensAsStored {
            try SyncState.orderDeletion(of: [entry])
        }
    }

    func requireSameAccount(_ entry: Entry, _ folder: Maildir) throws {
        if try Filing.leavingAccount([entry], for: { _ in folder }).isEmpty { return }
        throw Failure(.usage, "a reader cannot file mail in another account", hint: "'mayfly move' takes it across")
    }

    /// The file of an account that a copy was made from, changed or not.
    private func source(of copy: Message) throws -> Entry? {
        guard !profile.providers.isEmpty, let inode = CopyToken(in: copy.header)?.inode else { return nil }
        let opened = recent.first { $0.inode == inode }.flatMap { Entry(path: $0.file.name) }
        return try opened?.identity.inode == inode
            ? opened : MaildirListing(profile.maildir) { $0.inode == inode }.entries.first
    }

    /// Seals what the reader has saved outside the maildir, and returns the failures.
    /// - Parameter isEnding: only then is a temporary file known to be abandoned.
    func sealSavedMail(isEnding: Bool) -> [Failure] {
        var seen = walked
        let isChanged = { (info: FileInfo) in seen.updateValue(FileStamp(info), forKey: info.inode) != FileStamp(info) }
        let isDue = { (info: FileInfo) in isChanged(info) || isEnding }
        let failures = savedMail.walk(only: isDue) { try take($0, at: $1, isEnding: isEnding) }
        if failures.isEmpty { walked = seen }
        return failures
    }

    private func take(_ message: Message, at location: SavedMail.Location, isEnding: Bool) throws {
        guard !location.isTrashed else { return }
        if location.isScratch, message.header.has(Carrier.statusField.lowercased()) {
            guard let token = CopyToken(in: message.header), !isEnding, try original(of: message) != nil else { return }
            copiedToScratch[token.inode] = location.folder
            return
        }
        let key = location.folder.path.bytes + (try message.copyDigest())
        guard !location.isScratch || isEnding, !saved.contains(key) else { return }
        try store(
            message.bytes, in: location.folder,
            try location.entry.map { try Delivery.Placement(like: $0) } ?? Delivery.Placement())
        saved.insert(key)
        noteSaving(in: location.folder)
    }

    private func noteSaving(in folder: Maildir) {
        notes.append("mail that was saved outside the maildir is sealed in \(folder.path)")
    }

    /// Returns nil unless the message is an unchanged copy of one that can still be found.
    private func original(of message: Message) throws -> Blob? {
        guard let token = CopyToken(in: message.header) else { return nil }
        guard let file = recent.first(where: { $0.inode == token.inode })?.file else {
            return try token.findOriginal(of: message, in: profile.maildir)?.bytes
        }
        let stored = try MailFile.unpacked(file)
        return try token.ties(message, to: stored) ? stored : nil
    }
}
