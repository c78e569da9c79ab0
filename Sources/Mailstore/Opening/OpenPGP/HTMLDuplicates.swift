import Mail
import Octets

/// Webmail sends OpenPGP text twice: as it is, and as HTML. No signature covers the second, so it can never be shown as
/// signed. If it has the same words it goes, and if it has any others it stays, as text that nobody signed.
enum HTMLDuplicates {
    /// Both are held whole.
    private static let largest = 4 << 20

    static func dropped(from part: Part) throws -> Part {
        guard case .multipart(let children, let strayText) = part.content else { return part }
        var kept = try children.map(dropped)
        if part.mediaType == "multipart/alternative", let index = try kept.firstIndex(where: isOpenPGPText) {
            let wordings = try wordings(of: kept[index])
            kept = try kept.enumerated().compactMap { $0 == index ? $1 : try without(wordings, in: $1) }
        }
        var result = part
        result.content = .multipart(kept, strayText: strayText)
        return result
    }

    private static func isText(_ part: Part) -> Bool {
        Layout.isBody(part) && part.fileName == nil && part.encodedSize <= largest
    }

    private static func isOpenPGPText(_ part: Part) throws -> Bool {
        try part.mediaType == "text/plain" && isText(part) && part.holds(anyOf: ["-----BEGIN PGP".bytes])
    }

    /// What a duplicate may say: all of it, or only the text of its cleartext signature.
    private static func wordings(of part: Part) throws -> [Bytes] {
        let text = try BodyText(part).string().chunk
        guard let block = PGPMIME.clearSignedRange(in: text) else { return [words(in: text)] }
        let afterHeader = text[block].lines.drop { !$0.isBlank }
        let signed = afterHeader.prefix { !$0.starts(with: "-----BEGIN PGP SIGNATURE".utf8) }
        let unescaped = signed.flatMap { $0.dropFirst($0.starts(with: "- ".utf8) ? 2 : 0) }
        return [words(in: text), words(in: unescaped[...])]
    }

    /// Pictures that go with a duplicate stay.
    private static func without(_ wordings: [Bytes], in part: Part) throws -> Part? {
        guard case .multipart(let children, let strayText) = part.content else {
            return try isText(part) && wordings.contains(words(in: BodyText(part).string().chunk)) ? nil : part
        }
        guard part.mediaType == "multipart/related" else { return part }
        var result = part
        result.content = .multipart(try children.compactMap { try without(wordings, in: $0) }, strayText: strayText)
        return result
    }

    /// With one space between them, whatever blanks and line ends there were.
    private static func words(in text: Chunk) -> Bytes {
        let words = text.text.unicodeScalars.split(whereSeparator: \.properties.isWhitespace)
        return Bytes(words.map { String($0).utf8 }.joined(separator: [ASCII.space]))
    }
}
