import Maildir
import Model
import Octets

/// A file, and its row in the index if it has one.
public struct ListedFile: Sendable {
    public let id: Int?
    public let entry: Entry
}

extension ListedFile {
    public init(_ entry: Entry) { self.init(id: nil, entry: entry) }
}

/// This table has as little of every file as sorting and threading need. It is packed, since fresh memory is most of
/// what it costs. Messages go by their places in it, which never change.
public struct MessageTable: Sendable {
    enum Source {
        case listing([Entry])
        case index(PackedFiles, MessageFinder)
    }

    private struct Row {
        let id: Int
        let arrival: Int
        var inode: UInt64
        /// The position of the row's key in `threadKeys`.
        var threadKey: Int
        var folder: Int32
        var isUnread: Bool
    }

    /// This value stands in place of an id or a thread key.
    private static let nothing = -1
    private static let likelyThreadKeySize = 64

    /// `onlyFolders` is set while the others are left out. Only the whole listing can tell a moved message from its
    /// neighbour.
    public internal(set) var onlyFolders: Set<Maildir>?
    /// Has a file for each row.
    var source = Source.listing([])
    private var rows: [Row] = []
    private var threadKeys: PackedBytes
    private var folderNumbers: [Maildir: Int32] = [:]
    private var renamed: [Int: Entry] = [:]

    init(capacity: Int) {
        rows.reserveForFilling(capacity)
        threadKeys = PackedBytes(capacity: capacity, likelySize: Self.likelyThreadKeySize)
    }

    public init(listed entries: [Entry]) {
        self.init(capacity: entries.count)
        source = .listing(entries)
        for entry in entries {
            append(
                id: Self.nothing, arrival: entry.arrival, inode: entry.file.inode, folder: number(of: entry.folder),
                isUnread: entry.isUnread, threadKey: UnsafeRawBufferPointer(start: nil, count: 0))
        }
    }

    public var places: Range<Int> { rows.indices }

    public subscript(place: Int) -> ListedFile {
        ListedFile(id: rows[place].id == Self.nothing ? nil : rows[place].id, entry: entry(at: place))
    }

    /// This unpacks it. What follows is quick enough to ask of all.
    public func entry(at place: Int) -> Entry {
        if let entry = renamed[place] { return entry }
        switch source {
        case .listing(let entries): return entries[place]
        case .index(let files, let finder): return Entry(files[place], arrival: rows[place].arrival, finder: finder)
        }
    }

    public func arrival(at place: Int) -> Int { rows[place].arrival }
    public func inode(at place: Int) -> UInt64 { rows[place].inode }
    public func folderNumber(at place: Int) -> Int32 { rows[place].folder }
    public func isUnread(at place: Int) -> Bool { rows[place].isUnread }
    /// Returns false until the message has been opened.
    public func hasThreadKey(at place: Int) -> Bool { rows[place].threadKey != Self.nothing }

    public func threadKey(at place: Int) -> ThreadKey? {
        hasThreadKey(at: place) ? threadKeys.reading(rows[place].threadKey, ThreadKey.init(decoding:)) : nil
    }

    /// It is given one if it has none yet.
    public mutating func number(of folder: Maildir) -> Int32 {
        if let known = folderNumbers[folder] { return known }
        let number = Int32(folderNumbers.count)
        folderNumbers[folder] = number
        return number
    }

    public mutating func learn(_ metadata: Metadata, at place: Int) {
        rows[place].threadKey = ThreadKey(metadata).encoded.withUnsafeBytes { threadKeys.append($0) }
    }

    public mutating func rename(at place: Int, to entry: Entry) {
        renamed[place] = entry
        rows[place].inode = entry.file.inode
        rows[place].folder = number(of: entry.folder)
        rows[place].isUnread = entry.isUnread
    }

    /// - Parameter threadKey: encoded, or empty.
    mutating func append(
        id: Int, arrival: Int, inode: UInt64, folder: Int32, isUnread: Bool, threadKey: UnsafeRawBufferPointer
    ) {
        let number = threadKey.isEmpty ? Self.nothing : threadKeys.append(threadKey)
        rows.append(Row(id: id, arrival: arrival, inode: inode, threadKey: number, folder: folder, isUnread: isUnread))
    }
}
