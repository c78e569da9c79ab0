import Mail
import Model
import Platform

/// A message as another mail reader gets it.
enum PlainCopy {
    private static let tokenField = "X-Mayfly-Copy"

    static func token(of header: HeaderBlock) -> String? { header.value(tokenField.lowercased())?.text }

    /// Our fields come first, and none of the mail's own that could pass for them, or set a reader's flags, is kept.
    static func make(_ mail: OpenedMail, token: String) throws -> Bytes {
        let message = try plainMessage(mail) ?? Message(Blob(try rendered(mail)))
        let caveat = mail.primary?.hasUnsignedHeader == true ? " (of the text, not the header)" : ""
        let signer = mail.author.map { "X-Mayfly-Signer: \($0.label.safeLine) \($0.fingerprint)\(caveat)\n" } ?? ""
        let ours =
            "\(Carrier.statusField): \(mail.status.rawValue)\n\(signer)\(mail.burns ? "X-Mayfly-Burn: yes\n" : "")\(tokenField): \(token)\n"
        var offset = message.header.mboxLine.count
        let theirs = message.header.fields.filter { field in
            offset += field.raw.count
            // neomutt trusts a Content-Length, and rewrites the body to fit it.
            return offset <= message.header.bodyOffset && !field.name.isEmpty && !field.name.hasPrefix("x-mayfly")
                && !["status", "x-status", "content-length"].contains(field.name)
        }
        let date = message.header.has("date") ? [] : mail.original.header.fields("date").prefix(1).flatMap(\.normalized)
        return ours.bytes + date + theirs.flatMap(\.normalized) + [ASCII.lineFeed] + (try message.body.read())
    }

    /// The one message that it is, if it is one.
    private static func plainMessage(_ mail: OpenedMail) -> Message? {
        let isSingle = mail.sections.count == 1 && mail.rest == nil && !mail.sections[0].isRaw
        let message = mail.sections.isEmpty ? mail.original : isSingle ? mail.sections[0].content : nil
        return message.flatMap { $0.header.looksLikeMail && !$0.header.isCutShort ? $0 : nil }
    }

    /// Our own rendering, which keeps signed and unsigned text apart, with the attachments.
    private static func rendered(_ mail: OpenedMail) throws -> Bytes {
        let rendering = try Rendering(mail, html: HTML.text)
        let fields = (Rendering.shownFields + ["Message-ID"]).compactMap { name in
            mail.header.shown(name.lowercased()).map { (name, String($0.prefix(900))) }
        }
        let attachments = try rendering.attachments.map {
            Composer.Attachment(name: $0.name, contents: try Spool.holding($0.part.source().copy))
        }
        let output = Buffer()
        try Composer.write(fields: fields, text: Blob(rendering.text.bytes), attachments: attachments, to: output)
        return output.bytes
    }
}
