import Keys
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Read
import Search

/// The keys that file, flag, tag and delete mail.
extension Inbox {
    static let filingKeys: [Key] = "sAdDFN+|".map(Key.character)

    func fileTagged() throws {
        let choice = list.taggedChoice
        let prompt =
            "\(choice.entries.count) tagged: s save, A archive, d Trash, D shred, F flag, N unread, + tags, | pipe"
        // A key is read even with no tags, or the key and a folder's name would act on the row under the cursor.
        var key = Key.tick
        try ui.screen.takingInterrupt {
            while key == .tick { key = ui.bindings.meaning(of: try ui.key(prompt: prompt)) }
        }
        guard key != .cancel else { return }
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
        case .character("+"): try changeTags(of: choice)
        case .character("|"): try pipe(choice)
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

    private func changeTags(of choice: ChosenMessages) throws {
        let names = list.tags.messages.keys.sorted()
        let answer = try ui.ask("Tags (add, or -remove): ") { typed in
            let start =
                typed.split(separator: " ", omittingEmptySubsequences: false).last?.drop { "+-".contains($0) } ?? ""
            return names.filter { $0.hasPrefix(start) }.map { typed + $0.dropFirst(start.count) }
        }
        guard let words = answer?.split(separator: " "), !words.isEmpty else { return }
        try mailbox.changeTags(
            try TagChange(words.map { $0.hasPrefix("+") || $0.hasPrefix("-") ? String($0) : "+\($0)" }), of: choice)
        try refresh()
    }

    /// The command is not confined, since its whole use is to write files, as `git am` does.
    private func pipe(_ choice: ChosenMessages) throws {
        guard let command = try ui.ask("Pipe plaintext to: "), !command.isEmpty else { return }
        let mails = try choice.unchanged().map { try mailbox.read($0) }
        for reading in mails { try reading.requireOpened() }
        guard !mails.contains(where: \.mail.holdsEphemeralLetter) else {
            return ui.tell("a letter that burns or expires is not piped, since the command could keep it")
        }
        let encrypted = mails.count { $0.mail.readable.contains(where: \.provenance.isEncrypted) }
        guard
            try encrypted == 0
                || ui.agrees("\(encrypted.counting("message")) came encrypted. Let the command write it to a disk?")
        else { return }
        let mbox = try Spool.holding { output in
            for reading in mails.sorted(by: { $0.mail.placeInSeries < $1.mail.placeInSeries }) {
                try reading.writeAsMbox(to: output)
            }
        }
        let status = try ui.lendingTerminal {
            let status = try ThisProcess.leavingTerminalSignals {
                try Subprocess.feed(Subprocess.shell(command), environment: Environment.all, input: mbox)
            }
            _ = try Terminal()?.ask("mayfly: press Enter to go back ")
            return status ?? 0
        }
        ui.tell(status == 0 ? "piped \(mails.count.counting("message"))" : "the command ended with status \(status)")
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
        let changes = try Filing.move(entries) { targets[$0] ?? destination($0) }.filter { !$0.isNothing }
        let name = changes.map { mailbox.name(of: $0.after.folder).text }.distinct.joined(separator: " and ")
        guard !changes.isEmpty else {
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
