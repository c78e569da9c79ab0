import Envelope
import KeyBlock
import Model
import OpenPGP
import Vault

extension Session {
    /// Takes new subkeys and revocations from the key that a contact's letter carries, and nothing else.
    func mergeKey(from letter: Letter, into contact: Contact) throws -> Contact {
        guard !isOwn(contact), letter.keyBlock != contact.key.block, let block = letter.ownKeyBlock(),
            try block.primary?.fingerprint() == contact.fingerprint, try !KeyBlock(contact.key.block).contains(block)
        else { return contact }
        return try addressBook.update(contact) { current in
            let merged = try GnuPG().merge(block, into: current.key, fingerprint: current.fingerprint)
            // With the addresses as last imported, so that importing the key again still brings the new ones.
            current.key = CheckedKey(
                block: merged.block, primary: merged.primary, subkeys: merged.subkeys, name: current.key.name,
                addresses: current.key.addresses)
        }
    }
}
