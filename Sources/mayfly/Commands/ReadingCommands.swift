import Platform
import Reader
import View
import Workflows

extension Option {
    fileprivate static let keepAfterReading = Option("keep", "do not burn it, even if it asks")
    fileprivate static let veil = Option("veil", .optional("word"), "show one line, or one word, at a time")
    fileprivate static let program = Option("with", .one("CMD"), "read with CMD; {} stands for the view's folder")
    fileprivate static let stdout = Option("stdout", "print the exact bytes, to a pipe or tmpfs only")
    fileprivate static let signer = Option("from", .one("CONTACT"), "refuse it unless this contact signed it")
    fileprivate static let raw = Option("raw", "the mail as it arrived, with letters and OpenPGP left sealed")
    fileprivate static let evenIfBlocked = Option("blocked", "even if it is from a blocked contact")
}

let readingCommands: [Command] = [
    Command(
        name: "view", operands: "[MESSAGE]", summary: "read a message and burn it, or open the inbox",
        options: [.keepAfterReading, .veil, .program, .evenIfBlocked], example: "view 5f3a9c01", run: view),
    Command(
        name: "open", operands: "[MESSAGE]", summary: "decrypt a message for another program; never burns",
        options: [.stdout, .signer, .raw, .evenIfBlocked], example: "open --stdout letter.eml | less", run: open),
]

private func open(_ call: Invocation) throws {
    let (arguments, isRaw) = (call.arguments, call.arguments.has(.raw))
    try arguments.has(.stdout) ? Output.requireNoDisk() : ViewRoot.configured.check()
    let session = try call.session()
    let author = try arguments[.signer].map(session.contact(named:))
    let reading = try Reading(
        session, try call.message(), showsBlocked: arguments.has(.evenIfBlocked), mayPrompt: call.console.isPresent)
    if !isRaw { try reading.requireOpened() }
    if let author { try reading.require(author: author) }
    let bytes = reading.exactBytes(raw: isRaw)
    if ![.verified, .archived, .plain].contains(reading.mail.status) {
        call.console.tell(Rendering.describe(reading.mail.status, reading.mail.primary))
    }
    guard arguments.has(.stdout) else { return try Output.print(try reading.leaveOpen(raw: isRaw)) }
    guard Output.isTerminal else { return try bytes.copy(to: File.standardOutput) }
    // A terminal would obey the control characters among the exact bytes.
    try File.standardOutput.write((try bytes.readAll(limit: .max) ?? []).text.safeText)
}

private func view(_ call: Invocation) throws {
    let arguments = call.arguments
    let terminal = Output.isTerminal ? Terminal() : nil
    let veil = try veilGrain(arguments, canShow: terminal != nil)
    if arguments[.program]?.trimmed == "" { throw arguments.misuse("--with needs a command") }
    try Output.requireNoDisk()
    try ViewRoot.configured.check()
    let session = try call.session()
    let isAgreed = arguments.has(.yes) || !session.account.settings.confirmsBurn
    if call.operands.isEmpty, File.standardInput.isTerminal, !arguments.has(.program), let terminal {
        return try Inbox.run(
            session, on: terminal, veil: veil, burnsUnasked: isAgreed && !arguments.has(.keepAfterReading))
    }
    let reading = try Reading(
        session, try call.message(), showsBlocked: arguments.has(.evenIfBlocked), mayPrompt: terminal != nil)
    try reading.requireAnythingToShow()
    let interruption = try show(reading, call, on: terminal, veil: veil)
    try reading.closeView()
    let kept = reading.mail.burns ? "the letter is kept" : "it stays unread"
    if let interruption {
        guard interruption.isBrokenPipe else {
            throw Failure(interruption.code, "\(interruption.what), so \(kept)", hint: interruption.hint)
        }
        return reading.mail.burns ? call.console.tell("the output was not read to its end, so \(kept)") : ()
    }
    guard reading.mail.burns, !arguments.has(.keepAfterReading) else { return try reading.markSeen() }
    guard try isAgreed || terminal.map({ try wantsBurning(reading, session, on: $0) }) == true else {
        try reading.markSeen()
        return call.console.tell(terminal == nil ? "\(kept), since nobody agreed to burn it; --yes does" : kept)
    }
    if try !reading.burn() {
        call.console.tell("the letter is burned; its file stays, since it holds more than was shown")
    } else if terminal != nil {
        call.console.tell("burned")
    }
}

private func veilGrain(_ arguments: Arguments, canShow: Bool) throws -> Veil.Grain? {
    guard let value = arguments[.veil] else { return nil }
    guard let grain = value.isEmpty ? .line : Veil.Grain(rawValue: value) else {
        throw arguments.misuse("--veil takes word or line")
    }
    guard canShow, !arguments.has(.program) else {
        throw arguments.misuse("--veil needs a terminal, and mayfly's own pager")
    }
    return grain
}

/// Returns what kept the reading from coming to a proper end, if anything did.
private func show(_ reading: Reading, _ call: Invocation, on terminal: Terminal?, veil: Veil.Grain?) throws -> Failure?
{
    func interruption(_ status: Int32) -> Failure? {
        status == 0 ? nil : Failure(.tryAgain, "the reader ended with status \(status)", hint: "view it again")
    }
    if let command = call.arguments[.program] {
        if !command.contains("{}") {
            call.console.tell("the command is not told where the message is; try --with '\(command) {}/message.txt'")
        }
        return interruption(try reading.show(with: command))
    }
    guard let terminal else {
        let text = try reading.render(width: nil).text
        do { try File.standardOutput.write(text) } catch let failure as Failure { return failure }
        return nil
    }
    let settings = try call.account().settings
    if veil == nil, let pager = settings.pager ?? Environment["PAGER"] {
        ThisProcess.useUnicodeWidths()
        return interruption(try reading.show(inPager: pager, width: Terminal.size(of: terminal.file).columns))
    }
    let wasClosed = try Pager.show(reading, on: terminal, veil: veil, idleSeconds: settings.idleSeconds)
    return wasClosed ? nil : Failure(.tryAgain, "the view was closed while you were idle", hint: "view it again")
}

/// Only Enter or "burn" burns; the end of input keeps.
private func wantsBurning(_ reading: Reading, _ session: Session, on terminal: Terminal) throws -> Bool {
    while let answer = try terminal.ask("burn, keep or reply? [B/k/r] ")?.lowercased() {
        if "burn".hasPrefix(answer) { return true }
        if "keep".hasPrefix(answer) { return false }
        guard "reply".hasPrefix(answer) else { continue }
        do {
            if try session.send(try session.composeReply(to: reading, toAll: false, quoting: true), edits: true) {
                try reading.markReplied()
            }
        } catch {
            Console.report((error as? TransportFailure)?.failure ?? Failure(error))
        }
    }
    return false
}
