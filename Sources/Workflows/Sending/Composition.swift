import Keys
import Mail
import Model
import Octets
import Platform
import Policy

/// A message being written, and its form as a text file for an editor.
public struct Composition {
    var fields: [(name: String, value: String)] = []
    var text = ""
    var attachments: [Composer.Attachment] = []
    var options = SealOptions()
    var excerpt: Excerpt?
    /// Set when the editor's file could not be read. `text` is then that whole file, header and all.
    var needsMending = false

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

    var subject: String { fields.filter { $0.name.lowercased() == "subject" }.map(\.value).joined(separator: " ") }

    var held: Disclosure.Held {
        excerpt.map { Disclosure.held(of: $0, subject: subject, text: text) }
            ?? Disclosure.Held(text: false, subject: false)
    }

    /// False for the fields that are made anew each time. `name` is in lower case.
    static func isEditable(_ name: String) -> Bool {
        let made = [attachField.lowercased(), "mime-version", "date", "message-id"]
        return !made.contains(name) && !name.hasPrefix("content-") && !name.hasPrefix("x-mayfly")
    }

    /// False for a line of text that has the name of a field which we would rewrite or drop.
    private static func isMeantAsField(_ field: HeaderBlock.Field) -> Bool {
        if field.name == "date" { return DateWords.areDate(field.value.split(whereSeparator: \.isSpace)[...]) }
        let isRewritten = !isEditable(field.name) || ["in-reply-to", "references"].contains(field.name)
        return !isRewritten || field.name == attachField.lowercased() || HeaderTrust.isTechnical(field)
    }

    /// The whole mail, with the options in its X-Mayfly field.
    func message() throws -> Blob {
        var options = options
        if let excerpt, excerpt.burnLetter != nil, held.text {
            options.mustBurn = true
            options.requiresTicket = options.requiresTicket || excerpt.isFullyTicketed
        }
        let all = fields + [(SealOptions.field, options.words.joined(separator: ", "))]
        return try Spool.holding { output in
            try Composer.write(
                fields: all.filter { !$0.value.isEmpty }, text: Blob(text.bytes), attachments: attachments, to: output)
        }
    }

    /// - Parameter attachmentPaths: where the attachments are for the time being.
    func editable(attachmentPaths: [String]) -> String {
        var shown = needsMending ? [] : fields
        for name in ["To", "Cc", "Subject"] where !needsMending && !shown.contains(where: { $0.name == name }) {
            shown.append((name, ""))
        }
        shown += [(SealOptions.field, options.words.joined(separator: ", "))].filter { !$0.1.isEmpty }
        shown += attachmentPaths.map { (Self.attachField, $0) }
        return shown.map { "\($0.name): \($0.value.safeLine)\n" }.joined() + (needsMending ? "" : "\n") + text
    }

    /// Takes over what the editor saved. A file with a mistake is taken as it is, so that it can be kept and mended.
    /// - Parameter attachmentPaths: as given to `editable`.
    mutating func read(edited file: Bytes, attachmentPaths: [String]) throws {
        let saved = Bytes(file[...].asSavedText)
        do {
            var changed = self
            try changed.parse(saved)
            self = changed
        } catch {
            holdForMending(Charset.decode(saved[...], label: nil), attachmentPaths: attachmentPaths)
            throw error
        }
    }

    private mutating func holdForMending(_ file: String, attachmentPaths: [String]) {
        needsMending = true
        fields = [("Subject", subject)]
        options = SealOptions()
        // Those paths end with the view, so the attachments are held in place of their lines.
        let lines = file.lines
        let ours = attachmentPaths.map { "\(Self.attachField): \($0)" }
        attachments = zip(attachments, ours).filter { lines.map(\.trimmed).contains($1) }.map(\.0)
        text = lines.filter { !ours.contains($0.trimmed) }.joined(separator: "\n")
    }

    private mutating func parse(_ saved: Bytes) throws {
        needsMending = false
        let header = HeaderBlock(saved)
        let typed = header.mboxLine.isEmpty ? header.soundFields.prefix(while: Self.isMeantAsField) : []
        let value = { (field: HeaderBlock.Field) in Charset.decode(field.value[...], label: nil) }
        let values = { (name: String) in typed.filter { $0.name == name.lowercased() }.map(value) }
        text = Charset.decode(saved.dropFirst(typed.reduce(0) { $0 + $1.raw.count }), label: nil)
        if text.first?.isNewline == true { text.removeFirst() }
        fields = typed.filter { Self.isEditable($0.name) }.map { ($0.title, value($0)) }
        attachments = []
        for path in values(Self.attachField) where !path.isEmpty { try attach(Environment.expand(path)) }
        options = try SealOptions(parsing: values(SealOptions.field).joined(separator: " "))
        // Text right under the header is fine, but fields under that text would be sent as part of it.
        let meant = Composer.addressFields.union(MailOrText.privateFields).union([Self.attachField.lowercased()])
        let stray = header.fields.dropFirst(typed.count)
        let cutsList = typed.last?.raw.trimmed.last == UInt8(ascii: ",") && !stray.isEmpty
        guard cutsList || stray.contains(where: { meant.contains($0.name) }) else { return }
        let line = typed.flatMap(\.raw).count { $0 == ASCII.lineFeed } + 1
        throw Draft.malformed(at: line, "so what follows it would be sent as text")
    }
}
