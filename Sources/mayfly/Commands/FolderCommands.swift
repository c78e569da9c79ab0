import Accounts
import Maildir
import Mailstore
import Model
import Octets
import Settings

extension Option {
    fileprivate static let create = Option("create", "make the folder if it is not there")
    fileprivate static let read = Option("read", "mark it read")
    fileprivate static let unread = Option("unread", "mark it unread")
    fileprivate static let flag = Option("flag", "flag it")
    fileprivate static let unflag = Option("unflag", "take its flag off")
}

let folderCommands: [Command] = [
    Command(
        name: "folders", summary: "list the folders, with their counts", options: [.json], example: "folders",
        inReader: .runsOutside, run: folders),
    Command(
        name: "folder create", operands: "FOLDER", summary: "make a folder, at the provider too",
        example: "folder create work/Clients"
    ) {
        try Syncing(try $0.profile(), nil).makeFolder($0.operands[0])
    },
    Command(
        name: "folder rename", operands: "FOLDER NAME", summary: "rename a folder, at the provider too",
        example: "folder rename Bills Invoices"
    ) {
        try Syncing(try $0.profile(), nil).renameFolder($0.operands[0], to: $0.operands[1])
    },
    Command(
        name: "folder remove", operands: "FOLDER", summary: "remove an empty folder, at the provider too",
        example: "folder remove Bills"
    ) {
        try Syncing(try $0.profile(), nil).removeFolder($0.operands[0])
    },
    Command(
        name: "move", operands: "MESSAGE... FOLDER", summary: "file messages in a folder", options: [.create, .json],
        example: "move 5f3a9c01 Receipts", inReader: .runsOutside, run: move),
    Command(
        name: "mark", operands: "MESSAGE...", summary: "mark messages read, unread or flagged",
        options: [.read, .unread, .flag, .unflag, .json], example: "mark 5f3a9c01 --unread --flag",
        inReader: .runsOutside, run: mark),
]

private func folders(_ call: Invocation) throws {
    let maildir = try call.existingMaildir()
    let (counts, skipped) = try FolderCount.all(in: maildir)
    if call.wantsJSON {
        try Output.print(
            json: counts.map {
                JSON([
                    "name": $0.name.text, "path": $0.folder.path, "total": $0.total, "unread": $0.unread,
                    "flagged": $0.flagged, "account": maildir.account(of: $0.folder)?.name,
                ])
            })
    } else {
        try Output.print(counts.map(\.line))
        // Scripts take each line for a folder.
        if Output.isTerminal { try Output.print(try call.profile().settings.savedSearches.map(\.line)) }
    }
    try call.requireNone(skipped: skipped)
}

private func move(_ call: Invocation) throws {
    let folders = try Folders(try call.existingMaildir())
    let typed = call.operands[call.operands.count - 1]
    let entries = try call.profile().locator.entries(call.operands.dropLast())
    var targets: [Maildir: Maildir] = [:]
    for source in entries.map(\.folder).distinct {
        let found = try folders.destination(typed, beside: source)
        guard found != nil || call.arguments.has(.create) else {
            let elsewhere = "'mayfly folders' lists them; one of another account starts with that account's name"
            throw Failure(
                .noSuchFile, "there is no folder '\(typed)'; --create makes it",
                hint: Result { try folders.existing(typed) }.failure?.hint ?? elsewhere)
        }
        targets[source] = try found ?? folders.place(for: typed, beside: source)
    }
    let target = { (folder: Maildir) in targets[folder] ?? folder }
    let leaving = try Filing.leavingAccount(entries, for: target)
    if !leaving.isEmpty { try Syncing(try call.profile(), try call.vault()).moveAcross(leaving, to: target) }
    let places = Set(leaving.map(\.place))
    try report(try Filing.move(entries.filter { !places.contains($0.place) }, to: target), call)
}

private func mark(_ call: Invocation) throws {
    let asked = [
        Entry.seenFlag: try call.arguments.choice(.read, or: .unread),
        Entry.flaggedFlag: try call.arguments.choice(.flag, or: .unflag),
    ]
    let flags = asked.compactMapValues { $0 }
    guard !flags.isEmpty else { throw call.arguments.misuse("'mark' needs --read, --unread, --flag or --unflag") }
    try report(try Filing.mark(try call.profile().locator.entries(call.operands), flags), call)
}

private func report(_ changes: [Filing.Change], _ call: Invocation) throws {
    guard call.wantsJSON else { return }
    let maildir = try call.profile().maildir
    try Output.print(jsonItems: changes.lazy.map { JSON($0.after.fields(in: maildir)) })
}
