import Model
import Octets
import Policy

/// How a kept draft remembers its quotation, so that resuming it asks the same questions. No recipient gets the field.
public enum QuotationField {
    public static let name = "X-Mayfly-Excerpt"

    /// - Parameter text: the draft's. If it has the original's words only in quoted lines, its others stay free.
    public static func text(of quotation: Quotation, held: Disclosure.Held, in text: String? = nil) -> String {
        let others = text?.lines.filter { !isQuoted($0) }.joined(separator: "\n")
        let isUnmarked = others.map { Disclosure.held(of: quotation, subject: "", text: $0).text } ?? true
        var record = Bytes()
        for flag in [held.text, held.subject, quotation.isFullyTicketed] { record.append(flag: flag) }
        record.append(string: quotation.signer ?? "")
        record.append(field: quotation.lifetime.burns ? quotation.letter ?? [] : [])
        record.append(list: quotation.unvouched) { $0.append(string: $1) }
        for flag in [quotation.staysOutOfIndex, quotation.isForward, isUnmarked] { record.append(flag: flag) }
        if let expires = quotation.lifetime.expires {
            record.append(field: quotation.letter ?? [])
            record += UInt64(clamping: expires).bigEndianBytes
        }
        return "\(name):\n \(record.batches(of: 48).map(Base64.encode).joined(separator: "\n "))\n"
    }

    /// The draft's own subject and quotation stand in for the original's.
    public static func read(from header: HeaderBlock, subject: String, text: String) throws -> HeldQuotation? {
        guard let value = header.value(name.lowercased()) else { return nil }
        let damaged = Failure(.badInput, "the draft's \(name) field is damaged", hint: "'mayfly view' shows its text")
        var reader = ByteReader(Base64.decode(value[...])[...], shortfall: damaged)
        let quotedLines = text.lines.filter(isQuoted).joined(separator: "\n")
        var quotation = Quotation()
        let held = Disclosure.Held(text: try reader.flag(), subject: try reader.flag())
        if held.subject { quotation.subject = subject }
        quotation.isFullyTicketed = try reader.flag()
        let (signer, letter) = (try reader.string(), try reader.field())
        quotation.signer = signer.isEmpty ? nil : signer
        quotation.letter = letter.isEmpty ? nil : letter
        quotation.lifetime.burns = !letter.isEmpty
        quotation.unvouched = try reader.list { try $0.string() }
        // Release 1.0.0 ends here.
        if !reader.isAtEnd { (quotation.staysOutOfIndex, quotation.isForward) = (try reader.flag(), try reader.flag()) }
        let isUnmarked = try !reader.isAtEnd && reader.flag()
        if !reader.isAtEnd {
            quotation.letter = try reader.field()
            quotation.lifetime.expires = Int(clamping: try reader.number(UInt64.self))
        }
        if held.text { quotation.text = quotedLines.isEmpty || quotation.isForward || isUnmarked ? text : quotedLines }
        return HeldQuotation(quotation: quotation, held: held)
    }

    private static func isQuoted(_ line: String) -> Bool { line.hasPrefix(">") }
}
