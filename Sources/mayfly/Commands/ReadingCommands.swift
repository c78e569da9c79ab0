import Inbox
import Keys
import Mailstore
import Model
import Octets
import Platform
import Policy
import Read
import Send
import Settings
import View

extension Option {
    fileprivate static let keepAfterReading = Option("keep", "do not burn it, even if it asks")
    fileprivate static let veil = Option("veil", .optional("word"), "show one line, or one word, at a time")
    fileprivate static let program = Option("with", .one("CMD"), "read with CMD; {} stands for the view's folder")
    fileprivate static let stdout = Option("stdout", "print the exact bytes, to a pipe or tmpfs only")
    fileprivate static let mbox = Option("mbox", "print the messages as one mbox, as git am takes it")
    fileprivate static let signer = Option("from", .one("CONTACT"), "refuse it unless this contact signed it")
    fileprivate static let raw = Option("raw", "the mail as it arrived, with letters and OpenPGP left sealed")
    fileprivate static let evenIfBlocked = Option("blocked", "even if it is from a blocked contact")
}

let readingCommands: [Command] = [
    Command(
        name: "view", operands: "[MESSAGE]", summary: "open the inbox, or read one message",
        options: [.keepAfterReading, .veil, .program, .evenIfBlocked], example: "view 5f3a9c01", inReader: .runsOutside,
        run: view),
    Command(
        name: "open", operands: "[MESSAGE]...", summary: "decrypt a message for another program; never burns",
        options: [.stdout, .mbox, .signer, .raw, .evenIfBlocked], example: "open --stdout letter.eml | less",
        inReader: .runsOutside, run: open),
]

private func open(_ call: Invocation) throws {
    let arguments = call.arguments
    _ = try arguments.choice(.mbox, or: .raw)
    guard arguments.has(.mbox) || call.operands.count <= 1 else {
        throw arguments.misuse("'open' takes several messages only with --mbox")
    }
    try arguments.has(.stdout) || arguments.has(.mbox) ? Output.requireNoDisk() : ViewRoot.configured.check()
    let vault = try call.vault()
    let author = try arguments[.signer].map(vault.addressBook.contact(named:))
    let files = try call.operands.count > 1 ? call.profile().locator.locate(all: call.operands) : [call.message()]
    guard !arguments.has(.mbox) else {
        // Half a series must not reach git.
        let mbox = try Spool.holding {
            for file in files { try opened(file, by: author, call, vault).writeAsMbox(to: $0) }
        }
        return try print(exactly: mbox.source())
    }
    let reading = try opened(files[0], by: author, call, vault)
    let isRaw = arguments.has(.raw) && author == nil
    guard arguments.has(.stdout) else { return try Output.print(try reading.leaveOpen(raw: isRaw)) }
    try print(exactly: try reading.exactBytes(raw: isRaw))
}

private func opened(_ file: MailFile, by author: Contact?, _ call: Invocation, _ vault: Vault) throws -> Reading {
    let reading = try Reading(
        try call.profile(), vault, file, showsBlocked: call.arguments.has(.evenIfBlocked),
        mayPrompt: call.console.isPresent)
    try call.arguments.has(.raw) ? reading.requireUnarchived() : reading.requireOpened()
    let whole = reading.mail
    if let author { try reading.narrow(to: author) }
    if ![.verified, .archived, .plain].contains(whole.status) {
        call.console.tell(Rendering.describe(whole.status, whole.primary))
    }
    return reading
}

private func print(exactly bytes: any ByteSource) throws {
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
    let vault = try call.vault()
    let profile = try call.profile()
    let settings = profile.settings
    let consent = Burning.Consent(
        isKeepAsked: arguments.has(.keepAfterReading), isAgreed: arguments.has(.yes) || !settings.confirmsBurn,
        canAsk: terminal != nil)
    if call.operands.isEmpty, File.standardInput.isTerminal, !arguments.has(.program), let terminal {
        return try Inbox.run(on: terminal, veil: veil, consent: consent, idleSeconds: settings.idleSeconds) {
            try Mailbox(profile, vault, speakingTo: $0)
        }
    }
    let reading = try Reading(
        try call.profile(), vault, try call.message(), showsBlocked: arguments.has(.evenIfBlocked),
        mayPrompt: terminal != nil)
    try reading.requireAnythingToShow()
    let interruption = try show(reading, call, on: terminal, veil: veil, consent: consent)
    try reading.closeView()
    if let interruption {
        let kept = reading.mail.burns ? "the letter is kept" : "it stays unread"
        guard interruption.isBrokenPipe else {
            throw interruption.saying("\(interruption.what), so \(kept)")
        }
        return reading.mail.burns ? call.console.tell("the output was not read to its end, so \(kept)") : ()
    }
    let end = try reading.end(consent: consent) { byDefault in
        try terminal.map { try wantsBurning(reading, byDefault: byDefault, try call.writer(vault), on: $0) } == true
    }
    try report(end, call, consent: consent, isOnTerminal: terminal != nil)
}

private func report(_ end: Reading.End, _ call: Invocation, consent: Burning.Consent, isOnTerminal: Bool) throws {
    let console = call.console
    switch end {
    case .seen: break
    case .kept(.asked): if consent != .refused { console.tell("the letter is kept") }
    case .kept(.notAgreed): console.tell("the letter is kept, since nobody agreed to burn it; --yes does")
    case .kept(.unshown(let unshown)):
        let what = "the letter is kept, since \(unshown.description)"
        if unshown == .structure, consent == .given {
            throw Failure(.badInput, what, hint: "read it with 'mayfly open', and then 'mayfly shred' it")
        }
        console.tell(what)
        if case .attachments = unshown { console.tell("hint: in the reader, v lists the attachments") }
        console.tell(
            "hint: view it again and skip nothing, or destroy it as it is with 'mayfly shred'")
    case .burned(fileStays: true):
        console.tell("the letter is burned; its file stays, since it holds more than was shown")
    case .burned(fileStays: false): if isOnTerminal { console.tell("burned") }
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
private func show(
    _ reading: Reading, _ call: Invocation, on terminal: Terminal?, veil: Veil.Grain?, consent: Burning.Consent
) throws -> Failure? {
    func interruption(_ status: Int32) -> Failure? {
        status == 0 ? nil : Failure(.tryAgain, "the reader ended with status \(status)", hint: "view it again")
    }
    if let command = call.arguments[.program] {
        if !command.contains("{}") {
            call.console.tell("the command is not told where the message is; try --with '\(command) {}/message.txt'")
        }
        return interruption(try reading.show(with: command))
    }
    let settings = try call.profile().settings
    guard let terminal else {
        let rendering = try reading.render(width: nil)
        let output = File.standardOutput
        do { try rendering.write(to: output) } catch let failure as Failure { return failure }
        // A setting made for reading must not burn what a script threw away.
        let isThrownAway = output.discardsOutput && !call.arguments.has(.yes)
        // Text in a pipe's buffer has reached nobody yet. Only burning is worth the wait.
        let mustWait = reading.mail.burns && consent == .given
        if !mustWait || (!isThrownAway && output.waitUntilDrained(seconds: settings.idleSeconds)) {
            reading.shown.note(.text)
        }
        return nil
    }
    if veil == nil, !reading.mail.holdsEphemeralLetter, let pager = settings.pager ?? Environment["PAGER"] {
        ThisProcess.useUnicodeWidths()
        return interruption(try reading.show(inPager: pager, width: Terminal.size(of: terminal.file).columns))
    }
    let wasClosed = try Pager.show(reading, on: terminal, veil: veil, idleSeconds: settings.idleSeconds)
    return wasClosed ? nil : Failure(.tryAgain, "the view was closed while you were idle", hint: "view it again")
}

/// The end of input keeps.
private func wantsBurning(_ reading: Reading, byDefault: Bool, _ writer: Writer, on terminal: Terminal) throws -> Bool {
    while let answer = try terminal.ask("burn, keep or reply? [\(byDefault ? "B/k" : "b/K")/r] ")?.lowercased() {
        if answer.isEmpty { return byDefault }
        if "burn".hasPrefix(answer) { return true }
        if "keep".hasPrefix(answer) { return false }
        guard "reply".hasPrefix(answer) else { continue }
        do {
            if try writer.send(try writer.composeReply(to: reading), edits: true) == .sent {
                try reading.markReplied()
            }
        } catch {
            Console.report(Failure(error))
        }
    }
    return false
}
