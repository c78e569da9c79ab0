import Maildir
import Model
import Octets
import Policy
import Read

/// Reading from the inbox, one message after another.
extension Inbox {
    private static let nextKeys: [Key] = [.character("J"), .right]
    private static let previousKeys: [Key] = [.character("K"), .left]

    func read() throws {
        while let next = try readSelected(), let row = list.row(of: next) { select(row) }
    }

    /// - Parameter key: a, or B.
    func changeContact(by key: Key) throws {
        let line = list.line(at: try selectedRow())
        if key == .character("a") {
            try mailbox.importKeys(from: line.entry).forEach(ui.tell)
        } else {
            guard let author = try line.summary.flatMap(mailbox.author) else {
                return ui.tell("only a contact who signed a message can be blocked")
            }
            guard try ui.agrees("Block \(author.label)?") else { return }
            try mailbox.block(author)
        }
        list.forgetSummaries()
        try refresh()
    }

    /// Returns the message to read next, if the user asks for one.
    private func readSelected() throws -> Entry? {
        let entry = list.entry(at: cursor.index)
        let reading = try mailbox.read(entry)
        let wasLocked = ui.isLocked
        ui.isLocked = { wasLocked() || reading.isViewWiped }
        defer {
            ui.isLocked = wasLocked
            try? reading.closeView()
        }
        let key = try page(through: reading)
        let next = key.flatMap(neighbour)
        try reading.closeView()
        if key == .character("D") { return nil }
        if let key, [.character("a"), .character("B")].contains(key) {
            try changeContact(by: key)
            return nil
        }
        guard try end(reading, of: entry), let key else { return next }
        if key == .character("R") { try resume() }
        guard Self.filingKeys.contains(key) else { return next }
        let current = list.entry(at: try selectedRow())
        if key != .character("N") || !current.isUnread { try file(ChosenMessages(current, as: reading), by: key) }
        return nil
    }

    /// Returns the key that ends the reading, or nil for a plain close.
    private func page(through reading: Reading) throws -> Key? {
        let pager = try Pager(ui, reading, veil: veil)
        let keys = Self.filingKeys + Self.answeringKeys + Self.nextKeys + Self.previousKeys + "aBR".map(Key.character)
        while let key = try pager.run(hints: "J:Next  r:Reply  f:Forward  d:Trash  ", closingOn: keys) {
            var isDone = false
            try pager.behindQuestions {
                try ui.attempt { isDone = try act(on: reading, by: key) }
            }
            if isDone { return key }
        }
        return nil
    }

    /// Does what can be done while the message is open. True if it is now to be closed.
    private func act(on reading: Reading, by key: Key) throws -> Bool {
        let choice = ChosenMessages(list.entry(at: cursor.index), as: reading)
        switch key {
        case _ where Self.answeringKeys.contains(key): try answer(reading, by: key)
        case .character("D"): return try shred(choice)
        case .character("+"), .character("|"): try file(choice, by: key)
        case .character("F"):
            try file(choice, by: key)
            ui.tell(list.entry(at: cursor.index).hasFlag(Entry.flaggedFlag) ? "flagged" : "no longer flagged")
        case _ where (Self.nextKeys + Self.previousKeys).contains(key) && neighbour(key) == nil:
            ui.tell(Self.nextKeys.contains(key) ? "this is the last message" : "this is the first message")
        default: return true
        }
        return false
    }

    private func neighbour(_ key: Key) -> Entry? {
        let row = cursor.index + (Self.nextKeys.contains(key) ? 1 : Self.previousKeys.contains(key) ? -1 : 0)
        return row != cursor.index && (0..<list.count).contains(row) ? list.entry(at: row) : nil
    }

    /// Marks it seen, or burns it. False if it has gone by that.
    private func end(_ reading: Reading, of entry: Entry) throws -> Bool {
        switch try reading.end(consent: consent, ask: { try wantsBurning(reading, byDefault: $0) }) {
        case .seen: break
        case .kept(.unshown(let unshown)): ui.tell("kept, since \(unshown.description); D shreds it")
        case .kept: ui.tell("kept")
        case .burned(let fileStays):
            ui.tell(fileStays ? "burned; the file stays, since it holds more" : "burned")
            list.forgetSummary(of: entry)
            try refresh()
            return fileStays && list.row(of: entry) == cursor.index
        }
        // Opening it may have brought a contact's new key.
        list.forgetSummary(of: entry)
        try keepingSelection {
            list.note(reading.marked.map { [(entry, $0)] } ?? [])
            try arrange()
        }
        return list.row(of: entry) == cursor.index
    }

    private func wantsBurning(_ reading: Reading, byDefault: Bool) throws -> Bool {
        while true {
            let choice = try ui.choose(
                "Burn, keep or reply? [\(byDefault ? "B/k" : "b/K")/r]", among: "bkr", default: byDefault ? "b" : "k")
            guard choice == "r" else { return choice == "b" }
            try ui.attempt { try answer(reading, by: .character("r")) }
        }
    }
}
