import Keys
import Mail
import Model
import Octets
import Platform

/// The attachment in which a kept draft has what it quotes of a letter that burns or expires.
/// mayfly-files(5) has the format.
struct SealedQuotation {
    private static let mediaType = "application/x-mayfly-draft"
    private static let damaged = Failure(.badInput, "the draft is damaged", hint: "'mayfly view' shows your own words")

    /// The whole draft, as it would be kept if the letter lasted.
    let draft: Blob
    /// The letter's, by which the user's own words are told from them.
    let text: String
    let subject: String

    /// Returns nil if the letter has been burned.
    func sealed(with keys: QuotationKeys, quoting letterID: Bytes) throws -> OutgoingAttachment? {
        guard let key = try keys.sealingKey(for: letterID) else { return nil }
        var start = Bytes()
        for value in [text, subject] { start += UInt64(value.utf8.count).bigEndianBytes + value.utf8 }
        let whole = try Spool.holding(Producer(joining: [Blob(start).source(), draft.source()]).copy)
        let contents = try Spool.holding { output in
            try output.write([UInt8(clamping: letterID.count)] + letterID)
            try key.seal(whole, marks: .ephemeral, to: output)
        }
        var file = OutgoingAttachment(name: "quotation.sealed", contents: contents)
        file.mediaType = Self.mediaType
        return file
    }

    /// Returns nil if the letter's key is gone.
    static func open(_ file: Blob, with keys: QuotationKeys) throws -> SealedQuotation? {
        let start = 1 + Int(try file.prefix(1).first ?? 0)
        let letterID = Bytes(try file.prefix(start).dropFirst())
        guard var rest = try keys.open(file.slice(from: start).source(), quoting: letterID) else { return nil }
        func next() throws -> String {
            var reader = ByteReader(try rest.prefix(8), shortfall: damaged)
            let size = Int(clamping: try reader.number(UInt64.self))
            guard size <= rest.count - 8 else { throw damaged }
            defer { rest = rest.slice(from: 8 + size) }
            return try rest.slice(from: 8, to: 8 + size).read().text
        }
        let (text, subject) = (try next(), try next())
        return SealedQuotation(draft: rest, text: text, subject: subject)
    }
}
