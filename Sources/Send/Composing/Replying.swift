import Keys
import Mail
import Maildir
import Mailstore
import Model
import Octets
import Policy
import Read
import Settings

extension Writer {
    public func composeReply(to reading: Reading, audience: Answering.Audience = .sender, quoting: Bool = true) throws
        -> Composition
    {
        let mail = reading.mail
        let addressed = try recipients(answering: mail, audience: audience)
        let subject = mail.header.shown("subject") ?? ""
        let folder = reading.file.entry?.folder
        var reply = try compose(subject: Subjects.reply(to: subject), in: folder)
        if var from = try author(writtenTo: addressed) {
            // Mail that was passed on from another account is answered from the one that has it.
            let provider = folder.flatMap(profile.provider(of:))
            from = Address(name: provider?.displayName ?? from.name, address: from.address)
            if provider == nil || profile.provider(sendingAs: from.address) == provider {
                reply.set("From", to: from.typed)
            }
        }
        reply.set("To", to: addressed.to.map(\.typed).joined(separator: ", "))
        reply.set("Cc", to: addressed.cc.map(\.typed).joined(separator: ", "))
        reply.fields += [("In-Reply-To", mail.messageID ?? ""), ("References", mail.lineage)].filter { !$1.isEmpty }
        let text = quoting ? try reading.quotableText().trimmed : ""
        if quoting {
            reply.text = Self.quotation(text, by: mail.author?.name ?? mail.header.shown("from")) + reply.text
        }
        reply.quotation = try Quotation(of: mail, sections: mail.primary.map { [$0] } ?? [], text: text)
        // Those of a sent copy have had its text already.
        if !mail.marks.contains(.sentEncrypted) { reply.quotation?.unvouched += addressed.unvouched }
        return reply
    }

    private func recipients(answering mail: OpenedMail, audience: Answering.Audience) throws -> Answering.Reply {
        if mail.status == .stranger, mail.primary?.letter != nil {
            throw Failure(
                .noRecipientKey, "the letter is from a stranger",
                hint: "accept them first with 'mayfly contact import MESSAGE'")
        }
        let addressed = Answering.reply(
            to: Self.addressing(of: mail.tracedHeader), author: mail.author, audience: audience,
            own: try ownAddresses(),
            isLocal: profile.settings.namesInClear)
        if audience == .list, addressed.to.isEmpty {
            throw Failure(.badInput, "it names no list to write to", hint: "answer the sender, or all")
        }
        if !addressed.leftOut.isEmpty {
            profile.ui.tell(
                "left out, being no full address: \(addressed.leftOut.joined(separator: ", ").utf8.prefix(200).text)")
        }
        return addressed
    }

    func ownAddresses() throws -> [String] {
        (try vault?.addressBook.ownContact().addresses ?? [])
            + profile.providers.flatMap { [$0.address.lowercased()] + $0.aliases }
    }

    private func author(writtenTo reply: Answering.Reply) throws -> Address? {
        guard let addressBook = vault?.addressBook, let written = reply.from else { return nil }
        let own = try addressBook.ownContact()
        let name = own.mailbox?.name ?? ""
        if own.addresses.contains(written.address.lowercased()) { return own.mailbox(at: written.address.lowercased()) }
        // To a contact, an address with a tag would be a mismatch.
        let isToContact = try (reply.to + reply.cc).contains {
            try !addressBook.contacts(by: .address($0.text)).isEmpty
        }
        return Address(name: name, address: isToContact ? written.untagged ?? written.address : written.address)
    }

    private static func addressing(of header: TracedHeader) -> Answering.Header {
        func named(_ name: String, _ entries: [AddressEntry]? = nil) -> [Answering.Named] {
            let isSigned = header.isSigned(name)
            return (entries ?? header.block.entries(name)).map { Answering.Named($0, isSigned: isSigned) }
        }
        var addressing = Answering.Header()
        addressing.from = named("from")
        addressing.replyTo = named(header.block.has("mail-reply-to") ? "mail-reply-to" : "reply-to")
        addressing.to = named("to")
        addressing.cc = named("cc")
        addressing.followupTo = named("mail-followup-to")
        addressing.list = named("list-post", header.block.value("list-post").flatMap(MailLink.first).map { [$0] } ?? [])
        addressing.deliveredTo = header.block.entries("x-original-to", "envelope-to", "delivered-to")
        return addressing
    }

    private static func quotation(_ text: String, by writer: String?) -> String {
        let lines = text.lines.map { $0.isEmpty || $0.hasPrefix(">") ? ">\($0)\n" : "> \($0)\n" }
        return "\n\((writer ?? "Someone").safeLine) wrote:\n" + lines.joined()
    }
}
