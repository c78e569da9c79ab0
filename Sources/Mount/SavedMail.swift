import Keys
import Mail
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Policy
import Settings
import View

/// Finds every message in a view, wherever a reader has put it: in a maildir, an mbox or a file of its own.
struct SavedMail {
    /// Where the reader has put a message, as the sealed maildir would hold it.
    struct Location {
        let folder: Maildir
        /// `entry` is nil outside a maildir, where there are no flags.
        let entry: Entry?
        let isScratch: Bool

        var isTrashed: Bool { entry?.flags.contains(Entry.trashedFlag) ?? false }
    }

    /// Stands for a sent maildir that is outside the maildir.
    private static let sentFolder = "Sent"
    /// For mail from among temporary files, whose names mean nothing.
    private static let rescueFolder = "Saved"

    /// How long mail that could not be sealed stays in the view.
    private static let rescueSeconds = 3600

    private let view: View
    private let sealed: Maildir
    /// Where the reader has the maildir.
    private let plain: Maildir
    private let sent: Maildir?
    private let folders: Folders?

    init(_ profile: UserProfile, view: View, plain: Maildir) {
        self.view = view
        self.plain = plain
        sealed = profile.maildir
        sent = profile.settings.sent.map(Maildir.init)
        folders = try? Folders(sealed)
    }

    /// Makes the reader's home, in which each real place that holds mail has its stand-in.
    func makeHome() throws {
        var standIns = [sealed.path: plain.path]
        let tree = try FolderTree(sealed)
        for link in tree.links {
            standIns[Files.resolved(link)] = Maildir(link).rebased(from: sealed, onto: plain).path
        }
        if let sent, !tree.contains(sent.path) {
            let standIn = Maildir(try view.makeFolder(Self.sentFolder))
            try standIn.create()
            standIns[Files.resolved(sent.path)] = standIn.path
        }
        try ReaderEnvironment.makeHome(in: view, standIns: standIns)
    }

    /// Leaves the view for a while, and throws, if the last walk has had failures.
    func requireNone(unsaved: [Failure]) throws {
        guard let failure = unsaved.first else { return }
        try view.linger(seconds: Self.rescueSeconds)
        throw Failure(
            failure.kind,
            "\(unsaved.count.counting("message")) saved in the reader could not be sealed: \(failure.what)",
            hint: "they stay in \(view.path) for an hour; give each to 'mayfly deliver'")
    }

    /// Goes on after a failure, since each message may exist nowhere else, and returns them all.
    /// - Parameter isWanted: chooses the files.
    func walk(
        only isWanted: (FileInfo) -> Bool, _ take: (Message, Location) throws -> Void
    ) -> [Failure] {
        var failures: [Failure] = []
        var pending = [view.path]
        while let path = pending.popLast() {
            do {
                let info = try FileInfo(requiring: path, followingLinks: false)
                switch info.kind {
                case .folder where Files.name(of: path) != ".notmuch":
                    pending += try Files.list(path).sorted(by: >).map { "\(path)/\($0)" }
                case .regular where isWanted(info):
                    let location = location(of: path)
                    for message in try messages(in: path, at: location) {
                        do { try take(try Message(try message()), location) } catch { failures.append(Failure(error)) }
                    }
                default: break
                }
            } catch {
                if !Failure(error).isMissingFile { failures.append(Failure(error)) }
            }
        }
        return failures
    }

    func holdsMail(_ path: String) -> Bool { (try? messages(in: path, at: location(of: path)))?.isEmpty == false }

    private func location(of path: String) -> Location {
        let parent = Files.parent(of: path)
        let isBeingDelivered = Files.name(of: parent) == "tmp" && Maildir(Files.parent(of: parent)).exists
        if isBeingDelivered || ReaderEnvironment.isScratch(path, inViewAt: view.path) {
            return Location(folder: folder(named: Self.rescueFolder), entry: nil, isScratch: true)
        }
        guard let entry = Entry(path: path) else {
            return Location(folder: folder(named: path), entry: nil, isScratch: false)
        }
        return Location(folder: sealedFolder(for: entry.folder), entry: entry, isScratch: false)
    }

    private func sealedFolder(for folder: Maildir) -> Maildir {
        if let rest = Files.remainder(of: folder.path, below: Files.resolved(plain.path)) {
            return Maildir(sealed.path + rest)
        }
        if let sent,
            let rest = Files.remainder(of: folder.path, below: Files.resolved("\(view.path)/\(Self.sentFolder)"))
        {
            return Maildir(sent.path + rest)
        }
        return self.folder(named: folder.path)
    }

    /// The folder with the name of this file or folder.
    private func folder(named path: String) -> Maildir {
        let name = Files.name(of: path).utf8.drop { $0 == UInt8(ascii: ".") }.text
        let chosen = name.isEmpty ? Self.rescueFolder : name
        guard let folders, folders.isNested else { return sealed.folder(chosen) }
        return (try? folders.place(for: chosen)) ?? Maildir("\(sealed.path)/\(Self.rescueFolder)")
    }

    /// Each is made only when it is asked for, so that one at a time takes room.
    private func messages(in path: String, at location: Location) throws -> [() throws
        -> Blob]
    {
        let file = try File(withoutWaiting: path)
        // A cache may be compressed in any way, and is not worth failing for.
        let stored = location.isScratch ? try file.blob() : try MailFile(file, path: path).bytes
        guard let bytes = stored, bytes.count > 0 else { return [] }
        if location.entry != nil { return [{ bytes }] }
        let header = try HeaderBlock(bytes)
        guard header.looksLikeMail, !header.soundFields.isEmpty else { return [] }
        return try Mbox.split(bytes).map { message in
            let stretch = bytes.slice(from: message.range.lowerBound, to: message.range.upperBound)
            return { message.isQuoted ? try Self.unquoted(stretch) : stretch }
        }
    }

    private static func unquoted(_ message: Blob) throws -> Blob {
        let spool = Spool()
        var lines = LinePieces(message)
        while let line = try lines.next() { try spool.write(line.startsLine ? Mbox.unquoted(line.bytes) : line.bytes) }
        return spool.blob
    }
}
