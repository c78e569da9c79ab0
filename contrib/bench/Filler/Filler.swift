import Keys
import Model
import Octets
import Platform

/// Ages two vaults for the benchmark, far faster than commands could: `bench-filler HOME HOME CONTACTS LETTERS`.
@main
enum Filler {
    static func main() throws {
        let arguments = Array(CommandLine.arguments.dropFirst())
        let vaults = try arguments.prefix(2).compactMap { try LockedVault(at: Locations(home: $0))?.openUnattended() }
        guard arguments.count == 4, vaults.count == 2, let contacts = Int(arguments[2]), let letters = Int(arguments[3])
        else {
            try File.standardError.write("usage: bench-filler HOME HOME CONTACTS LETTERS, with both vaults unlocked\n")
            ThisProcess.exit(1)
        }
        for vault in vaults {
            try vault.addressBook.transaction { for _ in 0..<contacts { try addContact(to: vault) } }
        }
        try vaults[0].tickets.transaction {
            try vaults[1].tickets.transaction {
                // Mostly one way, which is what makes a tree deep.
                for count in 0..<letters {
                    try count % 100 == 0 ? write(vaults[1], to: vaults[0]) : write(vaults[0], to: vaults[1])
                }
            }
        }
    }

    private static func addContact(to vault: Vault) throws {
        let parts = try (0..<2).map { index in
            CheckedKey.Part(
                fingerprint: try Bytes.random(20).hex.uppercased(), created: 1, expires: nil, isRevoked: false,
                canEncrypt: index == 1, point: try Bytes.random(65), readsEnvelopes: true)
        }
        let name = try Bytes.random(8).hex
        let key = CheckedKey(
            block: try vault.addressBook.ownContact().key.block, primary: parts[0], subkeys: [parts[1]], name: name,
            addresses: [])
        try vault.addressBook.save(Contact(key: key, name: name, addresses: ["\(name)@example.net"]))
    }

    /// One letter, sealed, read and burned.
    private static func write(_ sender: Vault, to recipient: Vault) throws {
        let them = try recipient.addressBook.ownContact()
        let key = Recipient.Key(contact: them, subkey: them.key.subkeys[0], readsLetters: true)
        let used = try sender.tickets.use(for: [key], burns: true, isPostQuantum: false, isEnabled: true) { _ in }
        let envelope = Buffer()
        try sender.writeLetter(Blob([]).source(), using: used, terms: Terms(sent: 0, burns: true), to: envelope)
        guard let letter = try recipient.envelopes.open(envelope.blob.source(), keeping: 0).letter else { return }
        try recipient.tickets.consider(letter)
        try recipient.tickets.burn([letter])
    }
}
