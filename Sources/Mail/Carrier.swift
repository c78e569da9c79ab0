import Model
import Octets

/// The mail that an envelope travels in.
public enum Carrier {
    public static let note: String = "This message is sealed with mayfly."
    public static let subject: String = "Sealed message"
    public static let armor: Armor = Armor("MAYFLY MESSAGE")
    public static let statusField: String = "X-Mayfly-Status"

    /// Follows the status on an archive that may have the provider's mark, so that a locked vault can pass all others.
    public static let syncedField: String = "X-Mayfly-Synced"

    // Base64 has no underscore, so one boundary serves for all.
    private static let contentType = "multipart/mixed; boundary=\"=_mayfly\"".bytes
    private static let closing = "--=_mayfly--".bytes
    private static let opening = """
        --=_mayfly
        Content-Type: text/plain; charset=us-ascii

        \(note)
        --=_mayfly
        Content-Type: application/x-mayfly; name="message.mayfly"
        Content-Disposition: attachment; filename="message.mayfly"
        Content-Transfer-Encoding: base64


        """.bytes

    /// - Parameters:
    ///   - fields: the readable header fields, each ending in LF.
    ///   - envelope: writes the envelope's bytes to the sink that it is given.
    public static func write(fields: Bytes, to output: any ByteSink, envelope: (any ByteSink) throws -> Void) throws {
        let subjectField = HeaderBlock(fields).has("subject") ? "" : "Subject: \(subject)\n"
        try output.write(
            fields + "\(subjectField)MIME-Version: 1.0\nContent-Type: ".bytes + contentType + [10, 10] + opening)
        try encode(envelope, to: output)
        try output.write(closing + [10])
    }

    /// The same envelope as a block to paste.
    public static func writeArmor(to output: any ByteSink, envelope: (any ByteSink) throws -> Void) throws {
        try output.write(armor.beginLine)
        try encode(envelope, to: output)
        try output.write(armor.endLine)
    }

    private static func encode(_ envelope: (any ByteSink) throws -> Void, to output: any ByteSink) throws {
        let base64 = Base64Writer(to: output)
        try envelope(base64)
        try base64.finish()
    }

    /// The structure of a carrier whose body is still exactly as `write` made it, as nearly all in a maildir are.
    /// The note is left out.
    public static func structure(ofUntouched message: Message) throws -> Part? {
        guard let body = try body(of: message), try body.prefix(opening.count) == opening[...] else { return nil }
        let rest = body.slice(from: opening.count - 1)
        guard let dashes = try? Outline.dashLines(in: rest), dashes.count == 1, rest.count - dashes[0] < 64,
            try rest.slice(from: dashes[0]).read().trimmed == closing[...]
        else { return nil }
        let envelope = Part(
            mediaType: "application/x-mayfly", content: .leaf(rest.slice(from: 1, to: dashes[0]), .base64))
        return Part(mixing: [envelope])
    }

    /// Returns nil unless the header says that it is a carrier.
    private static func body(of message: Message) throws -> Blob? {
        guard message.header.isCutShort else {
            return message.header.fields("content-type").map(\.value) == [contentType] ? message.body : nil
        }
        // Release 1.0.0 copied a whole header's worth of fields outside, and then added its own.
        let start = try message.bytes.prefix(MailLimit.headerSize + streamChunkSize)
        let ending = "\nContent-Type: ".bytes + contentType + [ASCII.lineFeed, ASCII.lineFeed]
        guard let end = start.find([ASCII.lineFeed, ASCII.lineFeed]).map({ $0 + 2 }),
            start[..<end].suffix(ending.count) == ending[...]
        else { return nil }
        return message.bytes.slice(from: end - start.startIndex)
    }

    /// Whether a mail ends as a carrier or PGP/MIME of ours does, and so was not cut short.
    public static func endsAsOurs(_ mail: Blob) throws -> Bool {
        let end = try mail.slice(from: mail.count - 64).read().trimmed
        return [closing, PGPMIME.closing].contains { end.reversed().starts(with: $0.reversed()) }
    }

    /// The envelope of a block that is still exactly as `writeArmor` made it, which can be of any size.
    public static func content(ofUntouchedArmor part: Part) throws -> Part? {
        let (begin, end) = (armor.beginLine.chunk, armor.endLine.chunk)
        guard case .leaf(let body, .identity) = part.content, try body.prefix(begin.count) == begin,
            try body.slice(from: body.count - end.count).read() == end
        else { return nil }
        let digits = body.slice(from: begin.count, to: body.count - end.count)
        let envelope = Part(mediaType: "application/x-mayfly", content: .leaf(digits, .base64))
        return try envelope.isCleanlyEncoded() ? envelope : nil
    }

    public static func isNoteOrBlank(_ part: Part) throws -> Bool {
        let source = try part.source()
        var visible = Bytes()
        while visible.count <= note.utf8.count, let chunk = try source.next() {
            visible += chunk.lazy.filter { !$0.isSpace }.prefix(note.utf8.count + 1)
        }
        return isNoteOrBlank(visible[...])
    }

    /// Whether text is, white space aside, nothing or the note.
    public static func isNoteOrBlank(_ text: Chunk) -> Bool {
        let visible = text.lazy.filter { !$0.isSpace }
        return visible.isEmpty || visible.elementsEqual(note.utf8.lazy.filter { !$0.isSpace })
    }
}
