import Keys
import Model
import Octets
import Send
import Setup

extension Option {
    fileprivate static let sync = Option("sync", "then write to every contact, to renew the tickets")
    fileprivate static let secondMachine = Option("second-machine", "leave the tickets to the machine that has them")
}

let recoveryCommands: [Command] = [
    Command(
        name: "backup", operands: "FILE", summary: "write keys, contacts and tags to one protected file",
        example: "backup /media/stick/mayfly.backup", needsHelpers: false, run: backUp),
    Command(
        name: "restore", operands: "FILE", summary: "make the vault again from a backup",
        options: [.newPassphraseFile, .noPassphrase, .sync, .secondMachine],
        example: "restore /media/stick/mayfly.backup", run: restore
    ),
    Command(
        name: "machine moved", summary: "go on with the tickets of a machine that is no longer used",
        example: "machine moved"
    ) { call in
        try call.profile().settleMachine(isCopy: false)
        call.console.tell("if the other machine wrote letters after the move, run 'mayfly contact sync --all'")
    },
    Command(
        name: "machine copied", summary: "leave the tickets to the machine that this home came from",
        example: "machine copied"
    ) { call in
        try call.profile().settleMachine(isCopy: true)
        call.console.tell("tickets are off here; burn letters that come from now on are read on the other machine")
    },
    Command(
        name: "wipe", summary: "destroy keys, contacts, ticket state and views", example: "wipe", needsHelpers: false
    ) { call in
        try call.profile().wipe()
        call.console.tell("keys, contacts, ticket state and views are destroyed; settings, mail and backups are left")
    },
]

private let leftOut =
    "a backup leaves out your mail, your settings, and on purpose the ticket state: unread burn letters that use a ticket, and text pairings, do not survive a restore"

private func backUp(_ call: Invocation) throws {
    try call.profile().backUp(try call.vault(), to: call.operands[0]) {
        try call.newPassphrase(for: "the backup", otherwise: "give --passphrase-file FILE")
    }
    call.console.tell("wrote your keys, contacts and tags to \(call.operands[0]); keep it away from this machine")
    call.console.tell(leftOut)
}

private func restore(_ call: Invocation) throws {
    let arguments = call.arguments
    _ = try arguments.choice(.newPassphraseFile, or: .noPassphrase)
    let isSecond = try arguments.choice(.secondMachine, or: .sync) == true
    let vault = try call.profile().restore(from: call.operands[0], turnsTicketsOff: isSecond) {
        try call.passphrase(for: "the backup")
    } newPassphrase: { backups in
        guard !arguments.has(.noPassphrase) else { return nil }
        return try arguments[.newPassphraseFile].map {
            try Passphrases.choose(from: $0, for: "the vault", otherwise: "use --no-passphrase")
        } ?? backups
    }
    let renewal = try ContactSync(try call.profile(), vault)
    let contacts = try renewal.syncableContacts()
    let own = try vault.addressBook.ownContact()
    let count = try vault.addressBook.otherContacts().count
    try Output.print("Restored \(own.label.safeLine), with \(count.counting("contact")).")
    if !arguments.has(.noPassphrase), !arguments.has(.newPassphraseFile) {
        call.console.tell("the vault now has the backup's passphrase")
    }
    guard !isSecond else {
        return call.console.tell(
            "\(call.locations.settingsFile) now has 'tickets = off'; letters that use a ticket open only on the first machine"
        )
    }
    call.console.tell(leftOut)
    call.console.tell("every text pairing has ended; pair again with 'mayfly text pair CONTACT'")
    call.console.tell(
        "if another machine still uses this identity, set 'tickets = off' here, or each will get letters that only the other can open"
    )
    guard !contacts.isEmpty else { return }
    // --yes agrees to overwriting; it does not send mail.
    let question = "Write to \(contacts.count.counting("contact")) now, so that their letters open here?"
    guard try arguments.has(.sync) || (!arguments.has(.yes) && call.console.agrees(question)) else {
        return call.console.tell(
            "the first sync of an account writes to your contacts, as 'mayfly contact sync --all' does; until then, contacts' burn letters may not open"
        )
    }
    try sync(contacts, by: renewal)
}
