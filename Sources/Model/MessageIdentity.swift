import Octets

/// Which message a file in a maildir is. It stays the same when flags change, when mbsync adds ",U=7", when the file
/// moves to another folder, and for each hard link that keeps the name.
public struct MessageIdentity: Hashable, Sendable {
    /// The file's name without its flags and without what mbsync and Dovecot append.
    public let stem: String
    /// Tells apart messages that were given one name. Alone it proves nothing, since a new file may inherit it.
    public let inode: UInt64

    public init(fileName: String, inode: UInt64) {
        stem = fileName.utf8.prefix { $0 != UInt8(ascii: ":") && $0 != UInt8(ascii: ",") }.text
        self.inode = inode
    }

    /// The name for people to type: FNV-1a of the stem. Two messages may share it, so nothing is ever keyed by it.
    public var shortName: String { Self.shortNumber(of: stem.systemBytes).bigEndianBytes.hex }

    /// The short name of a file, as a number. It spares a look-up among all files from making text of each.
    public static func shortNumber(fileName: String) -> UInt32 {
        var name = fileName
        let quick: UInt32? = name.withUTF8 { bytes in
            let stem = bytes.prefix { $0 != UInt8(ascii: ":") && $0 != UInt8(ascii: ",") }
            return stem.allSatisfy { $0 < 0x80 } ? shortNumber(of: stem) : nil
        }
        return quick ?? shortNumber(of: MessageIdentity(fileName: fileName, inode: 0).stem.systemBytes)
    }

    private static func shortNumber(of stem: some Sequence<UInt8>) -> UInt32 {
        stem.reduce(0x811C_9DC5 as UInt32) { ($0 ^ UInt32($1)) &* 0x0100_0193 }
    }
}

/// One copy of a message: hard links in two folders are one message in two places.
public struct MessagePlace: Hashable, Sendable {
    public let folder: String
    public let identity: MessageIdentity

    public init(folder: String, identity: MessageIdentity) {
        self.folder = folder
        self.identity = identity
    }
}

/// What a file was like at one moment. Renaming leaves it as it is, and writing does not.
public struct FileStamp: Equatable, Sendable {
    public let inode: UInt64
    public let size: Int
    public let modifiedNanoseconds: Int
    public let linkCount: Int

    public init(inode: UInt64, size: Int, modifiedNanoseconds: Int, linkCount: Int) {
        self.inode = inode
        self.size = size
        self.modifiedNanoseconds = modifiedNanoseconds
        self.linkCount = linkCount
    }

    /// Whether it is the same file and has not been written to, whatever has become of its other names.
    public func hasSameContents(as other: FileStamp) -> Bool {
        inode == other.inode && size == other.size && modifiedNanoseconds == other.modifiedNanoseconds
    }
}
