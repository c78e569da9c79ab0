import Keys
import Maildir
import Model
import Octets
import Platform
import Workflows

extension Option {
    fileprivate static let rebuild = Option("rebuild", "start again under a new key, which purges deleted mail")
}

let listingCommands: [Command] = [
    Command(
        name: "list", summary: "list the mail, newest first", options: Option.filters + [.json],
        example: "list --unread --limit 20", inReader: .runsOutside, run: list),
    Command(
        name: "search", operands: "[WORD]...", summary: "list the mail that holds all of these words",
        options: Option.filters + [.json], example: "search invoice --query 'from:shop date:2025'",
        inReader: .runsOutside
    ) { call in
        guard !call.operands.isEmpty || call.arguments.has(.query) else {
            throw call.arguments.misuse("'search' needs WORD... or --query")
        }
        try list(call)
    },
    Command(
        name: "index", summary: "bring the sealed search index up to date", options: [.rebuild, .json],
        example: "index",
        inReader: .runsOutside, run: index),
]

private func list(_ call: Invocation) throws {
    try Output.requireNoDisk()
    let selection = try call.selection(words: call.operands.map(\.systemBytes.text))
    let vault = try call.vault()
    let maildir = try requireMaildir(call)
    let width = Output.isTerminal ? Terminal.size(of: .standardOutput).columns : nil
    if width != nil { ThisProcess.useUnicodeWidths() }
    let finder = Finder(try call.account(), vault)
    var all: [Summary] = []
    let skipped = try finder.find(try call.completing(selection, with: vault)) { summaries in
        if call.wantsJSON {
            all += summaries
        } else {
            try Output.print(summaries.map { row($0, width: width) })
        }
    }
    if call.wantsJSON {
        try Output.print(
            jsonItems: zip(all, try finder.threads(of: all)).lazy.map { json($0, thread: $1, in: maildir) })
    }
    try call.requireNone(skipped: skipped)
}

private func index(_ call: Invocation) throws {
    let vault = try call.vault()
    _ = try requireMaildir(call)
    let report = try Indexer(try call.account(), vault).run(
        rebuilding: call.arguments.has(.rebuild), progress: Console.showProgress)
    if call.wantsJSON {
        try Output.print(json: JSON(["messages": report.messageCount, "live": report.liveCount, "bytes": report.size]))
    } else {
        let live = report.liveCount == 0 ? "" : ", of which \(report.liveCount) searched live"
        try Output.print("\(report.messageCount.counting("message"))\(live); the index takes \(report.size.asSize)")
    }
    try call.requireNone(skipped: report.failures)
}

private func requireMaildir(_ call: Invocation) throws -> Maildir {
    let maildir = try call.account().maildir
    guard try !call.arguments.has(.maildir) || maildir.holdsMaildirs() else {
        throw Failure(.noSuchFile, "\(maildir.path) is not a maildir", hint: "give the folder that holds cur and new")
    }
    return maildir
}

private func json(_ summary: Summary, thread: ThreadID, in maildir: Maildir) -> JSON {
    let (entry, card) = (summary.entry, summary.card)
    return JSON([
        "name": entry.name, "id": entry.handle, "path": entry.path, "folder": entry.folder.name(in: maildir).text,
        "unread": entry.isUnread, "flagged": entry.hasFlag(Entry.flaggedFlag), "thread": thread.text,
        "status": card.status.rawValue, "from": card.from, "fingerprint": card.author, "subject": card.subject,
        "subject_signed": card.isSubjectSigned, "date": Clock.iso8601(card.date), "burn": card.burns,
    ])
}

/// - Parameter width: nil for a pipe, where nothing is cut.
private func row(_ summary: Summary, width: Int?) -> String {
    let card = summary.card
    let marks = (summary.entry.mark ?? "-") + (card.burns ? "*" : "-")
    let start = "\(summary.entry.handle) \(marks) \(Clock.day(card.date)) "
    let status = card.status.rawValue.fitted(to: max(8, card.status.rawValue.utf8.count))
    guard let width else { return "\(start)\(status)  \(card.from)  \(summary.markedSubject)" }
    let sender = width >= 140 ? card.from.fitted(to: 40) : card.shortFrom.fitted(to: max(width / 5, 8))
    let rest = " \(sender) \(summary.markedSubject)".fitted(to: width - start.count - status.count)
    return start + Output.styled(status, Rendering.style(card.status)) + " " + rest.trimmed
}
