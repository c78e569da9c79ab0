import Model
import Octets
import Policy

/// How a kept draft remembers its excerpt, so that resuming it asks the same questions. No recipient gets the field.
public enum ExcerptField {
    public static let name = "X-Mayfly-Excerpt"

    /// - Parameter text: the draft's. If it has the original's words only in quoted lines, its others stay free.
    public static func text(of excerpt: Excerpt, held: Disclosure.Held, in text: String? = nil) -> String {
        let others = text?.lines.filter { !isQuoted($0) }.joined(separator: "\n")
        let isUnmarked = others.map { Disclosure.held(of: excerpt, subject: "", text: $0).text } ?? true
        var record = Bytes()
        for flag in [held.text, held.subject, excerpt.isFullyTicketed] { record.append(flag: flag) }
        record.append(string: excerpt.signer ?? "")
        record.append(field: excerpt.lifetime.burns ? excerpt.letter ?? [] : [])
        record.append(list: excerpt.unvouched) { $0.append(string: $1) }
        for flag in [excerpt.staysOutOfIndex, excerpt.isForward, isUnmarked] { record.append(flag: flag) }
        if let expires = excerpt.lifetime.expires {
            record.append(field: excerpt.letter ?? [])
            record += UInt64(clamping: expires).bigEndianBytes
        }
        return "\(name):\n \(record.batches(of: 48).map(Base64.encode).joined(separator: "\n "))\n"
    }

    /// The draft's own subject and quotation stand in for the original's.
    public static func read(from header: HeaderBlock, subject: String, text: String) throws -> Quoted? {
        guard let value = header.value(name.lowercased()) else { return nil }
        let damaged = Failure(.badInput, "the draft's \(name) field is damaged", hint: "'mayfly view' shows its text")
        var reader = ByteReader(Base64.decode(value[...])[...], shortfall: damaged)
        let quotation = text.lines.filter(isQuoted).joined(separator: "\n")
        var excerpt = Excerpt()
        let held = Disclosure.Held(text: try reader.flag(), subject: try reader.flag())
        if held.subject { excerpt.subject = subject }
        excerpt.isFullyTicketed = try reader.flag()
        let (signer, letter) = (try reader.string(), try reader.field())
        excerpt.signer = signer.isEmpty ? nil : signer
        excerpt.letter = letter.isEmpty ? nil : letter
        excerpt.lifetime.burns = !letter.isEmpty
        excerpt.unvouched = try reader.list { try $0.string() }
        // Release 1.0.0 ends here.
        if !reader.isAtEnd { (excerpt.staysOutOfIndex, excerpt.isForward) = (try reader.flag(), try reader.flag()) }
        let isUnmarked = try !reader.isAtEnd && reader.flag()
        if !reader.isAtEnd {
            excerpt.letter = try reader.field()
            excerpt.lifetime.expires = Int(clamping: try reader.number(UInt64.self))
        }
        if held.text { excerpt.text = quotation.isEmpty || excerpt.isForward || isUnmarked ? text : quotation }
        return Quoted(excerpt: excerpt, held: held)
    }

    private static func isQuoted(_ line: String) -> Bool { line.hasPrefix(">") }
}
