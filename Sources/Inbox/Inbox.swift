import Maildir
import Mailstore
import Model
import Octets
import Platform
import Policy
import Search
import Settings

/// The full-screen inbox: its rows, and the keys that choose among them.
public final class Inbox {
    /// It does not wait for more unopened messages than this to make trees, unless it is asked to.
    private static let mostOpenedUnasked = 10_000
    private static let batchSize = 1024
    static let allInboxes = "All inboxes"

    let ui: TerminalUI
    let mailbox: Mailbox
    let veil: Veil.Grain?
    let consent: Burning.Consent
    var list: MessageList
    var cursor = Cursor()
    /// What `u` takes back, the latest last.
    var undoable: [[Filing.Change]] = []
    /// `saved` is set while a saved search is open in place of a folder.
    var saved: SavedSearch?
    private var wantsThreads = true
    /// Whether a key may have changed the mail since the last sync began.
    private var hasActed = false

    /// - Parameter open: given whom to speak to, opens the mailbox.
    public static func run(
        on terminal: Terminal, veil: Veil.Grain?, consent: Burning.Consent, idleSeconds: Int,
        open: (any UserInterface) throws -> Mailbox
    ) throws {
        try Screen.run(on: terminal) { screen in
            let ui = TerminalUI(screen, idleSeconds: idleSeconds)
            let mailbox = try open(ui)
            ui.isLocked = { mailbox.isLocked }
            ui.bindings = KeyBindings(mailbox.settings.keyBindings, complain: ui.tell)
            // The interface and the mailbox hold each other, and the mailbox has views to close.
            defer { ui.isLocked = { false } }
            try Inbox(ui, mailbox, veil: veil, consent: consent).run()
        }
    }

    private init(_ ui: TerminalUI, _ mailbox: Mailbox, veil: Veil.Grain?, consent: Burning.Consent) throws {
        self.ui = ui
        self.mailbox = mailbox
        self.veil = veil
        self.consent = consent
        list = try MessageList(mailbox)
    }

    /// The row that the cursor is on.
    func selectedRow() throws -> Int {
        guard cursor.index < list.count else { throw Failure(.usage, "there is no message here", hint: "") }
        return cursor.index
    }

    func select(_ row: Int) { cursor.place(at: row, count: list.count, page: ui.screen.bodyHeight) }

    private func run() throws {
        try mailbox.sync.start()
        defer { if hasActed { mailbox.sync.startLast() } }
        try list.reload(forDrawingOnly: true)
        try ui.showing { [unowned self] in
            draw(message: $0)
        } during: {
            try arrange()
            // The other folders are read while the user looks at this one.
            draw(message: "")
            if try !list.complete() { try refresh() }
            while true {
                do {
                    let key = ui.bindings.meaning(of: try ui.key())
                    if key == .character("q") || key == .character("x") { return }
                    try ui.attempt { try handle(key) }
                } catch is TerminalUI.Idle { try ui.blank() }
            }
        }
    }

    private func handle(_ key: Key) throws {
        if key == .character("G"), mailbox.sync.hasAccounts {
            hasActed = false
            return try mailbox.sync.start()
        }
        if cursor.move(by: key, count: list.count, page: ui.screen.bodyHeight) { return }
        hasActed = hasActed || key != .tick
        switch key {
        // The folders are checked between keys, so that listing a large folder never holds one up.
        case .tick:
            try mailbox.sync.check()
            if try mailbox.hasChanged() { try refresh() }
        case .character("?"): try ui.show(Help.inbox + ui.bindings.lines, title: "Help")
        case .enter: try list.line(at: try selectedRow()).count > 1 ? fold() : read()
        case .tab: try selectNextUnread()
        case .character("c"): try changeFolder()
        case .character("y"): try chooseFolder()
        case .character("/"): try search(everywhere: true)
        case .character("l"): try search(everywhere: false)
        case .character("o"):
            wantsThreads = !list.isThreaded
            try keepingSelection { try arrange(isAsked: true) }
        case .character("v"): try fold()
        case .character("V") where list.isThreaded: try keepingSelection { list.toggleAllFolds() }
        case .character("m"): try write()
        case .character("R"): try resume()
        case .character("t"):
            list.toggleTag(at: try selectedRow())
            select(cursor.index + 1)
        case .character("T"): try tagByQuery()
        case .control("t"): list.untagAll()
        case .character(";"): try fileTagged()
        case .character("u"): try undo()
        case .control("d"):
            guard list.isThreaded else { return ui.tell("o shows the conversations first") }
            try file(list.conversation(at: try selectedRow()), by: .character("d"))
        case _ where Self.filingKeys.contains(key):
            try file(list.choice(at: try selectedRow()), by: key)
        case _ where Self.answeringKeys.contains(key):
            try answer(try mailbox.read(list.entry(at: try selectedRow())), by: key)
        case .character("a"), .character("B"): try changeContact(by: key)
        default: ui.tellUnbound(key)
        }
    }

    private func selectNextUnread() throws {
        let rows = Array(0..<list.count)
        guard let row = (rows.dropFirst(cursor.index + 1) + rows.prefix(cursor.index + 1)).first(where: list.hasUnread)
        else {
            return ui.tell("nothing here is unread")
        }
        select(row)
    }

    private func fold() throws {
        let row = try selectedRow()
        try keepingSelection { if !list.toggleFold(at: row) { ui.tell("it is in no conversation") } }
    }

    private func search(everywhere: Bool) throws {
        guard let text = try ui.ask(everywhere ? "Search all folders: " : "Limit to: ") else { return }
        if let saved, !everywhere { return try open(saved, limit: text) }
        let found = text.isEmpty ? nil : try find(try Query(typed: text), in: everywhere ? nil : list.folders)
        saved = nil
        try show(found, by: text, everywhere: everywhere)
    }

    func open(_ search: SavedSearch, limit: String = "") throws {
        let found = try find(.all([.term(.saved(search.name)), try Query(typed: limit)]), in: nil)
        saved = search
        try show(found, by: limit, everywhere: true)
    }

    private func show(_ found: Set<MessagePlace>?, by text: String, everywhere: Bool) throws {
        if try mailbox.hasChanged() { try list.reload() }
        list.narrow(to: found, by: text, everywhere: everywhere)
        try arrange()
        cursor = Cursor()
    }

    private func tagByQuery() throws {
        guard let text = try ui.ask("Tag: "), !text.isEmpty else { return }
        let before = list.taggedCount
        list.tag(try find(try Query(typed: text), in: list.search?.isEverywhere == true ? nil : list.folders))
        if list.taggedCount == before { ui.tell("nothing more was tagged") }
    }

    private func find(_ query: Query, in folders: [Maildir]?, tellsGaps: Bool = true) throws -> Set<MessagePlace> {
        var found: Set<MessagePlace> = []
        let isComplete = try ui.work("searching") { progress in
            try mailbox.find(query, in: folders, tellsGaps: tellsGaps, progress: progress) { found.formUnion($0) }
        }
        if !isComplete { ui.tell("stopped: only the newest messages were searched") }
        return found
    }

    /// Makes the rows, as trees if they are wanted and not too long in coming.
    func arrange(isAsked: Bool = false) throws {
        let unknown = wantsThreads ? list.unthreaded() : []
        guard !unknown.isEmpty else { return list.arrange(threaded: wantsThreads) }
        list.arrange(threaded: false)
        guard isAsked || unknown.count <= Self.mostOpenedUnasked else { return }
        wantsThreads = try ui.work("finding conversations", total: unknown.count) { progress in
            for (number, batch) in unknown.batches(of: Self.batchSize).enumerated() {
                try progress(number * Self.batchSize)
                list.open(unthreaded: batch)
            }
        }
        list.arrange(threaded: wantsThreads)
    }

    func refresh() throws {
        try keepingSelection {
            if let saved, let limit = list.search?.text {
                let query = Query.all([.term(.saved(saved.name)), try Query(typed: limit)])
                list.narrow(to: try find(query, in: nil, tellsGaps: false), by: limit, everywhere: true)
            }
            try list.reload()
            try arrange()
        }
    }

    /// New mail must not move the cursor off the message that the next key will act on.
    func keepingSelection(_ change: () throws -> Void) throws {
        let index = cursor.index
        let before = index < list.count ? list.bookmark(at: index) : nil
        try change()
        select(before.flatMap(list.row) ?? index)
    }

    /// Opening rows may rearrange them. The cursor then stays on its message, if that has been shown.
    private func loadRowsInSight() -> Range<Int> {
        select(cursor.index)
        while true {
            let rows = cursor.top..<min(cursor.top + ui.screen.bodyHeight, list.count)
            let selected = (try? selectedRow()).map(list.line)
            guard list.load(rows: rows) else { return rows }
            select(selected.flatMap { $0.summary == nil ? nil : list.row(of: $0.entry) } ?? cursor.index)
        }
    }

    private func draw(message: String) {
        let screen = ui.screen
        let shown = loadRowsInSight()
        let body = shown.map { Row(list.line(at: $0), width: screen.width, isSelected: $0 == cursor.index) }
        let facts = [
            list.search.flatMap { $0.text.isEmpty ? nil : "\(list.messageCount) with '\($0.text.safeLine)'" }
                ?? list.messageCount.counting("message"),
            "\(list.unreadCount) unread", list.taggedCount > 0 ? "\(list.taggedCount) tagged" : nil,
            list.isThreaded ? nil : "no threads",
        ]
        let open = list.folders.count > 1 ? Self.allInboxes : mailbox.name(of: list.folders[0]).text
        let place = (saved?.name ?? (list.search?.isEverywhere == true ? "all folders" : open)).safeLine
        screen.draw(
            hints: "q:Quit  m:Write  r:Reply  d:Trash  s:Save  u:Undo  c:Folder  /:Search  ?:Help",
            body: body.isEmpty ? [Row(), Row(list.search == nil ? "  No mail here." : "  Nothing was found.")] : body,
            status: "mayfly: \(place)  [\((facts.compactMap { $0 } + mailbox.sync.facts).joined(separator: ", "))]",
            message: message)
    }
}
