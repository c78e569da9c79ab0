import Keys
import Mail
import Mailstore
import Model
import Octets
import Policy
import Read

/// A message as another mail reader gets it.
struct PlainCopy {
    private let mail: OpenedMail
    private let message: Message

    /// Sets a token that depends on the copy. The two are of one length.
    static func replacingToken(_ old: String, with new: String, in copy: Buffer) -> Blob {
        guard let start = copy.bytes[...].find("\n\(CopyToken.field): \(old)\n".bytes) else { return copy.blob }
        copy.overwrite(at: start, with: "\n\(CopyToken.field): \(new)\n".bytes)
        return copy.blob
    }

    /// A mail that holds a letter is given as it came, since nothing tells how much of it a reader has shown.
    init(_ mail: OpenedMail) throws {
        self.mail = mail
        let given = mail.holdsEnvelope ? mail.original : Self.single(mail)
        message = try given ?? Message(try Self.compose(try Rendering(mail), under: mail.header))
    }

    /// Our fields come first, and none of the mail's own that could pass for them, or set a reader's flags, is kept.
    func write(token: String, to output: any ByteSink) throws {
        var offset = message.header.mboxLine.count
        let theirs = message.header.fields.filter { field in
            offset += field.raw.count
            // neomutt trusts a Content-Length, and rewrites the body to fit it.
            return offset <= message.header.bodyOffset && !field.name.isEmpty && !field.isForgeable
                && field.name != "content-length"
        }
        let date = message.header.has("date") ? [] : mail.original.header.fields("date").prefix(1)
        try output.write(ourFields(token: token))
        try output.write((date + theirs).flatMap(\.normalized) + [ASCII.lineFeed])
        try message.body.copy(to: output)
    }

    private func ourFields(token: String) -> String {
        // Nobody signs the header of a carrier.
        let unsigned =
            mail.holdsEnvelope && mail.author != nil ? HeaderTrust.relied : mail.primary?.unsignedFields ?? []
        let caveat = unsigned.isEmpty ? "" : " (of the text, not the header)"
        let fields: KeyValuePairs<String, String?> = [
            Carrier.statusField: mail.status.rawValue,
            "X-Mayfly-Signer": mail.author.map { "\($0.label.safeLine) \($0.fingerprint)\(caveat)" },
            "X-Mayfly-Unsigned": unsigned.isEmpty ? nil : unsigned.joined(separator: ", "),
            "X-Mayfly-Burn": mail.burns ? "yes" : nil,
            CopyToken.field: token,
        ]
        return fields.compactMap { name, value in value.map { "\(name): \($0)\n" } }.joined()
    }

    /// The one message that it is, if it is one, and there is nothing to say beside it.
    private static func single(_ mail: OpenedMail) -> Message? {
        var message: Message? = mail.original
        if let section = mail.sections.first {
            let isAlone = mail.sections.count == 1 && mail.rest == nil
            message = isAlone && !section.isRaw && section.relabelled == nil ? section.content : nil
        }
        return message.flatMap { $0.header.looksLikeMail && !$0.header.isCutShort ? $0 : nil }
    }

    /// Our own rendering, which keeps signed and unsigned text apart, with the attachments.
    private static func compose(_ rendering: Rendering, under header: HeaderBlock) throws -> Blob {
        let fields = (Rendering.shownFields + ["Message-ID"]).compactMap { name in
            header.shown(name.lowercased()).map { (name, $0.utf8.prefix(2000).text) }
        }
        let text = try Spool.holding { try rendering.write(to: $0) }
        let attachments = try rendering.attachments.map {
            OutgoingAttachment(name: $0.name, contents: try Spool.holding($0.part.source().copy))
        }
        return try Spool.holding { try Composer.write(fields: fields, text: text, attachments: attachments, to: $0) }
    }
}
