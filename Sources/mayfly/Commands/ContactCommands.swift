import Contacts
import Keys
import Mailstore
import Model
import Octets
import Platform
import Send
import Settings

extension Option {
    fileprivate static let addEmail = Option("email", .many("ADDRESS"), "add an address")
    fileprivate static let removeEmail = Option("remove-email", .many("ADDRESS"), "take an address away")
    fileprivate static let burnByDefault = Option("burn", "letters to them burn by default")
    fileprivate static let keepByDefault = Option("keep", "letters to them are kept by default")
    fileprivate static let alwaysTicket = Option("require-ticket", "refuse burn letters to them that have no ticket")
    fileprivate static let neverMindTicket = Option("no-require-ticket", "allow those again")
    fileprivate static let askAgain = Option("remove", "ask about them again")
    fileprivate static let everyone = Option("all", "every contact who uses mayfly and has an address")
    fileprivate static let asArmor = Option("armor", "print the letter as a block to paste, and send nothing")
}

let contactCommands: [Command] = [
    Command(
        name: "contact import", operands: "[FILE]...", summary: "add or update contacts from keys, mail or QR pictures",
        options: [.name, .email, .json], example: "contact import bob.asc", run: importKeys),
    Command(
        name: "contact find", operands: "ADDRESS", summary: "look for a key in your GnuPG keyring, then at its domain",
        example: "contact find kim@example.org"
    ) { call in
        let (outcome, source) = try KeyLookup(try call.profile(), try call.vault()).importKey(
            of: try checkedAddress(call.operands[0]))
        try Output.print(outcome.description)
        guard outcome.kind != .refused else { throw Failure(.badInput, "nothing was stored", hint: outcome.hint ?? "") }
        call.console.tell(
            "it came from \(source); compare it with 'mayfly contact verify \(call.operands[0].shellQuoted)'")
    },
    Command(
        name: "contact clear", operands: "[ADDRESS]...",
        summary: "write to these in the clear unasked; alone, list them", options: [.askAgain],
        example: "contact clear --remove kim@example.org"
    ) { call in
        let book = try call.vault().addressBook
        guard !call.operands.isEmpty else { return try Output.print(try book.addressesInClear().map(\.safeLine)) }
        for address in call.operands
        where try !call.arguments.has(.askAgain) && !book.contacts(by: .address(address)).isEmpty {
            throw Failure(
                .usage, "\(address) is a contact's, whose mail is always sealed",
                hint: "--clear sends one mail in plaintext")
        }
        try book.setWrittenToInClear(!call.arguments.has(.askAgain), for: try call.operands.map(checkedAddress))
    },
    Command(
        name: "contact list", summary: "list your contacts", options: [.json], example: "contact list",
        inReader: .runsOutside,
        run: listContacts),
    Command(
        name: "contact show", operands: "CONTACT", summary: "show one contact", options: [.json],
        example: "contact show bob@example.org", inReader: .runsOutside
    ) { call in
        let vault = try call.vault()
        try show(try vault.addressBook.contact(named: call.operands[0]), call, vault)
    },
    Command(
        name: "contact export", operands: "[CONTACT]...", summary: "print contacts' key blocks, or everyone's",
        example: "contact export Bob > bob.asc", inReader: .runsOutside
    ) { call in
        let vault = try call.vault()
        let contacts =
            try call.operands.isEmpty
            ? vault.addressBook.otherContacts() : vault.addressBook.contacts(named: call.operands)
        try File.standardOutput.write(try vault.export(contacts))
    },
    Command(
        name: "contact edit", operands: "CONTACT", summary: "change a contact's name, addresses or defaults",
        options: [
            .name, .addEmail, .removeEmail, .burnByDefault, .keepByDefault, .alwaysTicket, .neverMindTicket, .json,
        ],
        example: "contact edit Bob --email bob@work.example --keep", run: editContact),
    Command(
        name: "contact verify", operands: "CONTACT [FPR]...",
        summary: "compare a fingerprint, and remember that you did", example: "contact verify Bob"
    ) { call in
        let vault = try call.vault()
        let contact = try vault.addressBook.contact(named: call.operands[0])
        try ContactEditor(try call.profile(), vault).verify(
            contact, told: call.operands.count > 1 ? call.operands.dropFirst().joined() : nil)
        try Output.print(
            "The fingerprint of \(contact.label.safeLine), \(contact.fingerprint), is now marked as compared.")
    },
    Command(
        name: "contact block", operands: "CONTACT", summary: "keep a contact's letters out of sight",
        example: "contact block Mallory"
    ) { try setBlocked($0, true) },
    Command(
        name: "contact unblock", operands: "CONTACT", summary: "show their letters again",
        example: "contact unblock Mallory"
    ) { try setBlocked($0, false) },
    Command(
        name: "contact remove", operands: "CONTACT", summary: "remove a contact and burn their letters",
        example: "contact remove Mallory"
    ) { call in
        let vault = try call.vault()
        let contact = try vault.addressBook.contact(named: call.operands[0])
        let burned = try ContactRemoval(try call.profile(), vault).remove(contact)
        try Output.print("Removed \(contact.label.safeLine), and burned \(burned.counting("letter")).")
    },
    Command(
        name: "contact sync", operands: "[CONTACT]...", summary: "renew the tickets with contacts, by writing to them",
        options: [.everyone, .asArmor], example: "contact sync --all", run: syncContacts),
]

private func importKeys(_ call: Invocation) throws {
    let vault = try call.vault()
    let importer = try KeyImport(
        try call.profile(), vault, name: call.arguments[.name], addresses: call.arguments.all(.email))
    if call.operands.isEmpty, File.standardInput.isTerminal { call.console.tell("paste the key, then press Ctrl-D") }
    func importKeys(from source: String) throws -> [KeyImport.Outcome] {
        let file = try call.profile().locator.locate(source)
        do {
            return try importer.run(on: file)
        } catch let failure as Failure where failure.liesInInput || failure.kind == .usage {
            throw failure.saying("\(source == "-" ? "standard input" : source): \(failure.what)")
        }
    }
    var outcomes: [KeyImport.Outcome] = []
    var firstFailure: Failure?
    for source in call.operands.isEmpty ? ["-"] : call.operands {
        do {
            let found = try importKeys(from: source)
            if !call.wantsJSON { try Output.print(found.map(\.description)) }
            outcomes += found
        } catch let failure as Failure {
            Console.report(failure)
            firstFailure = firstFailure ?? failure
        }
    }
    if call.wantsJSON {
        try Output.print(
            json: outcomes.map {
                JSON([
                    "result": $0.kind.rawValue, "fingerprint": $0.fingerprint, "contact": $0.label, "detail": $0.detail,
                ])
            })
    }
    let isAllRefused = outcomes.allSatisfy { $0.kind == .refused }
    if isAllRefused, let first = outcomes.first { call.console.tell("nothing was stored: \(first.detail ?? "")") }
    for hint in outcomes.compactMap(\.hint).distinct { call.console.tell("hint: \(hint)") }
    if isAllRefused { throw firstFailure.map { Exit(status: $0.exitStatus) } ?? Exit(.badInput) }
}

private func listContacts(_ call: Invocation) throws {
    let contacts = try call.vault().addressBook.otherContacts()
    guard !call.wantsJSON else { return try Output.print(json: contacts.map { JSON(fields(of: $0)) }) }
    try Output.print(
        contacts.map { contact in
            let marks = [
                contact.verifiedAt.map { _ in "compared" }, contact.isBlocked ? "blocked" : nil,
                contact.key.obstacle(at: Clock.now).map { "the key \($0)" },
            ]
            let notes = marks.compactMap { $0 }.map { "  (\($0))" }.joined()
            return "\(contact.fingerprint)  \(contact.format.fitted(to: 8))  \(contact.label)\(notes)".safeLine
        })
}

private func fields(of contact: Contact) -> [String: any JSONValue] {
    [
        "name": contact.name, "fingerprint": contact.fingerprint, "addresses": contact.addresses,
        "format": contact.format,
        "usable": contact.key.obstacle(at: Clock.now) == nil, "verified": contact.verifiedAt != nil,
        "blocked": contact.isBlocked,
        "burn": contact.burnsByDefault, "require_ticket": contact.requiresTicket,
    ]
}

private func show(_ contact: Contact, _ call: Invocation, _ vault: Vault) throws {
    let hasTicket = try vault.locked.keepsTickets && vault.tickets.holdsTicket(from: contact)
    let isPostQuantum = try vault.cards.isPostQuantum(contact)
    guard !call.wantsJSON else {
        return try Output.print(
            json: JSON(fields(of: contact).merging(["ticket": hasTicket, "post_quantum": isPostQuantum]) { $1 }))
    }
    let letters =
        (contact.burnsByDefault || contact.requiresTicket ? "burn" : "are kept") + " by default"
        + (contact.requiresTicket ? ", and need a ticket" : "")
    try Output.print(fields: [
        "name": contact.name,
        "addresses": contact.addresses.isEmpty ? "none" : contact.addresses.joined(separator: ", "),
        "fingerprint": contact.fingerprint,
        "compared": contact.verifiedAt.map(Clock.day) ?? "not yet; see 'mayfly contact verify'",
        "format": contact.format,
        "sealing": isPostQuantum ? "post-quantum" : "not post-quantum" + whyClassical(contact),
        "the key": contact.key.obstacle(at: Clock.now)?.description,
        "expires": contact.key.primary.expires.map(Clock.day),
        "letters": contact.readsEnvelopes ? letters : nil, "blocked": contact.isBlocked ? "yes" : nil,
        "ticket": !contact.readsEnvelopes ? nil : hasTicket ? "held" : "none; their next letter brings one",
    ])
}

private func editContact(_ call: Invocation) throws {
    let arguments = call.arguments
    var edit = ContactEdit()
    edit.name = arguments[.name]
    edit.addedAddresses = arguments.all(.addEmail)
    edit.removedAddresses = arguments.all(.removeEmail)
    edit.burnsByDefault = try arguments.choice(.burnByDefault, or: .keepByDefault)
    edit.requiresTicket = try arguments.choice(.alwaysTicket, or: .neverMindTicket)
    let vault = try call.vault()
    let contact = try vault.addressBook.contact(named: call.operands[0])
    try show(try ContactEditor(try call.profile(), vault).edit(contact, edit), call, vault)
}

private func setBlocked(_ call: Invocation, _ isBlocked: Bool) throws {
    let vault = try call.vault()
    try ContactEditor(try call.profile(), vault).setBlocked(
        try vault.addressBook.contact(named: call.operands[0]), isBlocked)
}

private func syncContacts(_ call: Invocation) throws {
    guard call.operands.isEmpty == call.arguments.has(.everyone) else {
        throw call.arguments.misuse("name contacts, or give --all")
    }
    let vault = try call.vault()
    let renewal = try ContactSync(try call.profile(), vault)
    let contacts =
        try call.operands.isEmpty ? renewal.syncableContacts() : vault.addressBook.contacts(named: call.operands)
    guard call.arguments.has(.asArmor) else { return try sync(contacts, by: renewal) }
    for contact in contacts { try Output.stream { try renewal.sync(contact, output: $0) } }
}

/// One contact's failure does not keep the others from being written to.
func sync(_ contacts: [Contact], by renewal: ContactSync) throws {
    var errors: [any Error] = []
    for contact in contacts {
        do {
            try renewal.sync(contact)
            try Output.print("wrote to \(contact.label.safeLine); their answer renews the tickets")
        } catch {
            if contacts.count > 1 { Console.say("could not write to \(contact.label)") }
            errors.append(error)
        }
    }
    if let first = errors.first { throw first }
    if try contacts.count >= renewal.syncableContacts().count { try renewal.noteRenewed() }
}

extension Contact {
    fileprivate var format: String { readsEnvelopes ? "envelope" : "pgp" }
}

/// Returns the reason, with the remedy. Empty for a contact who does not use mayfly.
private func whyClassical(_ contact: Contact) -> String {
    guard contact.readsEnvelopes else { return "" }
    guard CardKeeping.isPostQuantumAvailable else { return "; that needs OpenSSL 3.5 or later here" }
    guard contact.cards.contains(where: \.isSuspended) else { return "; their key has no card" }
    return "; their last letter came without their card, and the next one with it brings it back"
}
