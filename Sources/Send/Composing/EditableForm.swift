import Keys
import Mail
import Model
import Octets
import Platform
import Policy

/// A composition as a text file for an editor.
extension Composition {
    private static let attachField = "Attach"

    /// Returns false for the fields that are made anew each time. `name` is in lower case.
    static func isEditable(_ name: String) -> Bool {
        let made = [attachField.lowercased(), "mime-version", "date", "message-id"]
        return !made.contains(name) && !name.hasPrefix("content-") && !name.hasPrefix("x-mayfly")
    }

    /// Returns false for a line of text that has the name of a field which we would rewrite or drop.
    private static func isMeantAsField(_ field: HeaderBlock.Field) -> Bool {
        if field.name == "date" { return DateWords.areDate(field.value.split(whereSeparator: \.isSpace)[...]) }
        let isRewritten = !isEditable(field.name) || ["in-reply-to", "references"].contains(field.name)
        return !isRewritten || field.name == attachField.lowercased() || HeaderTrust.isTechnical(field)
    }

    /// - Parameter attachmentPaths: where the attachments are for the time being.
    func editable(attachmentPaths: [String]) -> String {
        var shown = needsMending ? [] : fields
        for name in ["To", "Cc", "Subject"] where !needsMending && values(name.lowercased()).isEmpty {
            shown.insert((name, ""), at: shown.firstIndex { $0.name == "Subject" } ?? shown.count)
        }
        let words = options.words + (clear.isForAll ? [Self.clearWord] : [])
        shown += [(SealOptions.field, words.joined(separator: ", "))].filter { !$0.1.isEmpty }
        shown += attachmentPaths.map { (Self.attachField, $0) }
        return shown.map { "\($0.name): \($0.value.safeLine)\n" }.joined() + (needsMending ? "" : "\n") + text
    }

    /// Takes over what the editor saved. A file with a mistake is taken as it is, so that it can be kept and mended.
    /// - Parameter attachmentPaths: as given to `editable`.
    public mutating func read(edited file: Bytes, attachmentPaths: [String]) throws {
        do {
            let saved = try file[...].savedText(named: "the draft").bytes
            var changed = self
            try changed.parse(saved, held: Dictionary(zip(attachmentPaths, attachments)) { first, _ in first })
            self = changed
        } catch {
            holdForMending(file[...].asSavedText.text, attachmentPaths: attachmentPaths)
            throw error
        }
    }

    private mutating func holdForMending(_ file: String, attachmentPaths: [String]) {
        needsMending = true
        fields = [("Subject", subject)]
        options = SealOptions()
        clear.isForAll = false
        // Those paths end with the view, so the attachments are held in place of their lines.
        let lines = file.lines
        let ours = attachmentPaths.map { "\(Self.attachField): \($0)" }
        attachments = zip(attachments, ours).filter { lines.map(\.trimmed).contains($1) }.map(\.0)
        text = lines.filter { !ours.contains($0.trimmed) }.joined(separator: "\n")
    }

    /// - Parameter held: the attachments that it had, by their paths.
    private mutating func parse(_ saved: Bytes, held: [String: OutgoingAttachment]) throws {
        needsMending = false
        let header = HeaderBlock(saved)
        let typed = header.mboxLine.isEmpty ? header.soundFields.prefix(while: Self.isMeantAsField) : []
        let value = { (field: HeaderBlock.Field) in field.value.text }
        let values = { (name: String) in typed.filter { $0.name == name.lowercased() }.map(value) }
        text = saved.dropFirst(typed.reduce(0) { $0 + $1.raw.count }).text
        if text.first?.isNewline == true { text.removeFirst() }
        fields = typed.filter { Self.isEditable($0.name) }.map { ($0.title, value($0)) }
        attachments = []
        for path in values(Self.attachField) where !path.isEmpty {
            let earlier = ownFiles
            try attach(Environment.expand(path))
            if held[path] != nil { ownFiles = earlier }
            attachments[attachments.count - 1].mediaType = held[path]?.mediaType
            attachments[attachments.count - 1].charset = held[path]?.charset
        }
        try readOptions(values(SealOptions.field).joined(separator: " "))
        // Text right under the header is fine, but fields under that text would be sent as part of it.
        let meant = Composer.addressFields.union(MailOrText.privateFields).union([Self.attachField.lowercased()])
        let stray = header.fields.dropFirst(typed.count)
        let cutsList = typed.last?.raw.trimmed.last == UInt8(ascii: ",") && !stray.isEmpty
        guard cutsList || stray.contains(where: { meant.contains($0.name) }) else { return }
        let line = typed.flatMap(\.raw).count { $0 == ASCII.lineFeed } + 1
        throw Draft.malformed(at: line, "so what follows it would be sent as text")
    }
}
