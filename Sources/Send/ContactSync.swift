import Keys
import Mail
import Mailstore
import Model
import Octets
import Platform

/// Renews the tickets with contacts, by writing to them.
public struct ContactSync {
    private let addressBook: AddressBook
    private let tickets: TicketState
    private let planner: Planner
    private let writer: Writer
    private let sealer: Sealer
    private let sendmail: Sendmail

    public init(_ profile: UserProfile, _ vault: Vault) throws {
        addressBook = vault.addressBook
        tickets = vault.tickets
        planner = Planner(profile, vault)
        writer = Writer(profile, vault)
        sealer = Sealer(profile, vault)
        sendmail = try Sendmail(profile, vault)
    }

    /// Restarts the tickets with a contact, and writes the letter that tells their mayfly so.
    /// - Parameter output: takes the letter as a block to paste, in place of the transport.
    public func sync(_ contact: Contact, output: (any ByteSink)? = nil) throws {
        try addressBook.requireOther(contact)
        try planner.requireUsable(contact)
        guard contact.id != nil, contact.readsEnvelopes else {
            throw Failure(
                .noRecipientKey, "\(contact.label) is reached through PGP/MIME, which has no tickets",
                hint: "nothing needs doing")
        }
        var letter = Composition()
        if output == nil {
            letter.fields = [
                ("From", try sender()?.typed ?? ""),
                ("Subject", "Please answer, to renew our tickets"),
            ]
            try writer.address(&letter, to: Writer.Addressing(list: contact.fingerprint))
        }

        letter.text =
            "My mayfly has lost or reset the tickets between us. Any answer to this letter renews them.\n"
            + "If you wrote to me lately, please send that again.\n"
        letter.options.burns = false
        // The letter is classical, so that they see the reset whatever system they are on by now.
        letter.options.isPostQuantum = false
        try tickets.restart(with: contact)
        let bytes = try letter.message()
        if let output { return try sealer.sealArmored(try Draft(try Message(bytes)), to: [contact], output: output) }
        var sendmail = sendmail
        sendmail.readsHeader = true
        sendmail.keepsCopy = false
        try sendmail.send(bytes)
    }

    /// An address that the key names and an account sends as, if there is one.
    private func sender() throws -> Address? {
        let own = try addressBook.ownContact()
        let profile = writer.profile
        return try own.addresses.first { profile.provider(sendingAs: $0) != nil }.map(own.mailbox)
            ?? writer.mailbox(of: profile.providers.first)
    }

    /// After this, no sync writes to the contacts for the last restore.
    public func noteRenewed() throws { try Files.remove(writer.profile.locations.renewalFile) }

    /// Those whom `sync` can write to.
    public func syncableContacts() throws -> [Contact] {
        try addressBook.otherContacts().filter {
            $0.key.envelopeSubkey(at: Clock.now) != nil && !$0.isBlocked && !$0.addresses.isEmpty
        }
    }
}
