import Keys
import Mail
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Setup

extension Option {
    fileprivate static let qr = Option("qr", .optional("FILE.png"), "as a QR code, in the terminal or as a PNG file")
    fileprivate static let archive = Option("archive", "the archive key's public half, for a server")
}

let keyCommands: [Command] = [
    Command(
        name: "key export", operands: "[FILE.png]", summary: "print your public key block", options: [.qr, .archive],
        example: "key export > alice.asc", run: exportKey),
    Command(
        name: "key show", summary: "show your fingerprint and subkeys", options: [.json], example: "key show",
        inReader: .runsOutside,
        run: showKey),
    Command(name: "key rotate", summary: "make new keys for new mail; old mail stays readable", example: "key rotate") {
        call in
        let vault = try call.vault()
        try KeyManagement(try call.profile(), vault).rotateKey()
        let subkey = try vault.addressBook.ownContact().key.envelopeSubkey(at: Clock.now)
        try Output.print("Your new subkey is \(subkey?.fingerprint ?? "").")
        call.console.tell("contacts pick it up from your next letter; GnuPG users need 'mayfly key export' again")
        call.console.tell("a server seals to the old archive key until it gets 'mayfly key export --archive' again")
        call.console.tell(
            "your backup is stale, and opens no mail that arrives from now on: run 'mayfly backup FILE' now")
    },
    Command(
        name: "key forget", operands: "FPR", summary: "destroy an old subkey", example: "key forget 0123456789ABCDEF"
    ) { call in
        try KeyManagement(try call.profile(), try call.vault()).forgetSubkey(call.operands[0]) {
            try Output.print($0.map { "needs it: \($0.handle)  \($0.path.safeLine)" })
        }
        call.console.tell("the subkey is destroyed here; older backups still hold it, so replace them")
    },
    Command(name: "key revoke", summary: "revoke your key for good, and print it", example: "key revoke > revoked.asc")
    { call in
        let vault = try call.vault()
        try KeyManagement(try call.profile(), vault).revokeKey()
        try File.standardOutput.write(try vault.addressBook.ownContact().exportedKey())
        call.console.tell(
            "your key is revoked; give this block to your contacts, or write to them. Your mail stays readable")
    },
]

private func exportKey(_ call: Invocation) throws {
    let isQR = call.arguments.has(.qr)
    guard isQR || call.operands.isEmpty else {
        throw call.arguments.misuse("a file name goes only with --qr; redirect the output instead")
    }
    let block: String
    if call.arguments.has(.archive) {
        block = try call.profile().lockedVault().archiveKey().fileText()
    } else {
        let vault = try call.vault()
        let own = try vault.addressBook.ownContact()
        block = try isQR ? own.exportedKey(compact: true) : vault.export([own])
    }
    guard isQR else { return try File.standardOutput.write(block) }
    let code = try QRCode(block)
    if let path = (call.operands + call.arguments.all(.qr)).first(where: { !$0.isEmpty }) {
        let isReplacing = Files.exists(path)
        if isReplacing, (try? File(reading: path).next()?.starts(with: code.png.prefix(8))) != true {
            try call.console.mustAgree("Overwrite \(path)?")
        }
        return try Files.write(code.png, to: path, replacing: isReplacing)
    }
    try Output.print(code.lines.map { Output.hasColor ? "\u{1B}[97;40m\($0)\u{1B}[0m" : $0 })
    if Output.isTerminal, Terminal.size(of: .standardOutput).columns < code.width {
        call.console.tell("the code needs \(code.width) columns; widen the terminal, or give a FILE.png")
    }
}

private func showKey(_ call: Invocation) throws {
    let vault = try call.vault()
    let own = try vault.addressBook.ownContact()
    let management = KeyManagement(try call.profile(), vault)
    let subkeys = own.key.subkeys.map { (part: $0, state: management.state(of: $0, in: own.key).rawValue) }
    if call.wantsJSON {
        let listed = subkeys.map {
            JSON(["fingerprint": $0.part.fingerprint, "created": Clock.iso8601($0.part.created), "state": $0.state])
        }
        return try Output.print(
            json: JSON([
                "name": own.name, "addresses": own.addresses, "fingerprint": own.fingerprint,
                "created": Clock.iso8601(own.key.primary.created), "revoked": own.key.primary.isRevoked,
                "subkeys": listed,
            ]))
    }
    try Output.print(fields: [
        "name": own.name, "addresses": own.addresses.isEmpty ? nil : own.addresses.joined(separator: ", "),
        "fingerprint": own.fingerprint, "read aloud": own.fingerprint.inGroups,
        "created": Clock.day(own.key.primary.created),
        "the key": own.key.obstacle(at: Clock.now)?.description,
    ])
    try Output.print(subkeys.map { "subkey       \($0.part.fingerprint)  \(Clock.day($0.part.created))  \($0.state)" })
}
