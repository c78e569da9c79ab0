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
        example: "write Bob --subject Lunch --attach menu.pdf", run: write),
    Command(
        name: "reply", operands: "MESSAGE", summary: "answer a message",
        options: [.toAll, .noQuote, .attach] + Option.sealing + [.edit], example: "reply --all 5f3a9c01", run: reply),
]

private func write(_ call: Invocation) throws {
    let isResuming = call.arguments.has(.resume)
    guard isResuming ? call.operands.count <= 1 : !call.operands.isEmpty else {
        throw call.arguments.misuse(isResuming ? "--resume takes one draft" : "'write' needs a CONTACT")
    }
    let session = try call.session()
    let (draft, path) =
        try isResuming
        ? session.resumeDraft(call.operands.first)
        : (session.compose(to: call.operands, subject: call.arguments[.subject]?.systemBytes.text), nil)
    try send(draft, call, session, resumed: path)
}

private func reply(_ call: Invocation) throws {
    let session = try call.session()
    let reading = try Reading(session, try call.message(), mayPrompt: call.console.isPresent)
    try reading.requireAnythingToShow()
    try send(
        try session.composeReply(
            to: reading, toAll: call.arguments.has(.toAll), quoting: !call.arguments.has(.noQuote)), call, session)
    try reading.markReplied()
}

private func send(_ composition: Composition, _ call: Invocation, _ session: Session, resumed: String? = nil) throws {
    var composition = composition
    try composition.apply(try call.arguments.sealOptions())
    for path in call.arguments.all(.attach) { try composition.attach(path) }
    var edits = call.arguments.has(.edit) || File.standardInput.isTerminal
    if !edits, resumed == nil {
        let body = try File.standardInput.readAll(limit: .max) ?? []
        composition.setBody(body)
        // As when standard input brought the message that is being answered.
        edits = body.isEmpty && !composition.hasAttachments
        guard !edits || session.account.chosenEditor != nil || call.console.isPresent else {
            throw call.arguments.misuse("standard input is empty, so there is nothing to send")
        }
    }
    guard try session.send(composition, edits: edits, resumed: resumed) else { throw Exit(.tryAgain) }
}
