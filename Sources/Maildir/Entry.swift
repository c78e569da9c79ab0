import Model
import Octets
import Platform

/// One message file in a maildir.
public struct Entry: Sendable {
    public static let seenFlag: Character = "S"
    public static let repliedFlag: Character = "R"
    public static let passedFlag: Character = "P"
    public static let trashedFlag: Character = "T"
    public static let draftFlag: Character = "D"
    public static let flaggedFlag: Character = "F"

    public private(set) var file: MessageFile
    /// When it arrived, in microseconds since 1970.
    public let arrival: Int
    /// The file as it was when it was read. Nil if it was only listed.
    public private(set) var stamp: FileStamp?
    private let finder: MessageFinder

    public init(_ file: MessageFile, arrival: Int, finder: MessageFinder) {
        self.file = file
        self.arrival = arrival
        self.finder = finder
    }

    public init(_ file: MessageFile) { self.init(file, arrival: file.arrival, finder: MessageFinder(file.folder)) }

    /// Returns nil unless `path` is in a maildir's new or cur.
    public init?(path: String) {
        let real = Files.resolved(path)
        let parent = Files.parent(of: real)
        let part = Files.name(of: parent)
        let folder = Maildir(Files.parent(of: parent))
        guard Maildir.messageParts.contains(part), folder.exists else { return nil }
        let inode = FileInfo(real)?.inode ?? 0
        self.init(MessageFile(folder: folder, isNew: part == "new", name: Files.name(of: real), inode: inode))
    }

    /// Returns nil unless `part` is new or cur, and `name` could be a message's.
    public init?(in folder: Maildir, part: String, name: String) {
        guard Maildir.messageParts.contains(part), MessageFile.isMessage(name) else { return nil }
        let inode = FileInfo("\(folder.path)/\(part)/\(name)", followingLinks: false)?.inode ?? 0
        self.init(MessageFile(folder: folder, isNew: part == "new", name: name, inode: inode))
    }

    /// The maildir or Maildir++ folder that holds it.
    public var folder: Maildir { file.folder }
    public var isNew: Bool { file.isNew }
    public var fileName: String { file.name }
    public var path: String { file.path }
    public var identity: MessageIdentity { file.identity }
    public var place: MessagePlace { file.place }

    /// The part of the file name that stays when flags change.
    public var name: String { file.nameWithoutFlags }

    /// The name less what mbsync and Dovecot append to it, such as ",U=7".
    public var stem: String { identity.stem }

    /// A short name for people to type.
    public var handle: String { identity.shortName }

    public var flags: String {
        let info = fileName.utf8.drop { $0 != UInt8(ascii: ":") }
        return info.starts(with: ":2,".utf8) ? info.dropFirst(3).text : ""
    }

    /// What follows the name, such as ":2,S".
    public var flagSuffix: String { fileName.utf8.drop { $0 != UInt8(ascii: ":") }.text }

    /// One letter for a listing: D for a draft, N if unread, r if answered.
    public var mark: String? {
        hasFlag(Self.draftFlag) ? "D" : isUnread ? "N" : hasFlag(Self.repliedFlag) ? "r" : nil
    }

    /// A draft is known by its flag or its folder, since not every mailer sets the flag.
    public var isDraft: Bool { file.isDraft }

    public var isUnread: Bool { !hasFlag(Self.seenFlag) }

    public func hasFlag(_ flag: Character) -> Bool { file.hasFlag(flag) }

    /// The entry with a record of its file, by which it is known under any name and is known to have changed.
    public func stamped(_ info: FileInfo) -> Entry {
        var entry = self
        entry.stamp = FileStamp(info)
        return entry
    }

    /// Whether the file at `path` is still the one that was stamped, and has not been written to.
    public var isUnchanged: Bool {
        guard let stamp, let now = FileInfo(path) else { return false }
        return stamp.hasSameContents(as: FileStamp(now))
    }

    /// The same message now, if another program has renamed or moved it meanwhile.
    public func refreshed() -> Entry? { finder.follow(self) }

    /// Opens the file, under the name that it has by now.
    public func open() throws -> (entry: Entry, file: File) {
        var entry = self
        while true {
            do {
                return (entry, try File(withoutWaiting: entry.path))
            } catch let failure as Failure where failure.isMissingFile {
                guard let next = entry.refreshed(), next.file != entry.file else { throw failure }
                entry = next
            }
        }
    }

    /// Whether `failure` only says that the message has been deleted since it was listed.
    public func hasGone(_ failure: Failure) -> Bool { failure.isMissingFile && refreshed() == nil }

    /// Renames the file to carry exactly these flags.
    @discardableResult
    public func setFlags(_ flags: some Sequence<Character>) throws -> Entry {
        let newName = "\(name):2,\(String(Set(flags).sorted()))"
        let target = MessageFile(folder: folder, isNew: false, name: newName, inode: file.inode)
        guard target != file else { return self }
        try Files.makeFolder(Files.parent(of: target.path))
        try Files.move(path, to: target.path)
        return renamed(to: target)
    }

    /// Moves the file to another folder. It loses mbsync's UID, which belongs to the folder that it leaves.
    public func move(to destination: Maildir) throws -> Entry {
        try destination.create()
        let translated = try DovecotKeywords.translate(flags, from: folder, to: destination)
        let suffix = translated == flags ? flagSuffix : ":2,\(translated)"
        let target = MessageFile(folder: destination, isNew: isNew, name: stem + suffix, inode: file.inode)
        do {
            try Files.move(path, to: target.path)
            return renamed(to: target)
        } catch let failure as Failure where failure.isAcrossFilesystems || failure.isExistingFile {
            let copy = try copy(
                to: destination,
                try Delivery.Placement(like: stamped(try FileInfo(requiring: path)).renamed(to: target)))
            try Files.remove(path)
            return copy
        }
    }

    /// Gives the message a second name, in another folder.
    public func link(into destination: Maildir, flags: String) throws -> Entry {
        try destination.create()
        let name = stem + (flags.isEmpty ? "" : ":2,\(flags)")
        let target = MessageFile(folder: destination, isNew: flags.isEmpty, name: name, inode: file.inode)
        do {
            try SystemCalls.link(path, as: target.path)
            return renamed(to: target)
        } catch let failure as Failure where !failure.isMissingFile && !failure.isExistingFile {
            return try copy(to: destination, Delivery.Placement(fileName: name, isNew: flags.isEmpty, clash: .refuse))
        }
    }

    /// Returns the entries' names in the other folders of its account.
    public static func otherNames(of entries: [Entry]) throws -> [Entry] {
        let linked = entries.filter { FileInfo($0.path)?.linkCount ?? 1 > 1 }
        let (identities, places) = (Set(linked.map(\.identity)), Set(entries.map(\.place)))
        return try linked.map(\.folder).distinct.compactMap(\.accountTree).distinct.flatMap { tree in
            try MaildirListing(tree) { identities.contains($0.identity) && !places.contains($0.place) }.entries
        }
    }

    /// Copies the file as it is, durably.
    @discardableResult
    public func copy(to destination: Maildir, _ placement: Delivery.Placement) throws -> Entry {
        let delivery = try Delivery(to: destination, placement)
        try File(reading: path).copy(to: delivery)
        try delivery.commit()
        return delivery.entry.stamped(try FileInfo(requiring: delivery.entry.path))
    }

    func renamed(to file: MessageFile) -> Entry {
        var entry = self
        entry.file = file
        return entry
    }
}
