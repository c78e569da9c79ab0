import Keys
import Mail
import Maildir
import Mailstore
import Model
import Octets
import Policy
import Read

extension Writer {
    /// Inline, with its attachments, or else whole as one. What came encrypted keeps the rules of a quotation.
    public func composeForward(of reading: Reading, asAttachment: Bool) throws -> Composition {
        let mail = reading.mail
        var forward = try compose(
            subject: Subjects.forward(of: mail.header.shown("subject") ?? ""), in: reading.file.entry?.folder)
        forward.isForward = true
        if !mail.lineage.isEmpty { forward.fields.append(("References", mail.lineage)) }
        let fields = Rendering.shownFields.compactMap { name in mail.header.shown(name.lowercased()).map { (name, $0) }
        }
        var text = ""
        if asAttachment {
            var file = OutgoingAttachment(name: "forwarded.eml", contents: try Self.whole(reading, fields: fields))
            file.mediaType = OutgoingAttachment.messageType
            forward.attachments = [file]
        } else {
            let textAndAttachments = try reading.textAndAttachments()
            text = fields.map { "\($0): \($1)\n" }.joined() + "\n" + textAndAttachments.text.safeText.trimmed + "\n"
            forward.text = "\n-------- Forwarded message --------\n" + text + forward.text
            forward.attachments = textAndAttachments.attachments
        }
        forward.quotation = try Quotation(of: mail, sections: mail.readable, text: text)
        forward.quotation?.isForward = true
        return forward
    }

    /// Decrypted, and without what only the user or mayfly should see.
    private static func whole(_ reading: Reading, fields: [(String, String)]) throws -> Blob {
        let mail = reading.mail
        var message: (header: HeaderBlock, body: Blob)? = (mail.original.header, mail.original.body)
        if let sealed = mail.readable.first(where: \.isSealed) {
            let isAlone = mail.sections.count == 1 && mail.rest == nil && !sealed.isRaw
            message = isAlone ? sealed.content.map { (sealed.header.block, $0.body) } : nil
        }
        return try Spool.holding { output in
            guard let (header, body) = message, header.looksLikeMail, header.isWellFormed else {
                let textAndAttachments = try reading.textAndAttachments()
                return try Composer.write(
                    fields: fields, text: Blob(textAndAttachments.text.bytes),
                    attachments: textAndAttachments.attachments, to: output)
            }
            let kept = header.without(MailOrText.privateFields).fields.filter { !$0.isForgeable }
            try output.write(kept.flatMap(\.normalized) + [ASCII.lineFeed])
            try body.source().withLineFeeds().copy(to: output)
        }
    }
}
