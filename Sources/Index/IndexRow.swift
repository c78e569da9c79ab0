import Maildir
import Model
import Octets
import Platform

/// A file as it was at one moment. No program can write to it and keep this the same.
public struct FileVersion: Equatable, Sendable {
    /// The kernel's clock for files moves in ticks of up to 10 ms, and some filesystems keep two seconds.
    public static let tickMilliseconds: Int = 20
    private static let coarseTickMilliseconds = 2000

    let inode: Int
    public let size: Int
    let modified: Int
    let changed: Int

    init(inode: Int, size: Int, modified: Int, changed: Int) {
        self.inode = inode
        self.size = size
        self.modified = modified
        self.changed = changed
    }

    public init(_ info: FileInfo) {
        let inode = Int(truncatingIfNeeded: info.inode)
        self.init(inode: inode, size: info.size, modified: info.modifiedNanoseconds, changed: info.changedNanoseconds)
    }

    public init?(path: String) {
        guard let info = FileInfo(path) else { return nil }
        self.init(info)
    }

    /// Whether any change from `milliseconds` on is sure to show. One in the same tick as the last would not.
    public func isSettled(at milliseconds: Int) -> Bool {
        let tick = changed.isMultiple(of: 1_000_000_000) ? Self.coarseTickMilliseconds : Self.tickMilliseconds
        return changed / 1_000_000 + tick <= milliseconds
    }

    /// A rename changes only the time of change.
    func mayBeRenamed(to other: FileVersion) -> Bool {
        (inode, size, modified) == (other.inode, other.size, other.modified)
    }
}

/// What the index knows of one file.
public struct IndexRow: Sendable {
    public enum Knowledge: Sendable {
        /// The file is not opened yet, or changed since.
        case pending
        /// It may not be held, and is opened each time.
        case excluded
        case indexed(FileVersion, Metadata, Dependencies)
    }

    /// `id` is nil for a file that was only listed, with no index.
    public let id: Int?
    public let entry: Entry
    public let knowledge: Knowledge

    init(id: Int, entry: Entry, knowledge: Knowledge) {
        self.id = id
        self.entry = entry
        self.knowledge = knowledge
    }

    public init(listed entry: Entry) {
        id = nil
        self.entry = entry
        knowledge = .excluded
    }

    public var isExcluded: Bool {
        if case .excluded = knowledge { true } else { false }
    }

    public var metadata: Metadata? {
        if case .indexed(_, let metadata, _) = knowledge { metadata } else { nil }
    }
}

/// What opening a file has shown.
public struct IndexUpdate {
    /// A message's folded text, cut up on the thread that opened it.
    public struct Text: Sendable {
        public let bytes: Bytes
        let alsoFoundBy: Bytes
        let tokens: Bytes
        /// Whether the text is sure to have every word that is among the tokens.
        let provesTokens: Bool

        /// - Parameter words: more, which make it a candidate though they are not in the text.
        public init(_ bytes: Bytes, alsoFoundBy words: Bytes) {
            self.bytes = bytes
            alsoFoundBy = words
            tokens = Tokens.of(bytes) + Tokens.of(words)
            provesTokens = words.isEmpty || bytes[...].find(words) != nil
        }
    }

    public typealias Contents = (metadata: Metadata, dependencies: Dependencies, text: Text)

    let id: Int
    let path: String
    let fileVersion: FileVersion
    let contents: Contents?

    /// - Parameters:
    ///   - fileVersion: from before the file was read.
    ///   - contents: nil if they may not be held.
    public init(id: Int, path: String, fileVersion: FileVersion, contents: Contents?) {
        self.id = id
        self.path = path
        self.fileVersion = fileVersion
        self.contents = contents
    }
}
