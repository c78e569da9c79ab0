import Keys
import Mailstore
import Model
import Octets
import Platform
import Send

let textCommands: [Command] = [
    Command(
        name: "text pair", operands: "CONTACT [LINE]...", summary: "print your pairing line, and take theirs",
        example: "text pair Bob"
    ) { call in
        let vault = try call.vault()
        let contact = try vault.addressBook.contact(named: call.operands[0])
        let given = call.operands.dropFirst().joined()
        let line = given == "-" ? try readText().text : given.isEmpty ? nil : given
        try Output.print(try Texting(vault).pair(with: contact, line: line))
        call.console.tell(
            line == nil
                ? "send them this line, and give theirs to 'mayfly text pair CONTACT LINE'"
                : "paired with \(contact.label); they need this line too, if they have not had it")
    },
    Command(
        name: "text seal", operands: "CONTACT", summary: "seal up to 144 characters into one SMS",
        example: "echo 'Noon at the bridge.' | mayfly text seal Bob"
    ) { call in
        let vault = try call.vault()
        let contact = try vault.addressBook.contact(named: call.operands[0])
        try Planner(try call.profile(), vault).requireUsable(contact)
        let (sms, length) = try Texting(vault).seal(try readText(), for: contact)
        call.console.tell("\(length)/\(Texting.capacity)")
        try Output.print(sms)
    },
    Command(
        name: "text open", operands: "[CONTACT]", summary: "open a text, once", example: "xclip -o | mayfly text open"
    ) { call in
        try Output.requireNoDisk()
        let vault = try call.vault()
        if call.operands.first.map({ $0.count > 100 }) == true {
            throw call.arguments.misuse("the text goes on standard input")
        }
        try Texting(vault).open(try readText(), from: try call.operands.first.map(vault.addressBook.contact(named:))) {
            text, sender in
            call.console.tell("verified: a text from \(sender.label)")
            try Output.print(Output.isTerminal ? text.safeText : text)
        }
    },
]

private func readText() throws -> Bytes {
    guard let text = try File.standardInput.readAll(limit: 64 << 10) else {
        throw Failure(
            .badInput, "the input is too long for a text", hint: "'mayfly seal --armor --to CONTACT' takes any length")
    }
    return text
}
