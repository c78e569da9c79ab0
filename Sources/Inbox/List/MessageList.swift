import Index
import Maildir
import Model
import Octets
import Platform
import Policy
import Search

/// The rows of the inbox. Only the messages that come into sight are opened, so its size does not delay it.
public struct MessageList {
    public struct Search {
        public let text: String
        let found: Set<MessagePlace>
        /// The inodes of those found. They rule out most others without unpacking them.
        let inodes: Set<UInt64>
        /// Whether it is of all folders, and not only of the open one.
        public let isEverywhere: Bool

        init(text: String, found: Set<MessagePlace>, isEverywhere: Bool) {
            self.text = text
            self.found = found
            inodes = Set(found.map(\.identity.inode))
            self.isEverywhere = isEverywhere
        }
    }

    /// What a row shows.
    public struct Line {
        public let entry: Entry
        public let summary: Summary?
        public let isUnread: Bool
        public let isTagged: Bool
        /// The tags that last, as `mayfly tag` sets them.
        public let tags: [String]
        /// Whether the user wrote it, so that its recipients tell more than its sender.
        public let isOwn: Bool
        /// `folder` is set if that is not the open one.
        public let folder: FolderName?
        /// The lines of its tree.
        public let branch: String
        /// How many messages it stands for.
        public let count: Int
    }

    struct Item {
        /// The message's position in `table`.
        let place: Int
        /// The row's nodes in `forest`, which the messages of a folded conversation follow.
        var nodes = 0..<0
    }

    /// The open folder, or the inboxes of all accounts.
    public private(set) var folders: [Maildir]
    public private(set) var tags = Tags()
    public internal(set) var search: Search?
    public private(set) var isThreaded = false
    /// The number of messages of the folder or the search.
    public private(set) var messageCount = 0
    public private(set) var unreadCount = 0

    private let mailbox: Mailbox
    var items: [Item] = []
    var table = MessageTable(listed: [])
    /// The messages' places, newest first.
    var order: [Int] = []
    /// Whether dates have been learned since they were sorted.
    private var needsSorting = false
    private(set) var summaries: [MessageIdentity: Summary] = [:]
    private var keyChanges = 0
    /// Each file as it was when it was tagged.
    var tagged: [MessagePlace: FileStamp] = [:]
    /// The open folders, as `table` numbers them.
    private var folderNumbers: [Int32] = []
    private var sentFolderNumbers: [Int32] = []
    var forest = ThreadForest([], dates: [])
    /// The place in `table` of each message in the forest.
    var threaded: [Int] = []
    var foldsAll = false
    /// The conversations that are not as `foldsAll` has it.
    var exceptions: Set<Int> = []

    public init(_ mailbox: Mailbox) throws {
        self.mailbox = mailbox
        folders = try mailbox.inboxes()
    }

    public var count: Int { items.count }

    public func entry(at row: Int) -> Entry { table.entry(at: items[row].place) }

    public func line(at row: Int) -> Line {
        let item = items[row]
        let entry = entry(at: row)
        let isElsewhere = entry.folder != folders.first || search?.isEverywhere == true
        return Line(
            entry: entry, summary: summaries[entry.identity], isUnread: hasUnread(at: row),
            isTagged: entries(at: row).contains { tagged[$0.place] != nil },
            tags: summaries[entry.identity].map { tags.names(of: $0.tagKey) } ?? [],
            isOwn: isSent(item.place) || entry.hasFlag(Entry.draftFlag),
            folder: isElsewhere ? mailbox.name(of: entry.folder) : nil,
            branch: item.nodes.first.map(forest.drawing) ?? "", count: max(item.nodes.count, 1))
    }

    public func hasUnread(at row: Int) -> Bool { places(at: row).contains { table.isUnread(at: $0) } }

    /// - Parameter forDrawingOnly: leaves out the folders that the rows do not need, until `complete`.
    public mutating func reload(forDrawingOnly: Bool = false) throws {
        if keyChanges != mailbox.keyChanges { forgetSummaries() }
        keyChanges = mailbox.keyChanges
        let sentFolders = try mailbox.sentFolders()
        table = try mailbox.table(in: forDrawingOnly ? Set(sentFolders + folders) : nil)
        folderNumbers = folders.map { table.number(of: $0) }
        tags = try mailbox.tags()
        sentFolderNumbers = sentFolders.map { table.number(of: $0) }
        for place in table.places where !summaries.isEmpty && !table.hasThreadKey(at: place) {
            if let known = summaries[identity(at: place)] { table.learn(known.metadata, at: place) }
        }
        order = table.places.reversed()
        sort()
        untagChanged()
    }

    /// Leaves the rows as they are. False if it takes a `reload` instead.
    public mutating func complete() throws -> Bool {
        guard table.onlyFolders != nil else { return true }
        guard let whole = try mailbox.completing(table) else { return false }
        order += whole.places.dropFirst(table.places.count).reversed()
        table = whole
        needsSorting = true
        return true
    }

    public mutating func open(_ folders: [Maildir]) {
        self.folders = folders
        folderNumbers = folders.map { table.number(of: $0) }
        search = nil
        untagAll()
    }

    /// - Parameter found: nil ends the search.
    public mutating func narrow(to found: Set<MessagePlace>?, by text: String, everywhere: Bool) {
        search = found.map { Search(text: text, found: $0, isEverywhere: everywhere) }
    }

    /// Call this when a contact has changed, and any status may have.
    public mutating func forgetSummaries() { summaries = [:] }
    public mutating func forgetSummary(of entry: Entry) { summaries[entry.identity] = nil }

    /// Opens what these rows show or stand for. True if the list has changed by that.
    public mutating func load(rows: Range<Int>) -> Bool {
        let wanted = rows.flatMap { [items[$0].place] + places(at: $0) }.distinct.filter { !hasSummary(at: $0) }
        let threadKeys = wanted.map(table.threadKey)
        // Among those that came in one second, the dates decide.
        let undated = Set(wanted.filter { !table.hasThreadKey(at: $0) }.map(table.arrival))
        let tied =
            undated.isEmpty
            ? [] : order.filter { !table.hasThreadKey(at: $0) && undated.contains(table.arrival(at: $0)) }
        let loaded = load(places: (wanted + tied).distinct)
        let wasMisplaced = zip(wanted, threadKeys).contains { $1 != nil && $1 != table.threadKey(at: $0) }
        let hasBlocked = loaded.contains { $0.metadata.status == .blocked }
        guard tied.count > undated.count || wasMisplaced || hasBlocked else { return false }
        needsSorting = true
        arrange(threaded: isThreaded)
        return true
    }

    /// The messages that must be opened before there can be trees.
    public func unthreaded() -> [Int] {
        order.filter { !table.hasThreadKey(at: $0) && (isChosen($0) || isSentInThread($0)) }
    }

    public mutating func open(unthreaded places: [Int]) {
        load(places: places)
        needsSorting = true
    }

    /// Makes the rows. For trees, nothing may be `unthreaded`.
    public mutating func arrange(threaded: Bool) {
        isThreaded = threaded
        if needsSorting { sort() }
        var (chosen, sentInThreads) = ([Int](), [Int]())
        chosen.reserveCapacity(order.count)
        for place in unblocked() {
            if isChosen(place) {
                chosen.append(place)
            } else if threaded, isSentInThread(place) {
                sentInThreads.append(place)
            }
        }
        messageCount = chosen.count
        unreadCount = chosen.count(where: table.isUnread)
        if threaded { buildTrees(chosen, sentInThreads: sentInThreads) } else { items = chosen.map { Item(place: $0) } }
    }

    func isChosen(_ place: Int) -> Bool {
        let isHere = folderNumbers.contains(table.folderNumber(at: place))
        guard let search else { return isHere }
        return (isHere || search.isEverywhere) && search.inodes.contains(table.inode(at: place))
            && search.found.contains(table.entry(at: place).place)
    }

    private func isSentInThread(_ place: Int) -> Bool { search == nil && isSent(place) }
    private func isSent(_ place: Int) -> Bool { sentFolderNumbers.contains(table.folderNumber(at: place)) }
    private func identity(at place: Int) -> MessageIdentity { table.entry(at: place).identity }

    /// Returns false again once the file has changed, since a new one can have the name and the inode of an old one.
    private func hasSummary(at place: Int) -> Bool {
        let entry = table.entry(at: place)
        guard let summary = summaries[entry.identity] else { return false }
        guard let info = FileInfo(entry.path) else { return true }
        return summary.entry.stamp?.hasSameContents(as: FileStamp(info)) == true
    }

    private func unblocked() -> [Int] {
        let blocked = Set(summaries.filter { $0.value.metadata.status == .blocked }.keys)
        guard !blocked.isEmpty else { return order }
        let inodes = Set(blocked.map(\.inode))
        return order.filter { !inodes.contains(table.inode(at: $0)) || !blocked.contains(identity(at: $0)) }
    }

    @discardableResult
    private mutating func load(places: [Int]) -> [Summary] {
        let loaded = mailbox.summaries(of: places.map { table[$0] })
        for (place, summary) in zip(places, loaded) {
            summaries[identity(at: place)] = summary
            table.learn(summary.metadata, at: place)
        }
        return loaded
    }

    private mutating func sort() {
        order.sort { [table] left, right in
            let arrivals = (left: table.arrival(at: left), right: table.arrival(at: right))
            guard arrivals.left == arrivals.right else { return arrivals.left > arrivals.right }
            let dates = (left: table.threadKey(at: left)?.date ?? 0, right: table.threadKey(at: right)?.date ?? 0)
            guard dates.left == dates.right else { return dates.left > dates.right }
            return table.entry(at: left).precedes(table.entry(at: right), dates: (dates.left, dates.right))
        }
        needsSorting = false
    }
}
