import Octets

/// The IDs in a Message-ID, In-Reply-To or References field. Each is kept as it was written, since other mailers
/// compare them byte for byte. GMime would cut those that break the grammar, and stop at a comma.
public enum MessageIDList {
    /// A longer one does not fit a line (RFC 5322 2.1.1).
    private static let longestID = 950
    private static let opening = UInt8(ascii: "<")
    private static let closing = UInt8(ascii: ">")

    public static let fieldNames: Set<String> = ["message-id", "in-reply-to", "references"]

    /// Each in its angle brackets, and safe to show.
    /// - Parameter value: with its folding, which some mailers put in the middle of an ID.
    public static func read(_ value: Chunk) -> [String] {
        let isEncoded = value.find(opening) == nil && value.find("=?".bytes) != nil
        let text = isEncoded ? EncodedWords.decode(unfolded(value, leaving: [ASCII.space])).chunk : value
        let ids = text.find(opening) == nil ? bare(in: text) : bracketed(in: text)
        let lines = ids.map { unfolded($0, leaving: []).text.safeLine.trimmed }
        return lines.filter { !$0.isEmpty && $0.utf8.count <= longestID }.map { "<\($0)>" }
    }

    /// A whole field, with an ID to a line. Empty if there are none.
    static func field(_ name: String, _ ids: [String]) -> Bytes {
        ids.isEmpty ? [] : "\(name): \(ids.joined(separator: "\n "))\n".bytes
    }

    private static func bracketed(in text: Chunk) -> [Chunk] {
        var ids: [Chunk] = []
        var rest = text
        var commentDepth = 0
        while let byte = rest.popFirst() {
            if byte == UInt8(ascii: "(") { commentDepth += 1 }
            if byte == UInt8(ascii: ")") { commentDepth = max(commentDepth - 1, 0) }
            guard byte == opening, commentDepth == 0 else { continue }
            let inside = rest.prefix { $0 != opening && $0 != closing }
            rest = rest[inside.endIndex...]
            ids.append(rest.first == closing ? inside : inside.prefix { !$0.isSpace })
        }
        return ids
    }

    private static func bare(in text: Chunk) -> [Chunk] {
        let words = text.split { $0.isSpace || $0 == UInt8(ascii: ",") || $0 == closing }
        return words.count == 1 ? words : words.filter { $0.contains(UInt8(ascii: "@")) }
    }

    private static func unfolded(_ text: Chunk, leaving gap: Bytes) -> Bytes {
        text.find(ASCII.lineFeed) == nil ? Bytes(text) : Bytes(text.lines.map(\.trimmed).joined(separator: gap))
    }
}
