import Contacts
import Keys
import Mailstore
import Model
import Octets

let groupCommands: [Command] = [
    Command(
        name: "group set", operands: "NAME CONTACT...", summary: "give several contacts one name",
        example: "group set family Bob carol@example.org"
    ) {
        try $0.vault().addressBook.setGroup($0.operands[0], members: Array($0.operands.dropFirst()))
    },
    Command(
        name: "group list", summary: "list the groups and their members", options: [.json], example: "group list",
        inReader: .runsOutside
    ) {
        call in
        let vault = try call.vault()
        let groups = try vault.addressBook.allGroups().map {
            (name: $0.name, members: try vault.addressBook.members(of: $0))
        }
        guard call.wantsJSON else {
            return try Output.print(groups.map { "\($0): \($1.map(\.label).joined(separator: ", "))".safeLine })
        }
        let member = { (contact: Contact) in
            JSON(["name": contact.name, "fingerprint": contact.fingerprint, "addresses": contact.addresses])
        }
        try Output.print(json: groups.map { JSON(["name": $0, "members": $1.map(member)]) })
    },
    Command(
        name: "group remove", operands: "NAME", summary: "remove a group, and none of its members",
        example: "group remove family"
    ) {
        try $0.vault().addressBook.removeGroup($0.operands[0])
    },
]
