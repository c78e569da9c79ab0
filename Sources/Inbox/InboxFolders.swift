import Maildir
import Mailstore
import Model
import Octets
import Settings

/// The keys that open a folder, all inboxes or a saved search.
extension Inbox {
    private struct Choice {
        let name: String
        let row: Row
        let isOpen: Bool
        let open: () throws -> Void
    }

    func changeFolder() throws {
        let others = try choicesBesideFolders()
        guard let typed = try askForFolder("Open folder (Enter lists them): ", besides: others.map(\.name)) else {
            return
        }
        guard !["", "?"].contains(typed) else { return try chooseFolder() }
        let folders = try mailbox.folders()
        if folders.find(typed) == nil, let other = others.first(where: { $0.name == typed }) { return try other.open() }
        try open([try folders.existing(typed)])
    }

    func chooseFolder() throws {
        let folders = try mailbox.folderCounts().map { count in
            Choice(
                name: count.name.text, row: Row(count.line, count.unread > 0 ? .bold : .plain),
                isOpen: saved == nil && list.folders == [count.folder]
            ) { [self] in try open([count.folder]) }
        }
        let choices = try choicesBesideFolders() + folders
        guard !choices.isEmpty else { return ui.tell("there are no folders") }
        let row = try ui.pick(
            among: choices.map(\.row), title: folders.count.counting("folder"),
            start: choices.firstIndex(where: \.isOpen) ?? 0)
        if let row { try choices[row].open() }
    }

    /// Takes mutt's "=" before a name, and a name in any letter case.
    func askForFolder(_ question: String, besides others: [String] = []) throws -> String? {
        let names = try mailbox.folders().all.map { mailbox.name(of: $0).text.safeLine } + others
        let bare = { (typed: String) in typed.drop { "=+".contains($0) }.lowercased() }
        let answer = try ui.ask(question) { typed in
            (names.filter { $0.lowercased().hasPrefix(bare(typed)) }
                + names.filter { $0.lowercased().contains(bare(typed)) }).distinct
        }
        guard let answer, !names.contains(answer) else { return answer }
        return names.first { $0.lowercased() == bare(answer) } ?? String(answer.drop { "=+".contains($0) })
    }

    private func choicesBesideFolders() throws -> [Choice] {
        let inboxes = try mailbox.inboxes()
        let all = Choice(
            name: Self.allInboxes, row: Row("".fitted(to: 24) + Self.allInboxes),
            isOpen: saved == nil && list.folders == inboxes
        ) { [self] in try open(inboxes) }
        let searches = mailbox.settings.savedSearches.map { search in
            Choice(name: search.name, row: Row(search.line), isOpen: saved == search) { [self] in
                list.untagAll()
                try open(search)
            }
        }
        return (inboxes.count > 1 ? [all] : []) + searches
    }

    private func open(_ folders: [Maildir]) throws {
        saved = nil
        list.open(folders)
        cursor = Cursor()
        try arrange()
    }
}
