import Index
import Maildir
import Model
import Octets
import Platform
import Policy
import Workflows

/// The rows of the inbox. Only the messages that come into sight are opened, so its size does not delay it.
struct MessageList {
    struct Item {
        /// In `glances`.
        fileprivate let place: Int
        /// Set if it heads a conversation of more than one message.
        fileprivate(set) var thread: ThreadID?
        fileprivate(set) var count = 1
        fileprivate var hasUnread: Bool
        fileprivate var isReply = false
    }

    private let mailbox: Mailbox
    private(set) var items: [Item] = []
    private(set) var unreadCount = 0
    private var glances: [Glance] = []
    /// Their places, newest first.
    private var order: [Int] = []
    /// By place, while they are grouped.
    private var threads: [ThreadID?] = []
    private var summaries: [MessageIdentity: Summary] = [:]
    private var unfolded: Set<ThreadID> = []
    private var keyChanges = 0
    var isGrouped = false
    /// The search in force, and the messages that it found.
    var search: (text: String, found: Set<MessagePlace>)?

    init(_ mailbox: Mailbox) { self.mailbox = mailbox }

    var messageCount: Int { glances.count }

    func entry(of item: Item) -> Entry { glances[item.place].entry }

    func summary(_ entry: Entry) -> Summary? { summaries[entry.identity] }

    mutating func reload() throws {
        if keyChanges != mailbox.keyChanges { forgetSummaries() }
        keyChanges = mailbox.keyChanges
        glances = try mailbox.glances()
        unreadCount = glances.count(where: \.isUnread)
        for place in glances.indices where !summaries.isEmpty && glances[place].links == nil {
            if let known = summary(glances[place].entry) { learn(known, at: place) }
        }
        sort()
        arrange()
    }

    /// For when a contact has changed, and any status may have.
    mutating func forgetSummaries() { summaries = [:] }

    mutating func forgetSummary(of entry: Entry) { summaries[entry.identity] = nil }

    /// The places of the messages that must be opened before they can be grouped.
    var unthreaded: [Int] { order.filter { glances[$0].links == nil } }

    /// Opens what these rows need. True if the list has changed by that.
    mutating func load(_ shown: some Collection<Item>) -> Bool {
        let wanted = shown.map(\.place).filter { summary(glances[$0].entry) == nil }
        // Among those that came in one second, the dates decide.
        let undated = Set(wanted.filter { glances[$0].date == nil }.map { glances[$0].entry.arrival })
        let tied =
            undated.isEmpty
            ? [] : order.filter { glances[$0].date == nil && undated.contains(glances[$0].entry.arrival) }
        let loaded = load(places: (wanted + tied).distinct)
        guard tied.count > undated.count || loaded.contains(where: { $0.card.status == .blocked }) else { return false }
        sort()
        arrange()
        return true
    }

    @discardableResult
    mutating func load(places: [Int]) -> [Summary] {
        let loaded = mailbox.summaries(of: places.map { glances[$0] })
        for (place, summary) in zip(places, loaded) {
            summaries[glances[place].entry.identity] = summary
            learn(summary, at: place)
        }
        return loaded
    }

    mutating func toggleFold(_ item: Item) {
        guard let thread = item.thread else { return }
        unfolded.formSymmetricDifference([thread])
        arrange()
    }

    func isFolded(_ item: Item) -> Bool { item.thread.map { !unfolded.contains($0) } ?? false }

    /// The row that shows a message, or else its conversation.
    func index(of entry: Entry) -> Int? {
        let name = entry.name
        guard
            let place = order.first(where: {
                glances[$0].entry.arrival == entry.arrival && glances[$0].entry.name == name
            })
        else { return nil }
        return items.firstIndex { $0.place == place }
            ?? items.firstIndex { $0.thread != nil && $0.thread == threads[place] }
    }

    mutating func sort() {
        let arrivals = glances.map(\.entry.arrival)
        let glances = glances
        order = glances.indices.reversed().sorted { left, right in
            guard arrivals[left] == arrivals[right] else { return arrivals[left] > arrivals[right] }
            return glances[left].entry.precedes(
                glances[right].entry, dates: (glances[left].date ?? 0, glances[right].date ?? 0))
        }
    }

    mutating func arrange() {
        let blocked = Set(summaries.filter { $0.value.card.status == .blocked }.keys)
        var shown = order
        if let found = search?.found { shown.removeAll { !found.contains(glances[$0].entry.place) } }
        if !blocked.isEmpty { shown.removeAll { blocked.contains(glances[$0].entry.identity) } }
        items = isGrouped ? grouped(shown) : shown.map { Item(place: $0, hasUnread: glances[$0].isUnread) }
    }

    private mutating func learn(_ summary: Summary, at place: Int) {
        glances[place].date = summary.card.date
        glances[place].links = summary.card.links
    }

    /// Each conversation stands where its newest message does.
    private mutating func grouped(_ shown: [Int]) -> [Item] {
        var links: [ThreadLinks] = []
        links.reserveCapacity(glances.count)
        for place in glances.indices { if let known = glances[place].links { links.append(known) } }
        var threading = Threading(among: links)
        threads = glances.indices.map { glances[$0].links.flatMap { try? threading.thread(of: $0) } }
        var heads: [Item] = []
        var rows = NumberMap(capacity: shown.count)
        heads.reserveCapacity(shown.count)
        var replies: [Int: [Item]] = [:]
        for place in shown {
            var item = Item(place: place, hasUnread: glances[place].isUnread)
            guard let thread = threads[place], let row = rows[thread.number] else {
                if let thread = threads[place] { rows.set(heads.count, for: thread.number) }
                heads.append(item)
                continue
            }
            heads[row].thread = thread
            heads[row].count += 1
            item.isReply = true
            if unfolded.contains(thread) {
                replies[row, default: []].append(item)
            } else if item.hasUnread {
                heads[row].hasUnread = true
            }
        }
        return replies.isEmpty ? heads : heads.indices.flatMap { [heads[$0]] + replies[$0, default: []] }
    }

    func row(_ item: Item, width: Int, isSelected: Bool) -> Row {
        let entry = entry(of: item)
        guard let summary = summary(entry) else { return Row() }
        let card = summary.card
        let isUnread = item.hasUnread
        let marks = (isUnread ? "N" : entry.mark ?? " ") + (card.burns ? "*" : " ")
        let isThisYear = Clock.format(card.date, "%Y") == Clock.format(Clock.now, "%Y")
        let date =
            width >= 120
            ? Clock.minute(card.date).fitted(to: 16)
            : Clock.format(card.date, isThisYear ? "%b %d" : "%b'%y").fitted(to: 6)
        let sender = width >= 160 ? card.from.fitted(to: 44) : card.shortFrom.fitted(to: max(width / 4 - 2, 8))
        let prefix = item.isReply ? "  ↳ " : item.count == 1 ? "" : "(\(item.count)) "
        let look = Row.Look(isBold: isUnread, isReversed: isSelected)
        var statusLook = look
        if !isSelected { statusLook.foreground = Rendering.style(card.status).color ?? -1 }
        let (start, status) = (" \(marks) \(date)  ", card.status.rawValue.fitted(to: 9))
        let rest = " \(sender)  \(prefix)\(summary.markedSubject)".fitted(
            to: width - start.cellWidth - status.cellWidth)
        return Row(spans: [(start, look), (status, statusLook), (rest, look)])
    }
}
