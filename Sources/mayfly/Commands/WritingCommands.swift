import Octets
import Platform
import Workflows

extension Option {
    fileprivate static let subject = Option("subject", .one("TEXT"), "the subject")
    fileprivate static let attach = Option("attach", .many("FILE"), "attach a file; may be repeated")
    fileprivate static let resume = Option("resume", "take up a kept draft: the one named, or the newest")
    fileprivate static let edit = Option("edit", "use the editor even if standard input is not a terminal")
    fileprivate static let toAll = Option("all", "to everyone that it went to")
    fileprivate static let noQuote = Option("no-quote", "do not quote it")
}

let writingCommands: [Command] = [
    Command(
        name: "write", operands: "[CONTACT]...", summary: "write a letter, in the editor or from standard input",
        options: [.subject, .attach] + Option.sealing + [.edit, .resume],
        example: "write Bob --subject Lunch --attach menu.pdf", inReader: .runsOutside, run: write),
    Command(
        name: "reply", operands: "MESSAGE", summary: "answer a message",
        options: [.toAll, .noQuote, .attach] + Option.sealing + [.edit], example: "reply --all 5f3a9c01",
        inReader: .runsOutside, run: reply),
]

private func write(_ call: Invocation) throws {
    let isResuming = call.arguments.has(.resume)
    guard isResuming ? call.operands.count <= 1 : !call.operands.isEmpty else {
        throw call.arguments.misuse(isResuming ? "--resume takes one draft" : "'write' needs a CONTACT")
    }
    let account = try call.account()
    let vault = try call.vault()
    let writer = Writer(account, vault)
    guard isResuming else {
        let subject = call.arguments[.subject]?.systemBytes.text
        return try send(try writer.compose(to: call.operands, subject: subject), call, writer)
    }
    let (draft, path) = try KeptDrafts(account, vault).resume(call.operands.first)
    try send(draft, call, writer, resumed: path)
}

private func reply(_ call: Invocation) throws {
    let vault = try call.vault()
    let reading = try Reading(try call.account(), vault, try call.message(), mayPrompt: call.console.isPresent)
    try reading.requireAnythingToShow()
    let writer = Writer(try call.account(), vault)
    let reply = try writer.composeReply(
        to: reading, toAll: call.arguments.has(.toAll), quoting: !call.arguments.has(.noQuote))
    try send(reply, call, writer)
    try reading.markReplied()
}

private func send(_ composition: Composition, _ call: Invocation, _ writer: Writer, resumed: String? = nil) throws {
    var composition = composition
    try composition.apply(try call.arguments.sealOptions())
    for path in call.arguments.all(.attach) { try composition.attach(path) }
    var edits = call.arguments.has(.edit) || File.standardInput.isTerminal
    if !edits, resumed == nil {
        let body = try File.standardInput.readAll(limit: .max) ?? []
        composition.setBody(body)
        // As when standard input brought the message that is being answered.
        edits = body.isEmpty && !composition.hasAttachments
        guard try !edits || call.account().chosenEditor != nil || call.console.isPresent else {
            throw call.arguments.misuse("standard input is empty, so there is nothing to send")
        }
    }
    guard try writer.send(composition, edits: edits, resumed: resumed) else { throw Exit(.tryAgain) }
}
