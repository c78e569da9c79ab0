import Octets

/// The names that sync tools, and mayfly on their account, keep in a maildir.
public enum SyncNames {
    /// Without one of these files mbsync cannot open a folder. On the disk each is a folder that holds the file.
    public static let guards: [String] = [".uidvalidity", ".isyncuidmap.db"]
    /// This folder stands at the top of an account: all that `sync` knows of it.
    public static let state: String = ".mayfly-account"
    /// This record stands at the top of a maildir that release 1.1.0 synced. Once that is adopted it is a file, at
    /// which 1.1.0 stops.
    public static let record: String = ".mayfly-sync"
    /// A guard that release 1.1.0 was making.
    public static let staging: String = ".mayfly-sync-new"
    /// A folder whose name ends in the byte 0xFF, at which offlineimap stops before it syncs any.
    public static let decoy: String = ".mayfly-sync-only\u{10FEFF}"

    /// Whether it is ours, and no folder of mail.
    public static func isOurs(_ name: String) -> Bool {
        name.utf8.first == UInt8(ascii: ".")
            && (guards.contains(name) || [state, record, staging, decoy].contains(name))
    }

    public static func isStateOfMbsync(_ name: String) -> Bool { name.hasPrefix(".mbsyncstate") }

    public static func isByOfflineimap(_ fileName: String) -> Bool { fileName.chunk.find(",FMD5=".bytes) != nil }
}
