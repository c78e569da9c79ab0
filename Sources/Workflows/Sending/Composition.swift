import Mail
import Model
import Platform

/// A message being written, and its form as a text file for an editor.
public struct Composition {
    var fields: [(name: String, value: String)] = []
    var text = ""
    var attachments: [Composer.Attachment] = []
    var options = SealOptions()
    /// What a reply to a burn letter must keep to for as long as it quotes it.
    var whileQuoting: SealOptions?

    private static let attachField = "Attach"

    /// Takes a copy, since the file may be in a view that is wiped before the mail is sent.
    public mutating func attach(_ path: String) throws {
        let contents = try Spool.holding(try File(reading: path).copy)
        attachments.append(Composer.Attachment(name: Files.name(of: path), contents: contents))
    }

    public mutating func apply(_ asked: SealOptions) throws { options = try asked.over(options) }

    /// Puts text from standard input above any quotation.
    public mutating func setBody(_ bytes: Bytes) {
        let body = Charset.decode(bytes[...].asSavedText, label: nil)
        text = body + (body.isEmpty || body.utf8.last == ASCII.lineFeed ? "" : "\n") + text
    }

    public var hasAttachments: Bool { !attachments.isEmpty }

    /// The whole mail, with the options in its X-Mayfly field.
    func message() throws -> Blob {
        var options = options
        if let whileQuoting, text.lines.contains(where: { $0.hasPrefix(">") }) {
            options.mustBurn = true
            options.requiresTicket = options.requiresTicket || whileQuoting.requiresTicket
        }
        let all = fields + [(SealOptions.field, options.words.joined(separator: ", "))]
        return try Spool.holding { output in
            try Composer.write(
                fields: all.filter { !$0.value.isEmpty }, text: Blob(text.bytes), attachments: attachments, to: output)
        }
    }

    /// - Parameter attachmentPaths: where the attachments are for the time being.
    func editable(attachmentPaths: [String]) -> String {
        var shown = fields
        for name in ["To", "Cc", "Subject"] where !shown.contains(where: { $0.name == name }) {
            shown.append((name, ""))
        }
        shown += [(SealOptions.field, options.words.joined(separator: ", "))].filter { !$0.1.isEmpty }
        shown += attachmentPaths.map { (Self.attachField, $0) }
        return shown.map { "\($0.name): \($0.value.safeLine)\n" }.joined() + "\n" + text
    }

    /// Takes over what the editor saved. Whatever goes wrong, the text is taken, so that it can be kept.
    mutating func read(edited file: Bytes) throws {
        let saved = Bytes(file[...].asSavedText)
        let header = HeaderBlock(saved)
        let typed = header.soundFields.map { field in
            (name: field.raw.prefix(field.name.utf8.count).text, value: Charset.decode(field.value[...], label: nil))
        }
        text = Charset.decode(
            saved.dropFirst(header.mboxLine.count + header.soundFields.reduce(0) { $0 + $1.raw.count }), label: nil)
        if text.first?.isNewline == true { text.removeFirst() }
        let values = { (name: String) in typed.filter { $0.name.lowercased() == name.lowercased() }.map(\.value) }
        fields = typed.filter { field in
            let name = field.name.lowercased()
            return ![
                Self.attachField.lowercased(), SealOptions.field.lowercased(), "mime-version", "date", "message-id",
            ].contains(name) && !name.hasPrefix("content-")
        }
        var changed = self
        changed.attachments = []
        for path in values(Self.attachField) where !path.isEmpty { try changed.attach(Environment.expand(path)) }
        attachments = changed.attachments
        options = try SealOptions(parsing: values(SealOptions.field).joined(separator: " "))
    }
}
