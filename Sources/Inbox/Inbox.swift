import Maildir
import Model
import Octets
import Platform
import Policy
import Workflows

/// The full-screen inbox.
public final class Inbox {
    private static let batchSize = 1024

    private let desk: Desk
    private let mailbox: Mailbox
    private let veil: Veil.Grain?
    private let consent: Burning.Consent
    private var list: MessageList
    private var cursor = Cursor()

    /// - Parameter open: given whom to speak to, opens the mailbox.
    public static func run(
        on terminal: Terminal, veil: Veil.Grain?, consent: Burning.Consent, idleSeconds: Int,
        open: (any Person) throws -> Mailbox
    ) throws {
        try Screen.run(on: terminal) { screen in
            let desk = Desk(screen, idleSeconds: idleSeconds)
            let mailbox = try open(desk)
            desk.isLocked = { mailbox.isLocked }
            // The desk and the mailbox hold each other, and the mailbox has views to close.
            defer { desk.isLocked = { false } }
            try Inbox(desk, mailbox, veil: veil, consent: consent).run()
        }
    }

    private init(_ desk: Desk, _ mailbox: Mailbox, veil: Veil.Grain?, consent: Burning.Consent) {
        (self.desk, self.mailbox, self.veil, self.consent) = (desk, mailbox, veil, consent)
        list = MessageList(mailbox)
    }

    private var selected: MessageList.Item? {
        list.items.indices.contains(cursor.index) ? list.items[cursor.index] : nil
    }

    private func run() throws {
        try list.reload()
        try desk.showing { [unowned self] in
            draw(message: $0)
        } during: {
            while true {
                do {
                    let key = try desk.key()
                    if key == .character("q") || key == .character("x") { return }
                    try desk.attempt { try handle(key) }
                } catch is Desk.Idle {
                    try desk.blank()
                }
            }
        }
    }

    private func handle(_ key: Key) throws {
        if cursor.move(by: key, count: list.items.count, page: desk.screen.bodyHeight) { return }
        switch key {
        case .character("?"): try desk.show(Help.inbox, title: "Help")
        case .character("m"): try write()
        case .character("/"), .character("l"): try search()
        case .character("o"): try keepingSelection { try group(!list.isGrouped) }
        case .enter:
            guard let item = selected else { break }
            if list.isFolded(item) { list.toggleFold(item) } else { try read(list.entry(of: item)) }
        case .character("v"): if let item = selected { list.toggleFold(item) }
        case .character(let command): if let item = selected { try act(command, on: list.entry(of: item)) }
        default: break
        }
        if try mailbox.hasChanged() { try keepingSelection(refresh) }
    }

    /// The commands that work both on a row and on an open message. True if the message should now be closed.
    @discardableResult
    private func act(_ command: Character, on entry: Entry, reading: Reading? = nil) throws -> Bool {
        switch command {
        case "r", "g":
            try reply(to: try reading ?? mailbox.read(entry), toAll: command == "g")
            return false
        case "N":
            try mailbox.toggleSeen(entry)
            return false
        case "d":
            guard try desk.agrees("Shred this message for good?") else { return false }
            try mailbox.shred(entry)
            return true
        case "a":
            for outcome in try mailbox.importKeys(from: entry) { desk.tell(outcome) }
        case "B":
            guard let author = try list.summary(entry).flatMap(mailbox.author) else {
                desk.tell("only a contact who signed a message can be blocked")
                return false
            }
            guard try desk.agrees("Block \(author.label)?") else { return false }
            try mailbox.block(author)
        default: return false
        }
        list.forgetSummaries()
        try keepingSelection(refresh)
        return true
    }

    private func read(_ entry: Entry) throws {
        let reading = try mailbox.read(entry)
        let wasLocked = desk.isLocked
        desk.isLocked = { wasLocked() || reading.isViewWiped }
        defer {
            desk.isLocked = wasLocked
            list.forgetSummary(of: entry)
            try? reading.closeView()
        }
        let pager = try Pager(desk, reading, veil: veil)
        while let command = try pager.run(hints: "r:Reply  d:Shred  ", closingOn: "rgdaB") {
            var isDone = false
            try desk.attempt { isDone = try act(command, on: entry, reading: reading) }
            if isDone { return }
        }
        try reading.closeView()
        switch try reading.end(consent: consent, ask: { try wantsBurning(reading) }) {
        case .seen: break
        case .kept(.unshown(let unshown)): desk.tell("kept, since \(unshown.description); d shreds it")
        case .kept: desk.tell("kept")
        case .burned(let fileStays): desk.tell(fileStays ? "burned; the file stays, since it holds more" : "burned")
        }
    }

    private func wantsBurning(_ reading: Reading) throws -> Bool {
        while true {
            let answer = try desk.choose("Burn, keep or reply? [B/k/r]", among: "bkr", default: "b")
            guard answer == "r" else { return answer == "b" }
            try desk.attempt { try reply(to: reading, toAll: false) }
        }
    }

    private func reply(to reading: Reading, toAll: Bool) throws {
        try reading.requireAnythingToShow()
        if try send(try mailbox.writer.composeReply(to: reading, audience: toAll ? .all : .sender)) {
            try reading.markReplied()
        }
    }

    private func write() throws {
        guard let to = try desk.ask("To: "), !to.isEmpty else { return }
        let names = to.split(separator: ",").map(\.trimmed)
        var addressing = Writer.Addressing()
        addressing.to = names
        guard let subject = try desk.ask("Subject: ") else { return }
        var composition = try mailbox.writer.compose(subject: subject)
        try mailbox.writer.address(&composition, to: addressing)
        try send(composition)
    }

    @discardableResult
    private func send(_ composition: Composition) throws -> Bool {
        let wasSent = try desk.suspended { try mailbox.writer.send(composition, edits: true) == .sent }
        if wasSent { desk.tell("sent") }
        return wasSent
    }

    private func search() throws {
        guard let text = try desk.ask("Search: ") else { return }
        list.search = text.isEmpty ? nil : (text, try find(text))
        list.arrange()
        cursor = Cursor()
    }

    private func find(_ text: String) throws -> Set<MessagePlace> {
        let query: Query
        do { query = try Query(parsing: text) } catch { throw error.failure(in: text) }
        var found: Set<MessagePlace> = []
        let isComplete = try desk.work("searching", total: list.messageCount) { progress in
            try mailbox.find(query, progress: progress) { found.formUnion($0.map(\.entry.place)) }
        }
        if !isComplete { desk.tell("stopped: only the newest messages were searched") }
        return found
    }

    private func group(_ isGrouped: Bool) throws {
        let unknown = isGrouped ? list.unthreaded : []
        let isComplete = try desk.work("finding conversations", total: unknown.count) { progress in
            for (number, batch) in unknown.batches(of: Self.batchSize).enumerated() {
                try progress(number * Self.batchSize)
                list.load(places: batch)
            }
        }
        list.isGrouped = isGrouped && isComplete
        if !unknown.isEmpty { list.sort() }
        list.arrange()
    }

    private func refresh() throws {
        try list.reload()
        if list.isGrouped { try group(true) }
    }

    /// New mail must not move the cursor off the message that the next key will act on.
    private func keepingSelection(_ change: () throws -> Void) throws {
        let before = selected.map(list.entry)
        try change()
        let index = before.flatMap(list.index)
        cursor.place(at: index ?? cursor.index, count: list.items.count, page: desk.screen.bodyHeight)
    }

    private func draw(message: String) {
        let (screen, page) = (desk.screen, desk.screen.bodyHeight)
        repeat {
            cursor.place(at: cursor.index, count: list.items.count, page: page)
        } while list.load(list.items.dropFirst(cursor.top).prefix(page))
        let body = list.items.indices.dropFirst(cursor.top).prefix(page).map {
            list.row(list.items[$0], width: screen.width, isSelected: $0 == cursor.index)
        }
        let facts = [
            list.messageCount.counting("message"), "\(list.unreadCount) unread",
            list.isGrouped ? "by conversation" : nil,
            list.search.map { "\($0.found.count) with '\($0.text.safeLine)'" },
        ]
        screen.draw(
            hints: "q:Quit  Enter:Read  m:Write  r:Reply  d:Shred  /:Search  o:Threads  ?:Help",
            body: body.isEmpty ? [Row(), Row(list.search == nil ? "  No mail yet." : "  Nothing was found.")] : body,
            status:
                "mayfly: \(Files.name(of: mailbox.path).safeLine)  [\(facts.compactMap { $0 }.joined(separator: ", "))]",
            message: message)
    }
}
