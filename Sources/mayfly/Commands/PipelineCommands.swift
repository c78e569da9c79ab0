import Keys
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Read
import Send

extension Option {
    static let keep = Option("keep", "the letter stays after reading")
    static let burn = Option("burn", "it burns, even for contacts whose letters are kept")
    static let expire = Option("expire", .one("TIME"), "it is not shown after this long, such as 7d")
    static let requireTicket = Option("require-ticket", "refuse unless every recipient's copy uses a ticket")
    static let clear = Option("clear", "send this one mail in plaintext, to contacts too")
    static let sign = Option("sign", "sign it with OpenPGP where it goes in the clear")
    static let requirePostQuantum = Option(
        "require-post-quantum", "refuse unless every recipient's copy is post-quantum")
    static let classical = Option("classical", "write format 1, which is shorter and not post-quantum")
    static let sealing: [Option] = [.keep, .burn, .expire, .requireTicket, .requirePostQuantum, .classical]

    fileprivate static let to = Option("to", .many("CONTACT"), "a contact or group, in place of To, Cc and Bcc")
    fileprivate static let armor = Option("armor", "take any bytes, and print a block to paste")
    fileprivate static let readsHeader = Option("t", "also take recipients from To, Cc and Bcc")
    fileprivate static let ignoresDots = Option("i", "a lone dot does not end the mail, as is always so")
    fileprivate static let sender = Option("f", .one("FROM"), "the envelope sender")
    fileprivate static let leavePlain = Option("leave-plain", "do not seal ordinary mail")
    fileprivate static let archiveKey = Option("archive-key", .one("FILE"), "seal to this key, and use no vault")
}

let pipelineCommands: [Command] = [
    Command(
        name: "seal", operands: "[FILE]", summary: "seal a mail to its recipients",
        options: [.to] + Option.sealing + [.armor],
        example: "echo 'Noon at the bridge.' | mayfly seal --armor --to Bob", inReader: .runsOutside, run: seal),
    Command(
        name: "sendmail", operands: "[ADDRESS]...", summary: "seal a mail and hand it to the transport",
        options: [.readsHeader, .ignoresDots, .sender, .clear, .sign, .requirePostQuantum, .classical],
        example: "sendmail -t < /dev/shm/draft.eml",
        manner: .sendmail,
        inReader: .runsOutside, run: sendmail),
    Command(
        name: "filter", summary: "make incoming mail fit for a disk", options: [.leavePlain, .archiveKey],
        example: "filter < incoming.eml > sealed.eml", manner: .delivery
    ) {
        try receiver($0).filter(.standardInput, to: .standardOutput)
    },
    Command(
        name: "deliver", operands: "[MAILDIR]", summary: "filter incoming mail into a maildir",
        options: [.leavePlain, .archiveKey], example: "deliver ~/Maildir < incoming.eml", manner: .delivery
    ) { call in
        guard call.operands.first != "" else { throw call.arguments.misuse("MAILDIR is empty") }
        try receiver(call).deliver(
            .standardInput,
            to: try call.operands.first.map { Maildir(Environment.expand($0)) } ?? call.profile().maildir)
    },
    bridgeCommand,
    Command(
        name: "verify", operands: "[MESSAGE]", summary: "print a message's status; exit 0 only for verified",
        options: [.json], example: "verify --json letter.eml", inReader: .runsOutside, run: verify),
]

extension Arguments {
    func sealOptions() throws -> SealOptions {
        var options = SealOptions()
        (options.burns, options.lifetimeSeconds) = (try choice(.burn, or: .keep), try span(.expire))
        options.requiresTicket = has(.requireTicket)
        options.signs = has(.sign)
        options.isPostQuantum = try choice(.requirePostQuantum, or: .classical)
        return options
    }
}

private func seal(_ call: Invocation) throws {
    let arguments = call.arguments
    let options = try arguments.sealOptions()
    let input = try call.operands.first.flatMap { $0 == "-" ? nil : try File(reading: $0) } ?? .standardInput
    let sealer = Sealer(try call.profile(), try call.vault())
    try Output.stream {
        try sealer.seal(input, to: arguments.all(.to), options: options, armored: arguments.has(.armor), output: $0)
    }
}

private func sendmail(_ call: Invocation) throws {
    var mail: Blob?
    try call.withVaultIfNeeded { vault in
        var sendmail = try Sendmail(try call.profile(), vault, isClear: call.arguments.has(.clear))
        sendmail.addresses = call.operands
        sendmail.options = try call.arguments.sealOptions()
        sendmail.sender = call.arguments[.sender]
        sendmail.readsHeader = call.arguments.has(.readsHeader)
        sendmail.showsWays = File.standardError.isTerminal
        let bytes = try mail ?? Spool.take(.standardInput)
        mail = bytes
        try sendmail.send(bytes)
    }
}

private func receiver(_ call: Invocation) throws -> Receiver {
    try Receiver(
        try call.profile(), archiveKeyFile: call.arguments[.archiveKey], leavesPlain: call.arguments.has(.leavePlain))
}

private func verify(_ call: Invocation) throws {
    let profile = try call.profile()
    let vault = try call.arguments.has(.passphraseFile) ? call.vault() : profile.unlockedVault()
    let file = try call.message()
    let mail = try vault.map(file.examined)
    let status = try mail?.status ?? file.statusWhileLocked()
    let (author, letter) = (mail?.author, mail?.primary?.letter)
    if call.wantsJSON {
        try Output.print(
            json: JSON([
                "status": status.rawValue, "sender": author?.label, "fingerprint": author?.fingerprint,
                "burn": letter?.terms.burns ?? false, "ticketed": letter?.usesTicket ?? false,
                "all_ticketed": letter?.terms.isFullyTicketed ?? false, "post_quantum": mail?.isPostQuantum ?? false,
                "compared": author?.verifiedAt != nil,
                "header_signed": mail?.isHeaderSigned ?? false, "subject_signed": mail?.isSubjectSigned ?? false,
                "sent": letter.map { Clock.iso8601($0.terms.sent / 1000) },
                "expires": letter?.terms.expires.map { Clock.iso8601($0 / 1000) },
                "detail": Rendering.describe(status, mail?.primary).safeLine,
            ]))
    } else {
        let signer = author.map { " \($0.label.safeLine) \($0.fingerprint)" } ?? ""
        try Output.print(Output.styled(status.rawValue, Rendering.style(status)) + signer)
    }
    if let problem = mail?.problem { throw problem }
    if status == .locked { throw Failure(.locked, "the vault is locked", hint: "run 'mayfly unlock'") }
    if status != .verified { throw Exit(.badInput) }
}
