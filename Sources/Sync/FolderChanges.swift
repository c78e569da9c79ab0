import Maildir
import Model
import Network
import Octets
import Platform

/// Making, renaming and removing folders, at the provider first. A kill in between looks like the phone's doing.
extension AccountSync {
    public func makeFolder(_ maildir: Maildir) throws {
        try refusing("the folder") { _ = try folderAtProvider(maildir) }
    }

    public func renameFolder(_ old: Maildir, to new: Maildir) throws {
        try listFolders()
        let folders = try state.folders()
        let moves = old.withFoldersBelow(among: folders.map(\.maildir), renamedTo: new)
        let oldName = folders.first { $0.maildir == old }?.name
        let newName = remote?.name(for: FolderPath.steps(of: state.path(of: new))) ?? []
        if let oldName { try refusing("the new name") { try change("RENAME", oldName, newName) } }
        try Maildir.move(moves)
        try Files.syncFolder(Files.parent(of: new.path))
        try state.transaction {
            for (from, to) in moves {
                try state.run("DELETE FROM folders WHERE path = ? AND name IS NULL", state.path(of: to))
                try state.run("UPDATE folders SET path = ? WHERE path = ?", state.path(of: to), state.path(of: from))
            }
            for folder in folders {
                guard let name = folder.name, let rest = oldName.flatMap({ remote?.rest(of: name, below: $0) }) else {
                    continue
                }
                try state.run(
                    "UPDATE folders SET (name, label) = (?1, CASE WHEN label NOT NULL THEN ?1 END) WHERE id = ?2",
                    newName + rest, folder.id)
                try state.run("UPDATE mailboxes SET name = ? WHERE name = ?", newName + rest, name)
            }
        }
    }

    /// Removes a folder only if the provider has nothing in it, whatever is here.
    public func removeFolder(_ maildir: Maildir) throws {
        try listFolders()
        let folders = try state.folders()
        guard let name = folders.first(where: { $0.maildir == maildir })?.name else { return }
        try refusing("removing the folder") {
            guard try provider.open(name).count == 0,
                folders.count(where: { $0.name.flatMap { remote?.rest(of: $0, below: name) } != nil }) == 1
            else {
                throw Failure(
                    .usage, "the provider has mail or folders in it; nothing was changed",
                    hint: "move or shred those first")
            }
            try change("DELETE", name)
        }
        try listFolders()
        try state.removeLeftFolders()
    }

    /// It is made there if need be.
    func folderAtProvider(_ maildir: Maildir) throws -> Folder {
        let find = { try self.state.folders().first { $0.maildir == maildir } }
        if let folder = try find(), folder.name != nil { return folder }
        try maildir.create()
        try listFolders()
        if let folder = try find(), folder.name == nil { try create(folder) }
        guard let folder = try find(), folder.name != nil else {
            throw IMAPSession.Refusal("the folder could not be made")
        }
        return folder
    }

    func create(_ folder: Folder) throws {
        let name = remote?.name(for: FolderPath.steps(of: state.path(of: folder.maildir))) ?? []
        let creation = Result { try provider.session.run([.words("CREATE"), .string(name)]) }
        if case .failure(let error) = creation, !(error is IMAPSession.Refusal) { throw error }
        // Some phones show only the folders that are subscribed to.
        do { try provider.session.run([.words("SUBSCRIBE"), .string(name)]) } catch is IMAPSession.Refusal {}
        try listFolders()
        if try state.folders().contains(where: { $0.id == folder.id && $0.name == nil }) { _ = try creation.get() }
    }

    /// Some servers hang up when the open mailbox goes.
    private func change(_ verb: String, _ names: Bytes...) throws {
        try provider.open(RemoteFolders.inbox)
        try provider.session.run([.words(verb)] + names.map { .string($0) })
        for (verb, name) in zip(["UNSUBSCRIBE", "SUBSCRIBE"], names) {
            do { try provider.session.run([.words(verb), .string(name)]) } catch is IMAPSession.Refusal {}
        }
    }

    func refusing(_ subject: String, _ work: () throws -> Void) throws {
        do { try work() } catch let refusal as IMAPSession.Refusal {
            throw Failure(
                .tryAgain, "the provider refused \(subject): \(refusal.text)", hint: "nothing was changed there")
        }
    }
}
