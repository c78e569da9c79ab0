import Model
import Octets
import Platform

/// A name in a cur or a new, as a listing gives it.
public struct MessageFile: Hashable, Sendable {
    let folder: Maildir
    let isNew: Bool
    public let name: String
    public let inode: UInt64

    static func isMessage(_ name: String) -> Bool { name.utf8.first != UInt8(ascii: ".") }

    public var path: String { "\(folder.path)/\(isNew ? "new" : "cur")/\(name)" }
    public var identity: MessageIdentity { MessageIdentity(fileName: name, inode: inode) }
    var place: MessagePlace { MessagePlace(folder: folder.path, identity: identity) }
    var nameWithoutFlags: String { name.utf8.prefix { $0 != UInt8(ascii: ":") }.text }

    public func hasFlag(_ flag: Character) -> Bool {
        let info = name.utf8.drop { $0 != UInt8(ascii: ":") }
        return info.starts(with: ":2,".utf8) && info.dropFirst(3).contains { $0 == flag.asciiValue }
    }

    public var mailFlags: MailFlags {
        let info = name.utf8.drop { $0 != UInt8(ascii: ":") }
        return info.starts(with: ":2,".utf8) ? MailFlags(letters: info.dropFirst(3).text) : []
    }

    public var isDraft: Bool {
        hasFlag(Entry.draftFlag) || FolderRole(of: FolderName(below: Files.name(of: folder.path))) == .drafts
    }

    /// Whether `arrival` is the file's own time, which can change.
    public var arrivesByFileTime: Bool { timeInName == nil }

    /// The time of arrival, in microseconds since 1970. By convention a name starts with the time, which saves a system
    /// call.
    public var arrival: Int { timeInName ?? (FileInfo(path)?.modifiedNanoseconds ?? 0) / 1000 }

    private var timeInName: Int? {
        func number(_ digits: Substring.UTF8View) -> Int { digits.reduce(0) { $0 * 10 + Int($1 - 0x30) } }
        let isDigit = { (byte: UInt8) in byte >= 0x30 && byte <= 0x39 }
        let seconds = name.utf8.prefix(while: isDigit)
        guard (9...10).contains(seconds.count) else { return nil }
        let rest = name.utf8[seconds.endIndex...]
        let fraction = rest.starts(with: ".M".utf8) ? number(rest.dropFirst(2).prefix(6).prefix(while: isDigit)) : 0
        return number(seconds) * 1_000_000 + fraction
    }
}
