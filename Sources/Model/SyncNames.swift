import Octets

/// The names that sync tools, and mayfly on their account, keep in a maildir.
public enum SyncNames {
    /// Without one of these files mbsync cannot open a folder. On the disk each is a folder that holds the file.
    public static let guards: [String] = [".uidvalidity", ".isyncuidmap.db"]
    /// At the top of a maildir that `sync` serves.
    public static let record: String = ".mayfly-sync"
    /// A guard that is being made.
    public static let staging: String = ".mayfly-sync-new"
    /// A folder whose name ends in the byte 0xFF, at which offlineimap stops before it syncs any.
    public static let decoy: String = ".mayfly-sync-only\u{10FEFF}"

    /// Whether it is ours, and no folder of mail.
    public static func isOurs(_ name: String) -> Bool {
        name.utf8.first == UInt8(ascii: ".") && (guards.contains(name) || [record, staging, decoy].contains(name))
    }

    public static func isStateOfMbsync(_ name: String) -> Bool { name.hasPrefix(".mbsyncstate") }

    /// Whether a sync tool has paired the message of this name with one on a server.
    public static func hasUID(_ fileName: String) -> Bool { fileName.chunk.find(",U=".bytes) != nil }

    public static func isByOfflineimap(_ fileName: String) -> Bool { fileName.chunk.find(",FMD5=".bytes) != nil }
}
