import Keys
import Maildir
import Model
import Octets
import Platform
import View
import Workflows

extension Option {
    static let blocked = Option("blocked", "include the letters of blocked contacts")
    fileprivate static let unread = Option("unread", "only unread mail")
    fileprivate static let from = Option("from", .one("CONTACT"), "only mail from this contact")
    fileprivate static let limit = Option("limit", .one("N"), "only the newest N")
    fileprivate static let filters: [Option] = [.unread, .from, .limit, .blocked]
    fileprivate static let reader = Option("with", .one("CMD"), "the mail reader; {} stands for the maildir")
    fileprivate static let plaintext = Option("plaintext", "required, to show that you mean it")
    fileprivate static let burnLettersToo = Option("all", "burn letters too")
}

let mailboxCommands: [Command] = [
    Command(
        name: "list", summary: "list the mail, newest first", options: Option.filters + [.json],
        example: "list --unread --limit 20", inReader: .runsOutside, run: list),
    Command(
        name: "search", operands: "WORD...", summary: "list the mail that holds all of these words",
        options: Option.filters + [.json], example: "search invoice march", inReader: .runsOutside, run: list),
    Command(
        name: "browse", summary: "lend the mail, on tmpfs, to another mail reader", options: [.reader] + Option.filters,
        example: "browse --with 'neomutt -f {}'", run: browse),
    Command(
        name: "shred", operands: "MESSAGE...", summary: "destroy messages without reading them",
        example: "shred 5f3a9c01", inReader: .runsOutside
    ) { call in
        let vault = try call.vault()
        let account = try call.account()
        try Deleter(account, vault).shred(try account.locator.locate(all: call.operands))
    },
    Command(
        name: "sweep", summary: "remove stale views, and spent or long expired letters", options: [.blocked, .json],
        example: "sweep", run: sweep),
    Command(
        name: "export", operands: "DEST", summary: "write all readable mail to an ordinary maildir",
        options: [.plaintext, .burnLettersToo, .json], example: "export ~/Plain --plaintext", run: export),
]

private func selection(_ call: Invocation, _ vault: Vault) throws -> Selection {
    var selection = Selection()
    (selection.isUnreadOnly, selection.includesBlocked) = (call.arguments.has(.unread), call.arguments.has(.blocked))
    (selection.limit, selection.words) = (try call.arguments.count(.limit), call.operands)
    selection.sender = try call.arguments[.from].map(vault.addressBook.contact(named:))
    return selection
}

private func list(_ call: Invocation) throws {
    try Output.requireNoDisk()
    let vault = try call.vault()
    let maildir = try call.account().maildir
    if call.arguments.has(.maildir), try !maildir.holdsMaildirs() {
        throw Failure(
            .noSuchFile, "\(maildir.path) is not a maildir",
            hint: "give the folder that holds cur and new")
    }
    let width = Output.isTerminal ? Terminal.size(of: .standardOutput).columns : nil
    if width != nil { ThisProcess.useUnicodeWidths() }
    var rows: [JSON] = []
    let skipped = try Lister(try call.account(), vault).list(try selection(call, vault)) { summaries in
        if call.wantsJSON {
            rows += summaries.map(json)
        } else {
            try Output.print(summaries.map { row($0, width: width) })
        }
    }
    if call.wantsJSON { try Output.print(json: rows) }
    try requireNone(skipped: skipped, call)
}

/// Ends a command that has done what it could, by naming all that it passed over.
private func requireNone(skipped: [Failure], _ call: Invocation) throws {
    guard let first = skipped.first else { return }
    for failure in skipped { call.console.tell(failure.what) }
    throw Failure(.tryAgain, "not all mail could be read: \(skipped.count) skipped", hint: first.hint)
}

private func json(_ summary: Summary) -> JSON {
    JSON([
        "name": summary.entry.name, "id": summary.entry.handle, "path": summary.entry.path,
        "status": summary.status.rawValue,
        "from": summary.from, "subject": summary.subject, "subject_signed": summary.isSubjectSigned,
        "date": Clock.iso8601(summary.date),
        "unread": summary.entry.isUnread,
        "burn": summary.burns, "fingerprint": summary.author?.fingerprint,
    ])
}

/// - Parameter width: nil for a pipe, where nothing is cut.
private func row(_ summary: Summary, width: Int?) -> String {
    let marks = (summary.entry.mark ?? "-") + (summary.burns ? "*" : "-")
    let start = "\(summary.entry.handle) \(marks) \(Clock.day(summary.date)) "
    let status = summary.status.rawValue.fitted(to: max(8, summary.status.rawValue.count))
    guard let width else { return "\(start)\(status)  \(summary.from)  \(summary.markedSubject)" }
    let sender = width >= 140 ? summary.from.fitted(to: 40) : summary.shortFrom.fitted(to: max(width / 5, 8))
    let rest = " \(sender) \(summary.markedSubject)".fitted(to: width - start.count - status.count)
    return start + Output.styled(status, Rendering.style(summary.status)) + " " + rest.trimmed
}

private func browse(_ call: Invocation) throws {
    guard let command = call.arguments[.reader], !command.trimmed.isEmpty else {
        throw call.arguments.misuse("'browse' needs --with CMD")
    }
    try Output.requireNoDisk()
    let vault = try call.vault()
    let (status, skipped) = try Browser(try call.account(), vault, try selection(call, vault)).run(command)
    guard status != 0 else { return try requireNone(skipped: skipped, call) }
    for failure in skipped { call.console.tell(failure.what) }
    throw Failure(
        .tryAgain, "the reader ended with status \(status), so no flag was changed and nothing was deleted or burned",
        hint: "run it again")
}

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
    let skipped = try Sweeper(try call.account(), try call.vault()).sweep(
        includingBlocked: call.arguments.has(.blocked)
    ) {
        try report($0.path, $1.rawValue)
    }
    if call.wantsJSON { try Output.print(json: removed) }
    try requireNone(skipped: skipped, call)
}

private func export(_ call: Invocation) throws {
    guard call.arguments.has(.plaintext) else {
        throw call.arguments.misuse("'export' writes your mail unsealed, and needs --plaintext to say that you mean it")
    }
    let vault = try call.vault()
    let export = try Export(
        try call.account(), to: call.operands[0], includesBurnLetters: call.arguments.has(.burnLettersToo))
    let summary = try export.run(with: vault)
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
    for failure in summary.failures.dropFirst() { call.console.tell(failure.what) }
    if let first = summary.failures.first { throw first }
}
