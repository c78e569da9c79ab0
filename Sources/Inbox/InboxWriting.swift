import Maildir
import Model
import Octets
import Platform
import Policy
import Read
import Search
import Send

/// The keys that write mail.
extension Inbox {
    static let answeringKeys: [Key] = "rgLfI".map(Key.character) + [.control("f")]

    func write() throws {
        guard
            var composition = try addressed(
                try mailbox.writer.compose(
                    in: list.folders.count > 1 || saved != nil
                        ? (try? selectedRow()).map { list.entry(at: $0).folder } : list.folders[0]), question: "To: ")
        else {
            return
        }
        guard let subject = try ui.ask("Subject: ") else { return }
        composition.setSubject(subject)
        try send(composition)
    }

    /// Takes up the draft that the cursor is on, or else asks which.
    func resume() throws {
        var draft = (try? selectedRow()).map(list.entry).flatMap { $0.hasFlag(Entry.draftFlag) ? $0 : nil }
        if draft == nil, case let drafts = try mailbox.drafts(), drafts.count > 1 {
            let rows = drafts.map {
                Row(" \(Clock.minute($0.metadata.date))  \($0.shortTo.fitted(to: 22))  \($0.metadata.subject)")
            }
            guard let row = try ui.pick(among: rows, title: drafts.count.counting("draft")) else { return }
            draft = drafts[row].entry
        }
        try send(try mailbox.writer.resume(draft?.path))
    }

    private func answerInvitation(_ reading: Reading) throws {
        let organizer = try mailbox.writer.composeAnswer(.accept, toInvitationIn: reading).values("to").joined()
        let letter = try ui.answer(
            "Answer \(organizer): accept, tentative or decline?", choices: "[a/t/d]", among: "atd")
        guard let answer = InvitationAnswer.allCases.first(where: { $0.rawValue.first == letter }) else { return }
        guard
            try mailbox.writer.send(try mailbox.writer.composeAnswer(answer, toInvitationIn: reading), edits: false)
                == .sent
        else { return }
        try reading.markReplied()
        ui.tell("sent")
    }

    /// - Parameter key: one of `answeringKeys`.
    func answer(_ reading: Reading, by key: Key) throws {
        try reading.requireAnythingToShow()
        guard key != .character("I") else { return try answerInvitation(reading) }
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
