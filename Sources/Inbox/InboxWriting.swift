import Maildir
import Octets
import Policy
import Read
import Send

/// The keys that write mail.
extension Inbox {
    static let answeringKeys: [Key] = "rgLf".map(Key.character) + [.control("f")]

    func write() throws {
        guard var composition = try addressed(try mailbox.writer.compose(in: list.folder), question: "To: ") else {
            return
        }
        guard let subject = try ui.ask("Subject: ") else { return }
        composition.setSubject(subject)
        try send(composition)
    }

    /// The draft that the cursor is on, or else the newest.
    func resume() throws {
        let selected = (try? selectedRow()).map(list.entry)
        let draft = selected.flatMap { $0.hasFlag(Entry.draftFlag) ? $0.path : nil }
        try send(try mailbox.writer.resume(draft))
    }

    /// - Parameter key: one of `answeringKeys`.
    func answer(_ reading: Reading, by key: Key) throws {
        try reading.requireAnythingToShow()
        let audiences: [(key: Key, audience: Answering.Audience)] = [
            (.character("r"), .sender), (.character("g"), .all), (.character("L"), .list),
        ]
        if let audience = audiences.first(where: { $0.key == key })?.audience {
            if try send(try mailbox.writer.composeReply(to: reading, audience: audience)) { try reading.markReplied() }
            return
        }
        let forward = try mailbox.writer.composeForward(of: reading, asAttachment: key == .control("f"))
        if let ready = try addressed(forward, question: "Forward to: "), try send(ready) { try reading.markForwarded() }
    }

    /// Returns nil if the user gives up. After a mistake, they get back what they typed.
    private func addressed(_ composition: Composition, question: String) throws -> Composition? {
        var typed = ""
        while let answer = try ui.ask(question, preset: typed, completer: completions), !answer.isEmpty {
            var addressed: Composition?
            try ui.attempt {
                var changed = composition
                try mailbox.writer.address(&changed, to: Writer.Addressing(list: answer))
                addressed = changed
            }
            if let addressed { return addressed }
            typed = answer
        }
        return nil
    }

    /// Returns the completions for the last entry of a list. A comma in quotes is part of a name.
    private func completions(of typed: String) throws -> [String] {
        var isQuoted = false
        var start = typed.startIndex
        for index in typed.indices {
            if typed[index] == "\"" { isQuoted.toggle() }
            if typed[index] == ",", !isQuoted { start = typed.index(after: index) }
        }
        let earlier = start == typed.startIndex ? "" : typed[..<start] + " "
        return try mailbox.correspondents(like: typed[start...].trimmed).map { earlier + $0 }
    }

    @discardableResult
    private func send(_ composition: Composition) throws -> Bool {
        let outcome = try mailbox.writer.send(composition, edits: true)
        if outcome == .sent { ui.tell("sent") }
        return outcome == .sent
    }
}
