import Maildir
import Octets
import Platform
import Policy

/// The calls that change names. Each is on the disk when it returns, and none burns a letter.
extension MountedMaildir {
    func rename(_ mounted: String, to destination: String, replacing: Bool) throws {
        let (old, new) = (try resolve(mounted), try resolve(destination))
        try requireSameKind(old, new)
        let isTaken = try new.place.holdsMail && Files.isPresent(new.path)
        if isTaken, replacing { try reporting { try mountFilter.prepareToLose(new.path) } }
        if let message = beingWritten(at: old), !message.isDelivered {
            guard !isTaken || (replacing && new.place == .message) else { throw Refusal.exists }
            try deliver(message, to: new, replacing: isTaken)
            incoming[old.key] = nil
            return hold(message, at: new)
        }
        try prepare(toRename: old, as: new)
        try replacing ? Files.replace(new.path, with: old.path) : Files.move(old.path, to: new.path)
        incoming[new.key] = nil
        if let message = incoming.removeValue(forKey: old.key)?.message { hold(message, at: new) }
    }

    func link(_ mounted: String, as destination: String) throws {
        let (old, new) = (try resolve(mounted), try resolve(destination))
        try requireSameKind(old, new)
        guard let message = beingWritten(at: old), !message.isDelivered else {
            try prepare(toRename: old, as: new)
            return try SystemCalls.link(old.path, as: new.path)
        }
        guard new.place == .message else { throw Refusal.notPermitted }
        guard !Files.exists(new.path) else { throw Refusal.exists }
        try deliver(message, to: new, replacing: false)
        // Its first name is still on no disk, and is there to be removed.
        message.isDelivered = false
    }

    func remove(_ mounted: String) throws {
        let path = try resolve(mounted)
        if beingWritten(at: path)?.isDelivered != false {
            guard path.place.holdsMail else { throw Refusal.notPermitted }
            if path.place == .message { try reporting { try mountFilter.prepareToDelete(path.path) } }
            try SystemCalls.removeFile(path.path)
        }
        incoming[path.key] = nil
    }

    func makeFolder(_ mounted: String) throws {
        let path = try resolve(mounted)
        // No listing would find mail in there.
        guard !path.place.holdsMail else { throw Refusal.notPermitted }
        if path.isPart { try reporting { try SyncGuards.installIfSynced(in: Maildir(path.parent)) } }
        try SystemCalls.makeFolder(path.path)
        try Files.syncFolder(path.parent)
    }

    func removeFolder(_ mounted: String) throws {
        let path = try resolve(mounted)
        try SyncGuards.clear(path.path)
        try SystemCalls.removeFolder(path.path)
    }

    func syncFolder(_ mounted: String) throws { try Files.syncFolder(try resolve(mounted).path) }

    func setModified(_ mounted: String, nanoseconds: Int) throws {
        let path = try resolve(mounted)
        let message = beingWritten(at: path)
        message?.modifiedNanoseconds = nanoseconds
        if message?.isDelivered != false { try SystemCalls.setModified(path.path, nanoseconds: nanoseconds) }
    }

    /// Some programs write straight into new. Closing the file then seals what it has so far.
    func hold(_ message: IncomingMessage, at path: MountedPath) {
        incoming[path.key] = (path, message)
        message.deliver = { [unowned self] message in
            guard incoming[path.key]?.message === message else { return }
            try deliver(message, to: path, replacing: message.isDelivered)
        }
    }

    private func deliver(_ message: IncomingMessage, to path: MountedPath, replacing: Bool) throws {
        guard path.place == .message else { return }
        var placement = path.placement(clash: replacing ? .replace : .refuse)
        placement.modifiedNanoseconds = message.modifiedNanoseconds
        try reporting { try mountFilter.store(try message.contents(), in: path.folder, placement, isRescue: false) }
        message.noteDelivery(inode: FileInfo(path.path)?.inode ?? message.inode)
    }

    /// Without this check, a file that was written as it is could become a message, or a message be lost among other
    /// files.
    private func requireSameKind(_ old: MountedPath, _ new: MountedPath) throws {
        guard old.place.holdsMail == new.place.holdsMail, !old.isPart, !new.isPart else { throw Refusal.notPermitted }
        guard !new.place.holdsMail || new.folder.exists else { throw Refusal.notPermitted }
    }

    private func prepare(toRename old: MountedPath, as new: MountedPath) throws {
        guard old.place == .message else { return }
        try reporting {
            if old.folder != new.folder, let entry = Entry(path: old.path) {
                try mountFilter.requireSameAccount(entry, new.folder)
            }
            if (new.isTrashed && !old.isTrashed) || new.place == .undelivered {
                try mountFilter.prepareToLose(old.path)
            }
        }
    }
}
