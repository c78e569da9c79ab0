import Index
import Maildir
import Model
import Octets
import Policy

/// The rows of the inbox. Only the messages that come into sight are opened, so its size does not delay it.
public struct MessageList {
    public struct Search {
        public let text: String
        let found: Set<MessagePlace>
        /// Whether it is of all folders, and not only of the open one.
        public let isEverywhere: Bool
    }

    /// What a row shows.
    public struct Line {
        public let entry: Entry
        public let summary: Summary?
        public let isUnread: Bool
        public let isTagged: Bool
        /// Whether the person wrote it, so that its recipients tell more than its sender.
        public let isOwn: Bool
        /// Set if that is not the open one.
        public let folder: FolderName?
        /// The lines of its tree.
        public let branch: String
        /// How many messages it stands for.
        public let count: Int
    }

    struct Item {
        /// In `glances`.
        let place: Int
        /// In `forest`, which the messages of a folded conversation follow.
        var nodes = 0..<0
    }

    public private(set) var folder: Maildir
    public internal(set) var search: Search?
    public private(set) var isThreaded = false
    /// Of the folder or the search.
    public private(set) var messageCount = 0
    public private(set) var unreadCount = 0

    private let mailbox: Mailbox
    var items: [Item] = []
    var glances: [Glance] = []
    /// Their places, newest first.
    var order: [Int] = []
    private var summaries: [MessageIdentity: Summary] = [:]
    private var keyChanges = 0
    var tagged: Set<MessagePlace> = []
    private var sentFolders: [Maildir] = []
    var forest = ThreadForest([], dates: [])
    /// The place in `glances` of each message in the forest.
    var threaded: [Int] = []
    var foldsAll = false
    /// The conversations that are not as `foldsAll` has it.
    var exceptions: Set<Int> = []

    public init(_ mailbox: Mailbox) throws {
        self.mailbox = mailbox
        folder = try mailbox.folders().inbox
    }

    public var count: Int { items.count }

    public func entry(at row: Int) -> Entry { glances[items[row].place].entry }

    public func line(at row: Int) -> Line {
        let item = items[row]
        let entry = entry(at: row)
        let isElsewhere = entry.folder != folder || search?.isEverywhere == true
        return Line(
            entry: entry, summary: summaries[entry.identity], isUnread: hasUnread(at: row),
            isTagged: entries(at: row).contains { tagged.contains($0.place) },
            isOwn: sentFolders.contains(entry.folder) || entry.hasFlag(Entry.draftFlag),
            folder: isElsewhere ? mailbox.name(of: entry.folder) : nil,
            branch: item.nodes.first.map(forest.drawing) ?? "", count: max(item.nodes.count, 1))
    }

    public func hasUnread(at row: Int) -> Bool { places(at: row).contains { glances[$0].isUnread } }

    /// The row that shows a message, or else its conversation.
    public func row(of entry: Entry) -> Int? {
        let isIt = { (place: Int) in
            glances[place].entry.arrival == entry.arrival && glances[place].entry.place == entry.place
        }
        return items.firstIndex { isIt($0.place) || $0.nodes.dropFirst().contains { isIt(place(of: $0)) } }
    }

    public mutating func reload() throws {
        if keyChanges != mailbox.keyChanges { forgetSummaries() }
        keyChanges = mailbox.keyChanges
        glances = try mailbox.glances()
        sentFolders = try mailbox.sentFolders()
        for place in glances.indices where !summaries.isEmpty && glances[place].links == nil {
            if let known = summaries[glances[place].entry.identity] { learn(known, at: place) }
        }
        sort()
    }

    public mutating func open(_ folder: Maildir) {
        self.folder = folder
        search = nil
        tagged = []
    }

    /// - Parameter found: nil ends the search.
    public mutating func narrow(to found: Set<MessagePlace>?, by text: String, everywhere: Bool) {
        search = found.map { Search(text: text, found: $0, isEverywhere: everywhere) }
    }

    /// For when a contact has changed, and any status may have.
    public mutating func forgetSummaries() { summaries = [:] }
    public mutating func forgetSummary(of entry: Entry) { summaries[entry.identity] = nil }

    /// Opens what these rows need. True if the list has changed by that.
    public mutating func load(rows: Range<Int>) -> Bool {
        let wanted = items[rows].map(\.place).filter { summaries[glances[$0].entry.identity] == nil }
        // Among those that came in one second, the dates decide.
        let undated = Set(wanted.filter { glances[$0].date == nil }.map { glances[$0].entry.arrival })
        let tied =
            undated.isEmpty
            ? [] : order.filter { glances[$0].date == nil && undated.contains(glances[$0].entry.arrival) }
        let loaded = load(places: (wanted + tied).distinct)
        guard tied.count > undated.count || loaded.contains(where: { $0.synopsis.status == .blocked }) else {
            return false
        }
        sort()
        arrange(threaded: isThreaded)
        return true
    }

    /// The messages that must be opened before there can be trees.
    public func unthreaded() -> [Int] {
        order.filter { glances[$0].links == nil && (isChosen($0) || isGuest($0)) }
    }

    /// - Parameter progress: told how many of them are done. If it throws, the rest stay as they are.
    public mutating func open(unthreaded places: [Int], progress: (Int) throws -> Void) rethrows {
        guard !places.isEmpty else { return }
        defer { sort() }
        for (number, batch) in places.batches(of: Self.batchSize).enumerated() {
            try progress(number * Self.batchSize)
            load(places: batch)
        }
    }

    /// Makes the rows. For trees, nothing may be `unthreaded`.
    public mutating func arrange(threaded: Bool) {
        isThreaded = threaded
        let blocked = Set(summaries.filter { $0.value.synopsis.status == .blocked }.keys)
        let visible = blocked.isEmpty ? order : order.filter { !blocked.contains(glances[$0].entry.identity) }
        var (chosen, guests) = ([Int](), [Int]())
        for place in visible {
            if isChosen(place) { chosen.append(place) } else if threaded, isGuest(place) { guests.append(place) }
        }
        messageCount = chosen.count
        unreadCount = chosen.count { glances[$0].isUnread }
        if threaded { plant(chosen, guests: guests) } else { items = chosen.map { Item(place: $0) } }
    }

    private static let batchSize = 1024

    func isChosen(_ place: Int) -> Bool {
        guard let search else { return glances[place].entry.folder == folder }
        return (search.isEverywhere || glances[place].entry.folder == folder)
            && search.found.contains(glances[place].entry.place)
    }

    private func isGuest(_ place: Int) -> Bool { search == nil && sentFolders.contains(glances[place].entry.folder) }

    @discardableResult
    private mutating func load(places: [Int]) -> [Summary] {
        let loaded = mailbox.summaries(of: places.map { glances[$0] })
        for (place, summary) in zip(places, loaded) {
            summaries[glances[place].entry.identity] = summary
            learn(summary, at: place)
        }
        return loaded
    }

    private mutating func learn(_ summary: Summary, at place: Int) {
        glances[place].date = summary.synopsis.date
        glances[place].links = summary.synopsis.links
    }

    private mutating func sort() {
        let arrivals = glances.map(\.entry.arrival)
        let glances = glances
        order = glances.indices.reversed().sorted { left, right in
            guard arrivals[left] == arrivals[right] else { return arrivals[left] > arrivals[right] }
            return glances[left].entry.precedes(
                glances[right].entry, dates: (glances[left].date ?? 0, glances[right].date ?? 0))
        }
    }
}
