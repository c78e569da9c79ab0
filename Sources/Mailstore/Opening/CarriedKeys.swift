import KeyBlock
import Keys
import Model
import Policy

/// The key that a contact's letter carries brings new subkeys and revocations, and nothing else.
struct CarriedKeys: Sendable {
    private let addressBook: AddressBook
    private let merger: KeyMerger

    init(_ vault: Vault) {
        addressBook = vault.addressBook
        merger = vault.merger
    }

    func store(from letter: Letter, in contact: Contact, telling ui: any UserInterface) throws {
        // The contact is read as stored, since `contact` may be a preview.
        guard let stored = try addressBook.contact(fingerprint: contact.fingerprint) else { return }
        guard let block = try carriedKey(of: letter, from: stored), try isNews(block, to: stored) else { return }
        try addressBook.update(contact) { current in
            let merged = try merge(block, into: current.key)
            let holders = KeySharing.holders(of: merged, beyond: current.key, among: try addressBook.allContacts())
            // Only an import can ask about a key that holds another's. A revocation of the whole key still counts.
            current.key = holders.isEmpty ? merged : try merge(try block.keeping(subkey: nil), into: current.key)
            guard let holder = holders.first else { return }
            ui.tell("the letter's key holds a key of \(holder.label), so its subkeys were not taken up")
        }
    }

    /// The contact as `store` would leave them, as far as a status depends on it. It changes nothing.
    func preview(from letter: Letter, of contact: Contact) throws -> Contact {
        guard let primary = try carriedKey(of: letter, from: contact)?.keeping(subkey: nil),
            try isNews(primary, to: contact)
        else { return contact }
        var preview = contact
        preview.key = try merge(primary, into: contact.key)
        return preview
    }

    private func carriedKey(of letter: Letter, from contact: Contact) throws -> KeyBlock? {
        guard !addressBook.isOwn(contact), letter.keyBlock != contact.key.block, let block = letter.ownKeyBlock() else {
            return nil
        }
        return try block.primary?.fingerprint() == contact.fingerprint ? block : nil
    }

    private func isNews(_ block: KeyBlock, to contact: Contact) throws -> Bool {
        try !KeyBlock(contact.key.block).contains(block)
    }

    private func merge(_ block: KeyBlock, into stored: CheckedKey) throws -> CheckedKey {
        let merged = try merger.merge(block, into: stored, fingerprint: stored.fingerprint)
        // The key is stored with the addresses as last imported, so that importing the key again still brings the new
        // ones.
        return CheckedKey(
            block: merged.block, primary: merged.primary, subkeys: merged.subkeys, name: stored.name,
            addresses: stored.addresses)
    }
}

extension Letter {
    /// The key block that it carries, if that is the key that signed it.
    public func ownKeyBlock() -> KeyBlock? {
        let blocks = keyBlock.map(KeyBlock.split) ?? []
        guard blocks.count == 1, let block = try? blocks[0].get(), block.primary?.signingPoint == sender else {
            return nil
        }
        return block
    }
}
