import Maildir
import Mailstore
import Model
import Octets

/// The keys for folders, and for putting mail into them.
extension Inbox {
    static let filingKeys: [Key] = "sAdDFN".map(Key.character)

    func changeFolder() throws {
        guard let typed = try askForFolder("Open folder (Enter lists them): ") else { return }
        guard !["", "?"].contains(typed) else { return try chooseFolder() }
        try open(try mailbox.folders().existing(typed))
    }

    func chooseFolder() throws {
        let counts = try mailbox.folderCounts()
        guard !counts.isEmpty else { return ui.tell("there are no folders") }
        let menu = Menu(ui, title: counts.count.counting("folder"), hints: "q:Back  Enter:Open") { _ in
            counts.map { Row($0.line, $0.unread > 0 ? .bold : .plain) }
        }
        menu.cursor.place(
            at: counts.firstIndex { $0.folder == list.folder } ?? 0, count: counts.count, page: ui.screen.bodyHeight)
        var chosen: Maildir?
        try menu.run { key, row in
            chosen = key == .enter ? counts[row].folder : nil
            return chosen == nil ? .unknown : .done
        }
        if let chosen { try open(chosen) }
    }

    func fileTagged() throws {
        let choice = list.taggedChoice
        let prompt = "\(choice.entries.count) tagged: s save, A archive, d Trash, D shred, F flag, N unread"
        // A key is read even with no tags, or the key and a folder's name would act on the row under the cursor.
        var key = Key.tick
        while key == .tick { key = try ui.key(prompt: prompt) }
        if choice.entries.isEmpty, key == .character("s") { _ = try askForFolder("Nothing is tagged. Save to: ") }
        guard !choice.entries.isEmpty else { return ui.tell("nothing is tagged; t tags a message") }
        guard Self.filingKeys.contains(key) else { return ui.tell("\(key.name) does nothing with tagged mail") }
        try file(choice, by: key)
    }

    /// - Parameter key: one of `filingKeys`.
    func file(_ choice: ChosenMessages, by key: Key) throws {
        let folders = try mailbox.folders()
        switch key {
        case .character("s"):
            if let targets = try askForDestination(of: choice) { try move(choice) { targets[$0] ?? $0 } }
        case .character("A"): try move(choice) { folders.folder(for: .archive, beside: $0) }
        case .character("d"): try move(choice) { folders.folder(for: .trash, beside: $0) }
        case .character("D"): try shred(choice)
        default: try toggle(key == .character("F") ? Entry.flaggedFlag : Entry.seenFlag, on: try choice.unchanged())
        }
    }

    func undo() throws {
        guard let changes = undoable.last else { return ui.tell("there is nothing to undo") }
        let undone = try Filing.undo(changes)
        undoable.removeLast()
        try show(undone)
        if let row = undone.first.flatMap({ list.row(of: $0.after) }) { select(row) }
        let gone = changes.count - undone.count
        ui.tell("undone for \(undone.count.counting("message"))\(gone > 0 ? "; \(gone) had gone" : "")")
    }

    /// Returns false if the user thinks better of it.
    @discardableResult
    func shred(_ choice: ChosenMessages) throws -> Bool {
        let count = choice.entries.count
        let underCursor = count == 1 ? "this message" : "\(count) messages"
        let what = choice.isByTags ? count.counting("tagged message") : underCursor
        guard try ui.agrees("Shred \(what) for good\(try mailbox.reach(of: choice))?") else { return false }
        try mailbox.shred(choice)
        ui.tell("shredded \(count.counting("message"))")
        try refresh()
        return true
    }

    private func open(_ folder: Maildir) throws {
        list.open(folder)
        cursor = Cursor()
        try arrange()
    }

    /// Takes mutt's "=" before a name, and a name in any letter case.
    private func askForFolder(_ question: String) throws -> String? {
        let names = try mailbox.folders().all.map { mailbox.name(of: $0).text.safeLine }
        let bare = { (typed: String) in typed.drop { "=+".contains($0) }.lowercased() }
        let answer = try ui.ask(question) { typed in
            (names.filter { $0.lowercased().hasPrefix(bare(typed)) }
                + names.filter { $0.lowercased().contains(bare(typed)) }).distinct
        }
        guard let answer, !names.contains(answer) else { return answer }
        return names.first { $0.lowercased() == bare(answer) } ?? String(answer.drop { "=+".contains($0) })
    }

    /// Returns a destination for each folder that the messages are in, since a name means another folder in each
    /// account.
    private func askForDestination(of choice: ChosenMessages) throws -> [Maildir: Maildir]? {
        guard let typed = try askForFolder("Save to: "), !typed.isEmpty else { return nil }
        let folders = try mailbox.folders()
        let sources = choice.entries.map(\.folder).distinct
        let found = try sources.map { try folders.destination(typed, beside: $0) }
        guard try !found.contains(nil) || ui.agrees("Make the folder \(typed)?") else { return nil }
        return Dictionary(
            uniqueKeysWithValues: try zip(sources, found).map { ($0, try $1 ?? folders.place(for: typed, beside: $0)) })
    }

    private func move(_ choice: ChosenMessages, to destination: (Maildir) -> Maildir) throws {
        let entries = try choice.unchanged()
        let targets = Dictionary(uniqueKeysWithValues: entries.map(\.folder).distinct.map { ($0, destination($0)) })
        let changes = try Filing.move(entries) { targets[$0.folder] ?? destination($0.folder) }.filter { !$0.isNothing }
        guard let name = changes.first.map({ mailbox.name(of: $0.after.folder).text }) else {
            return ui.tell(
                "it is in \(entries.first.map { mailbox.name(of: $0.folder).text } ?? "") already; D shreds for good")
        }
        undoable.append(changes)
        try show(changes)
        ui.tell("moved \(changes.count.counting("message")) to \(name); u undoes")
    }

    /// Several all end up alike.
    private func toggle(_ flag: Character, on entries: [Entry]) throws {
        let changes = try Filing.mark(entries, [flag: !entries.allSatisfy { $0.hasFlag(flag) }]).filter {
            !$0.isNothing
        }
        undoable.append(changes)
        try show(changes)
    }

    private func show(_ changes: [Filing.Change]) throws {
        try keepingSelection {
            list.note(changes.map { ($0.before, $0.after) })
            try arrange()
        }
    }
}
