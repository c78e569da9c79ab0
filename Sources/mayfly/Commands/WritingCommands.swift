import Keys
import Mailstore
import Model
import Octets
import Platform
import Policy
import Read
import Send

extension Option {
    fileprivate static let subject = Option("subject", .one("TEXT"), "the subject")
    fileprivate static let attach = Option("attach", .many("FILE"), "attach a file; may be repeated")
    fileprivate static let cc = Option("cc", .many("RECIPIENT"), "send a copy; may be repeated")
    fileprivate static let bcc = Option("bcc", .many("RECIPIENT"), "send a copy that the others do not learn of")
    fileprivate static let author = Option("from", .one("ADDRESS"), "write from this address")
    fileprivate static let edit = Option("edit", "use the editor even if standard input is not a terminal")
    fileprivate static let postpone = Option("postpone", "keep it as a draft, and send nothing")
    fileprivate static let resume = Option("resume", "take up a kept draft: the one named, or the newest")
    fileprivate static let toAll = Option("all", "to everyone that it went to, or its Mail-Followup-To")
    fileprivate static let toList = Option("list", "to the mailing list that it came through")
    fileprivate static let noQuote = Option("no-quote", "do not quote it")
    fileprivate static let invitation = Option(
        "invitation", .one("ANSWER"), "accept, tentative or decline, to its organizer")
    fileprivate static let asAttachment = Option("as-attachment", "attach it whole")
    fileprivate static let writing: [Option] =
        [.cc, .bcc, .author, .attach, .clear, .sign] + sealing + [.edit, .postpone]
}

let writingCommands: [Command] = [
    Command(
        name: "write", operands: "[RECIPIENT]...", summary: "write a mail, in the editor or from standard input",
        options: [.subject] + Option.writing + [.resume], example: "write Bob --subject Lunch --attach menu.pdf",
        inReader: .runsOutside, run: write),
    Command(
        name: "reply", operands: "MESSAGE", summary: "answer a message",
        options: [.toAll, .toList, .noQuote, .invitation] + Option.writing, example: "reply --all 5f3a9c01",
        inReader: .runsOutside,
        run: reply),
    Command(
        name: "forward", operands: "MESSAGE RECIPIENT...", summary: "pass a message on, with its attachments",
        options: [.asAttachment] + Option.writing, example: "forward 5f3a9c01 Bob", inReader: .runsOutside, run: forward
    ),
]

extension Invocation {
    func writer(_ vault: Vault?) throws -> Writer {
        var writer = Writer(try profile(), vault)
        writer.asks = File.standardInput.isTerminal && console.isPresent && !arguments.has(.yes)
        writer.suggestsFromMail = try !File.standardError.reachesDisk()
        return writer
    }
}

private func write(_ call: Invocation) throws {
    guard !call.arguments.has(.resume) else {
        guard call.operands.count <= 1 else { throw call.arguments.misuse("--resume takes one draft") }
        let writer = try call.writer(try call.vault())
        try send(try addressed(try writer.resume(call.operands.first), to: [], call, writer), call, writer)
        return
    }
    guard !call.operands.isEmpty || call.arguments.has(.cc) || call.arguments.has(.bcc) else {
        throw call.arguments.misuse("'write' needs a RECIPIENT")
    }
    let (writer, composition) = try call.withVaultIfNeeded { vault in
        let writer = try call.writer(vault)
        let blank = try writer.compose(subject: call.arguments[.subject]?.systemBytes.text ?? "")
        return (writer, try addressed(blank, to: call.operands, call, writer))
    }
    try send(composition, call, writer)
}

private func reply(_ call: Invocation) throws {
    let audience: Answering.Audience =
        try call.arguments.choice(.toAll, or: .toList).map { $0 ? .all : .list } ?? .sender
    let (writer, reading) = try open(call)
    let answer = try call.arguments[.invitation].map { typed in
        guard let answer = InvitationAnswer(rawValue: typed) else {
            throw call.arguments.misuse("--invitation takes accept, tentative or decline")
        }
        return answer
    }
    let reply =
        try answer.map { try writer.composeAnswer($0, toInvitationIn: reading) }
        ?? writer.composeReply(to: reading, audience: audience, quoting: !call.arguments.has(.noQuote))
    if try send(try addressed(reply, to: [], call, writer), call, writer) { try reading.markReplied() }
}

private func forward(_ call: Invocation) throws {
    let (writer, reading) = try open(call)
    let forward = try writer.composeForward(of: reading, asAttachment: call.arguments.has(.asAttachment))
    let ready = try addressed(forward, to: Array(call.operands.dropFirst()), call, writer)
    if try send(ready, call, writer) { try reading.markForwarded() }
}

private func open(_ call: Invocation) throws -> (Writer, Reading) {
    let vault = try call.vault()
    let reading = try Reading(try call.profile(), vault, try call.message(), mayPrompt: call.console.isPresent)
    try reading.requireAnythingToShow()
    return (try call.writer(vault), reading)
}

/// Returns the draft with all that the options say.
private func addressed(_ composition: Composition, to names: [String], _ call: Invocation, _ writer: Writer) throws
    -> Composition
{
    let arguments = call.arguments
    var composition = composition
    for option in [Option.burn, .expire, .requireTicket, .requirePostQuantum] {
        _ = try arguments.choice(.clear, or: option)
    }
    try composition.apply(try arguments.sealOptions())
    if arguments.has(.clear) { composition.sendInClear() }
    var addressing = Writer.Addressing()
    addressing.to = names
    addressing.cc = arguments.all(.cc)
    addressing.bcc = arguments.all(.bcc)
    addressing.from = arguments[.author]
    try writer.address(&composition, to: addressing)
    for path in arguments.all(.attach) { try composition.attach(path) }
    return composition
}

/// Returns false if it was postponed.
@discardableResult
private func send(_ composition: Composition, _ call: Invocation, _ writer: Writer) throws -> Bool {
    var composition = composition
    var edits = call.arguments.has(.edit) || (File.standardInput.isTerminal && !call.arguments.has(.invitation))
    if !edits, !File.standardInput.isTerminal, !call.arguments.has(.resume) {
        let body = try File.standardInput.readAll(limit: .max) ?? []
        try composition.setBody(body)
        // The input is empty when it brought the message that is being answered.
        edits = body.isEmpty && !composition.hasAttachments && !composition.isForward
        guard try !edits || call.profile().chosenEditor != nil || call.console.isPresent else {
            throw call.arguments.misuse("standard input is empty, so there is nothing to send")
        }
    }
    let outcome = try writer.send(composition, edits: edits, postpones: call.arguments.has(.postpone))
    guard outcome != .givenUp else { throw Exit(.tryAgain) }
    return outcome == .sent
}
