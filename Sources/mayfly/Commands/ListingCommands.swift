import Keys
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Policy
import Read
import Search

extension Option {
    fileprivate static let rebuild = Option("rebuild", "start again, under a new key")
    fileprivate static let withDiscards = Option("all", "in Trash and Junk too")
    fileprivate static let threads = Option("threads", "as trees, with what you sent in them")
}

let listingCommands: [Command] = [
    Command(
        name: "list", summary: "list the mail, newest first", options: Option.filters + [.threads, .json],
        example: "list --unread --limit 20", inReader: .runsOutside, run: list),
    Command(
        name: "search", operands: "[QUERY]...", summary: "list the mail that holds these words, or matches this query",
        options: Option.filters + [.withDiscards, .threads, .json], example: "search invoice from:shop date:2025",
        inReader: .runsOutside
    ) { call in
        guard !call.operands.isEmpty || call.arguments.has(.query) else {
            throw call.arguments.misuse("'search' needs a word or a query")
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
    var selection = try call.selection(query: call.operands)
    selection.sparesDiscards = call.arguments.command.name == "search" && !call.arguments.has(.withDiscards)
    selection.tellsGaps = true
    let vault = try call.vault()
    let maildir = try call.existingMaildir()
    let width = Output.isTerminal ? Terminal.size(of: .standardOutput).columns : nil
    if width != nil { ThisProcess.useUnicodeWidths() }
    let finder = Finder(try call.profile(), vault)
    let tags = call.wantsJSON || width != nil ? try vault.tags.all() : Tags()
    let complete = try call.completing(selection, with: vault)
    guard !call.arguments.has(.threads) else {
        let conversations = try finder.conversations(complete)
        try print(conversations, call, finder, tags, width: width)
        return try call.requireNone(skipped: conversations.skipped)
    }
    var all: [Summary] = []
    let skipped = try finder.find(complete) { summaries in
        if call.wantsJSON { all += summaries } else { try Output.print(summaries.map { row($0, tags, width: width) }) }
    }
    if call.wantsJSON {
        try Output.print(
            jsonItems: zip(all, try finder.threads(of: all)).lazy.map {
                JSON(fields(of: $0, thread: $1, tags, in: maildir))
            })
    }
    try call.requireNone(skipped: skipped)
}

private func print(_ conversations: Conversations, _ call: Invocation, _ finder: Finder, _ tags: Tags, width: Int?)
    throws
{
    let (forest, summaries) = (conversations.forest, conversations.summaries)
    guard call.wantsJSON else {
        return try Output.print(
            summaries.indices.map { row(summaries[$0], tags, branch: forest.drawing(of: $0), width: width) })
    }
    let maildir = try call.profile().maildir
    let threads = try finder.threads(of: summaries)
    let items = forest.nodes.enumerated().lazy.map { index, node in
        var all = fields(of: summaries[index], thread: threads[index], tags, in: maildir)
        all["depth"] = node.depth
        all["parent"] = (node.isAnswer ? node.above.map { summaries[$0].entry.handle } : nil).json
        return JSON(all)
    }
    try Output.print(jsonItems: items)
}

private func index(_ call: Invocation) throws {
    let vault = try call.vault()
    _ = try call.existingMaildir()
    let report = try Indexer(try call.profile(), vault).run(
        rebuilding: call.arguments.has(.rebuild), progress: Console.showProgress)
    if call.wantsJSON {
        try Output.print(
            json: JSON(["messages": report.messageCount, "live": report.excludedCount, "bytes": report.size]))
    } else {
        let live = report.excludedCount == 0 ? "" : ", of which \(report.excludedCount) searched live"
        try Output.print("\(report.messageCount.counting("message"))\(live); the index takes \(report.size.asSize)")
    }
    try call.requireNone(skipped: report.failures)
}

private func fields(of summary: Summary, thread: ThreadID, _ tags: Tags, in maildir: Maildir) -> [String: any JSONValue]
{
    let metadata = summary.metadata
    let opened: [String: any JSONValue] = [
        "thread": thread.text, "status": metadata.status.rawValue, "from": metadata.from,
        "fingerprint": metadata.author,
        "subject": metadata.subject, "subject_signed": metadata.isSubjectSigned, "date": Clock.iso8601(metadata.date),
        "burn": metadata.burns, "tags": tags.names(of: summary.tagKey),
    ]
    return opened.merging(summary.entry.fields(in: maildir)) { $1 }
}

extension Entry {
    /// What JSON tells of a message that has not been opened.
    func fields(in maildir: Maildir) -> [String: any JSONValue] {
        [
            "name": name, "id": handle, "path": path, "folder": folder.name(in: maildir).text, "unread": isUnread,
            "flagged": hasFlag(Entry.flaggedFlag), "account": maildir.account(of: folder)?.name,
        ]
    }
}

/// - Parameter width: nil for a pipe, where nothing is cut.
private func row(_ summary: Summary, _ tags: Tags, branch: String = "", width: Int?) -> String {
    let metadata = summary.metadata
    let subject = branch + summary.markedSubject
    let marks = (summary.entry.mark ?? "-") + (metadata.burns ? "*" : "-")
    let start = "\(summary.entry.handle) \(marks) \(Clock.day(metadata.date)) "
    let status = summary.listedStatus.fitted(to: max(8, summary.listedStatus.utf8.count))
    guard let width else { return "\(start)\(status)  \(metadata.from)  \(subject)" }
    let sender = width >= 140 ? metadata.from.fitted(to: 40) : metadata.shortFrom.fitted(to: max(width / 5, 8))
    let labels = tags.names(of: summary.tagKey).map { "+\($0) " }.joined()
    let rest = " \(sender) \(labels)\(subject)".fitted(to: width - start.count - status.count)
    return start + Output.styled(status, Rendering.style(metadata.status)) + " " + rest.trimmed
}
