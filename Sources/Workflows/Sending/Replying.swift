import Keys
import Mail
import Model
import Octets
import Policy
import Settings

extension Writer {
    public func composeReply(to reading: Reading, toAll: Bool, quoting: Bool) throws -> Composition {
        let mail = reading.mail
        if mail.status == .stranger, mail.primary?.letter != nil {
            throw Failure(
                .noRecipientKey, "the letter is from a stranger",
                hint: "accept them first with 'mayfly contact import MESSAGE'")
        }
        let addressed = Answering.reply(
            to: Self.addressing(of: mail.tracedHeader), author: mail.author, toAll: toAll,
            own: try addressBook.ownContact().addresses, isLocal: settings.namesInClear)
        if !addressed.leftOut.isEmpty {
            person.tell(
                "left out, being no full address: \(addressed.leftOut.joined(separator: ", ").utf8.prefix(200).text)")
        }
        let subject = mail.header.shown("subject") ?? ""
        let isReply = subject.chunk.starts(caseless: "re:")
        var reply = try composition(to: addressed.to, subject: isReply ? subject : "Re: \(subject)".trimmed)
        reply.fields.append(("Cc", addressed.cc.map(\.typed).joined(separator: ", ")))
        reply.fields += Self.threadFields(answering: mail)
        let text = quoting ? try reading.quotableText().trimmed : ""
        if quoting { reply.text = Self.quotation(text, by: mail.author?.name ?? mail.header.shown("from")) }
        reply.excerpt = try Self.excerpt(of: mail, text: text, subject: subject, unvouched: addressed.unvouched)
        return reply
    }

    private static func addressing(of header: TracedHeader) -> Answering.Header {
        func named(_ name: String) -> [Answering.Named] {
            let isSigned = header.isSigned(name)
            return header.block.entries(name).map { Answering.Named($0, isSigned: isSigned) }
        }
        var addressing = Answering.Header()
        addressing.from = named("from")
        addressing.replyTo = named("reply-to")
        addressing.to = named("to")
        addressing.cc = named("cc")
        return addressing
    }

    private static func threadFields(answering mail: OpenedMail) -> [(name: String, value: String)] {
        let header = mail.header
        let ids = header.messageIDs("message-id") + mail.original.header.messageIDs("message-id")
        guard let parent = ids.first else { return [] }
        let ancestors = header.messageIDs(header.has("references") ? "references" : "in-reply-to")
        return [("In-Reply-To", parent), ("References", (ancestors.suffix(20) + [parent]).joined(separator: " "))]
    }

    private static func quotation(_ text: String, by writer: String?) -> String {
        let lines = text.lines.map { $0.isEmpty || $0.hasPrefix(">") ? ">\($0)\n" : "> \($0)\n" }
        return "\n\((writer ?? "Someone").safeLine) wrote:\n" + lines.joined()
    }

    /// Nil if nothing in the reply came encrypted.
    private static func excerpt(of mail: OpenedMail, text: String, subject: String, unvouched: [String]) throws
        -> Excerpt?
    {
        guard let section = mail.primary, section.content != nil, section.provenance.isEncrypted else {
            // A kept draft may hold what its own original had.
            return try ExcerptField.read(from: mail.original.header, subject: subject, text: text)?.excerpt
        }
        var excerpt = Excerpt()
        excerpt.text = text
        excerpt.subject = section.header.provenance(of: "subject").isEncrypted ? subject : ""
        excerpt.signer = section.provenance.signer
        excerpt.unvouched = unvouched
        excerpt.burnLetter = section.provenance.burns ? section.letter?.id : nil
        excerpt.isFullyTicketed = section.letter?.terms.isFullyTicketed ?? false
        return excerpt
    }
}
