import Maildir
import Model
import Octets
import Workflows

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
        name: "move", operands: "MESSAGE... FOLDER", summary: "file messages in a folder", options: [.create, .json],
        example: "move 5f3a9c01 Receipts", inReader: .runsOutside, run: move),
    Command(
        name: "mark", operands: "MESSAGE...", summary: "mark messages read, unread or flagged",
        options: [.read, .unread, .flag, .unflag, .json], example: "mark 5f3a9c01 --unread --flag",
        inReader: .runsOutside, run: mark),
]

private func folders(_ call: Invocation) throws {
    let (counts, skipped) = try FolderCount.all(in: try call.existingMaildir())
    if call.wantsJSON {
        try Output.print(
            json: counts.map {
                JSON([
                    "name": $0.name.text, "path": $0.folder.path, "total": $0.total, "unread": $0.unread,
                    "flagged": $0.flagged,
                ])
            })
    } else {
        try Output.print(counts.map(\.line))
    }
    try call.requireNone(skipped: skipped)
}

private func move(_ call: Invocation) throws {
    let folders = try Folders(try call.existingMaildir())
    let typed = call.operands[call.operands.count - 1]
    let destination: Maildir
    if call.arguments.has(.create) {
        destination = try folders.find(typed) ?? folders.place(for: typed)
    } else {
        do { destination = try folders.destination(typed) ?? folders.existing(typed) } catch let failure as Failure
            where failure.kind == .noSuchFile
        {
            throw Failure(.noSuchFile, "\(failure.what); --create makes it", hint: failure.hint)
        }
    }
    let entries = try call.account().locator.entries(call.operands.dropLast())
    try report(try Filing.move(entries) { _ in destination }, call)
}

private func mark(_ call: Invocation) throws {
    let asked = [
        Entry.seenFlag: try call.arguments.choice(.read, or: .unread),
        Entry.flaggedFlag: try call.arguments.choice(.flag, or: .unflag),
    ]
    let flags = asked.compactMapValues { $0 }
    guard !flags.isEmpty else { throw call.arguments.misuse("'mark' needs --read, --unread, --flag or --unflag") }
    try report(try Filing.mark(try call.account().locator.entries(call.operands), flags), call)
}

private func report(_ changes: [Filing.Change], _ call: Invocation) throws {
    guard call.wantsJSON else { return }
    let maildir = try call.account().maildir
    try Output.print(jsonItems: changes.lazy.map { JSON($0.after.fields(in: maildir)) })
}
