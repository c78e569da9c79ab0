import Platform

/// One message file in a maildir.
public struct Entry: Sendable {
    /// The maildir or Maildir++ folder that holds it.
    public let folder: Maildir
    public let isNew: Bool
    public let fileName: String
    /// When it arrived, in microseconds since 1970.
    public let arrival: Int

    public static let seenFlag: Character = "S"
    public static let repliedFlag: Character = "R"
    public static let trashedFlag: Character = "T"
    public static let draftFlag: Character = "D"

    init(folder: Maildir, isNew: Bool, fileName: String) {
        self.folder = folder
        self.isNew = isNew
        self.fileName = fileName
        // By convention a name starts with the time, which saves a system call for each of many messages.
        arrival =
            Self.time(in: fileName)
            ?? (FileInfo("\(folder.path)/\(isNew ? "new" : "cur")/\(fileName)")?.modifiedNanoseconds ?? 0) / 1000
    }

    /// Nil unless `path` is in a maildir's new or cur.
    public init?(path: String) {
        let parent = Files.parent(of: Files.resolved(path))
        let folder = Maildir(Files.parent(of: parent))
        guard ["new", "cur"].contains(Files.name(of: parent)), folder.exists else { return nil }
        self.init(
            folder: folder, isNew: Files.name(of: parent) == "new", fileName: Files.name(of: Files.resolved(path)))
    }

    public var path: String { "\(folder.path)/\(isNew ? "new" : "cur")/\(fileName)" }

    /// The part of the file name that stays when flags change.
    public var name: String { fileName.utf8.prefix { $0 != UInt8(ascii: ":") }.text }

    /// The name less what mbsync and Dovecot append to it, such as ",U=7".
    public var stem: String { name.utf8.prefix { $0 != UInt8(ascii: ",") }.text }

    public var flags: String {
        let info = fileName.utf8.drop { $0 != UInt8(ascii: ":") }
        return info.starts(with: ":2,".utf8) ? info.dropFirst(3).text : ""
    }

    /// What follows the name, such as ":2,S".
    public var flagSuffix: String { fileName.utf8.drop { $0 != UInt8(ascii: ":") }.text }

    /// One letter for a listing: D for a draft, N if unread, r if answered.
    public var mark: String? {
        flags.contains(Self.draftFlag) ? "D" : isUnread ? "N" : flags.contains(Self.repliedFlag) ? "r" : nil
    }

    public var isUnread: Bool { !flags.contains(Self.seenFlag) }

    /// Renames the file to carry exactly these flags.
    @discardableResult
    public func setFlags(_ flags: some Sequence<Character>) throws -> Entry {
        let renamed = Entry(folder: folder, isNew: false, fileName: "\(name):2,\(String(Set(flags).sorted()))")
        guard renamed.path != path else { return self }
        try Files.makeFolder(Files.parent(of: renamed.path))
        try Files.move(path, to: renamed.path)
        return renamed
    }

    /// Moves the file to another folder. It loses mbsync's UID, which belongs to the folder that it leaves.
    public func move(to destination: Maildir) throws -> Entry {
        try destination.create()
        let moved = Entry(folder: destination, isNew: isNew, fileName: stem + flagSuffix)
        try Files.move(path, to: moved.path)
        return moved
    }

    /// The same message now, if another program has changed its flags meanwhile.
    public func refreshed() -> Entry? {
        Files.exists(path) ? self : (try? folder.ownEntries())?.first { $0.name == name }
    }

    private static func time(in name: String) -> Int? {
        func number(_ digits: Substring.UTF8View) -> Int { digits.reduce(0) { $0 * 10 + Int($1 - 0x30) } }
        let isDigit = { (byte: UInt8) in byte >= 0x30 && byte <= 0x39 }
        let seconds = name.utf8.prefix(while: isDigit)
        guard (9...10).contains(seconds.count) else { return nil }
        let rest = name.utf8[seconds.endIndex...]
        let fraction = rest.starts(with: ".M".utf8) ? number(rest.dropFirst(2).prefix(6).prefix(while: isDigit)) : 0
        return number(seconds) * 1_000_000 + fraction
    }
}
