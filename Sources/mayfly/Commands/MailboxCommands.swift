import Bridge
import Keys
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Read
import Search
import View

extension Option {
    fileprivate static let plaintext = Option("plaintext", "required, to show that you mean it")
    fileprivate static let burnLettersToo = Option("all", "burn letters too")
}

let mailboxCommands: [Command] = [
    mountCommand,

    Command(
        name: "shred", operands: "MESSAGE...", summary: "destroy messages without reading them",
        example: "shred 5f3a9c01", inReader: .runsOutside
    ) { call in
        let vault = try call.vault()
        let profile = try call.profile()
        try Deleter(profile, vault).shred(try profile.locator.locate(all: call.operands))
    },
    Command(
        name: "sweep", summary: "remove stale views, and spent or long expired letters", options: [.blocked, .json],
        example: "sweep", run: sweep),
    Command(
        name: "export", operands: "DEST", summary: "write all readable mail to an ordinary maildir",
        options: [.plaintext, .burnLettersToo, .query, .folder, .json], example: "export ~/Plain --plaintext",
        run: export),
]

private func sweep(_ call: Invocation) throws {
    var removed: [JSON] = []
    func report(_ path: String, _ reason: String) throws {
        if call.wantsJSON {
            removed.append(JSON(["path": path, "reason": reason]))
        } else {
            try Output.print("removed \(path.safeLine) (\(reason))")
        }
    }
    for path in try ViewRoot.sweep() { try report(path, "stale view") }
    let skipped = try Sweeper(try call.profile(), try call.vault()).sweep(
        includingBlocked: call.arguments.has(.blocked)
    ) {
        try report($0.path, $1.rawValue)
    }
    if call.wantsJSON { try Output.print(json: removed) }
    try call.requireNone(skipped: skipped)
}

private func export(_ call: Invocation) throws {
    guard call.arguments.has(.plaintext) else {
        throw call.arguments.misuse("'export' writes your mail unsealed, and needs --plaintext to say that you mean it")
    }
    var selection = try call.selection()
    selection.includesBlocked = true
    let vault = try call.vault()
    let export = try Export(
        try call.profile(), to: call.operands[0], includesBurnLetters: call.arguments.has(.burnLettersToo))
    let summary = try export.run(selection, with: vault)
    if call.wantsJSON {
        let omitted = summary.omitted.map { JSON(["name": $0.entry.name, "path": $0.entry.path, "reason": $0.reason]) }
        try Output.print(
            json: JSON(["exported": summary.exported, "left_out": omitted, "failed": summary.failures.count]))
    } else {
        try Output.print(summary.omitted.map { "left out \($0.entry.path.safeLine) (\($0.reason))" })
        try Output.print(
            "\(summary.exported) exported, \(summary.omitted.count) left out, \(summary.failures.count) failed")
    }
    if summary.omitted.contains(where: { $0.reason == "burn" }) { call.console.tell("--all exports burn letters too") }
    if try !call.profile().providers.isEmpty {
        call.console.tell("your providers still have their mail, so syncing this copy with one would double it")
    }
    for failure in summary.failures.dropFirst() { call.console.tell(failure.what) }
    if let first = summary.failures.first { throw first }
}
