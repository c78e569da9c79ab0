import Maildir
import Model
import Octets
import Platform
import Workflows

/// The rows of the inbox. Only the messages that come into sight are opened, so its size does not delay it.
struct MessageList {
    struct Item {
        let entry: Entry
        /// The conversation that it heads, itself included, if that has more than one message.
        var conversation: [Entry] = []
        var isReply = false
    }

    private let mailbox: Mailbox
    private(set) var items: [Item] = []
    private(set) var entries: [Entry] = []
    private(set) var unreadCount = 0
    private var summaries: [MessageIdentity: Summary] = [:]
    private var unfolded: Set<MessageIdentity> = []
    private var keyChanges = 0
    var isGrouped = false
    /// The search in force, and the messages that it found.
    var search: (words: [String], found: Set<MessageIdentity>)?

    init(_ mailbox: Mailbox) { self.mailbox = mailbox }

    static func key(_ entry: Entry) -> MessageIdentity { entry.identity }

    func summary(_ entry: Entry) -> Summary? { summaries[Self.key(entry)] }

    mutating func reload() throws {
        if keyChanges != mailbox.keyChanges { forgetSummaries() }
        keyChanges = mailbox.keyChanges
        entries = try mailbox.entries()
        unreadCount = entries.count(where: \.isUnread)
        arrange()
    }

    /// For when a contact has changed, and any status may have.
    mutating func forgetSummaries() { summaries = [:] }

    mutating func forgetSummary(of entry: Entry) { summaries[Self.key(entry)] = nil }

    /// True if one of them turned out to be blocked, so that the list must be arranged again.
    @discardableResult
    mutating func load(_ wanted: [Entry]) -> Bool {
        let loaded = mailbox.summaries(of: wanted.filter { summary($0) == nil })
        for summary in loaded { summaries[Self.key(summary.entry)] = summary }
        return loaded.contains { $0.status == .blocked }
    }

    mutating func toggleFold(_ item: Item) {
        unfolded.formSymmetricDifference(item.conversation.suffix(1).map(Self.key))
        arrange()
    }

    func isFolded(_ item: Item) -> Bool { item.conversation.last.map { !unfolded.contains(Self.key($0)) } ?? false }

    mutating func arrange() {
        let blocked = Set(summaries.filter { $0.value.status == .blocked }.keys)
        let shown =
            blocked.isEmpty && search == nil
            ? entries
            : entries.filter { !blocked.contains(Self.key($0)) && search?.found.contains(Self.key($0)) ?? true }
        guard isGrouped else {
            items = shown.map { Item(entry: $0) }
            return
        }
        items = Self.conversations(shown.map { summary($0)?.thread ?? [] }).flatMap { indices in
            let head = Item(entry: shown[indices[0]], conversation: indices.count > 1 ? indices.map { shown[$0] } : [])
            return [head] + (isFolded(head) ? [] : indices.dropFirst().map { Item(entry: shown[$0], isReply: true) })
        }
    }

    /// Groups the messages that share a message ID, directly or through others. Order is kept throughout.
    static func conversations(_ ids: [[String]]) -> [[Int]] {
        var parent = Array(ids.indices)
        func root(_ index: Int) -> Int {
            var index = index
            while parent[index] != index {
                parent[index] = parent[parent[index]]
                index = parent[index]
            }
            return index
        }
        var firstWith: [String: Int] = [:]
        for (index, own) in ids.enumerated() {
            for id in own {
                let (mine, theirs) = (root(index), root(firstWith[id] ?? index))
                parent[max(mine, theirs)] = min(mine, theirs)
                firstWith[id] = firstWith[id] ?? index
            }
        }
        return Dictionary(grouping: ids.indices, by: root).sorted { $0.key < $1.key }.map(\.value)
    }

    func row(_ item: Item, width: Int, isSelected: Bool) -> Row {
        guard let summary = summary(item.entry) else { return Row() }
        let isUnread = (isFolded(item) ? item.conversation : [item.entry]).contains(where: \.isUnread)
        let marks =
            (isUnread ? "N" : item.entry.mark ?? " ") + (summary.burns ? "*" : " ")
        let isThisYear = Clock.format(summary.date, "%Y") == Clock.format(Clock.now, "%Y")
        let date =
            width >= 120
            ? Clock.minute(summary.date).fitted(to: 16)
            : Clock.format(summary.date, isThisYear ? "%b %d" : "%b'%y").fitted(to: 6)
        let sender = width >= 160 ? summary.from.fitted(to: 44) : summary.shortFrom.fitted(to: max(width / 4 - 2, 8))
        let prefix = item.isReply ? "  ↳ " : item.conversation.isEmpty ? "" : "(\(item.conversation.count)) "
        let look = Row.Look(isBold: isUnread, isReversed: isSelected)
        var statusLook = look
        if !isSelected { statusLook.foreground = Rendering.style(summary.status).color ?? -1 }
        let (start, status) = (" \(marks) \(date)  ", summary.status.rawValue.fitted(to: 9))
        let rest = " \(sender)  \(prefix)\(summary.markedSubject)".fitted(
            to: width - start.cellWidth - status.cellWidth)
        return Row(spans: [(start, look), (status, statusLook), (rest, look)])
    }
}
