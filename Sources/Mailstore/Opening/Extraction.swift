import Mail
import Octets

/// What was found in a MIME tree, and what is left of the tree without it.
struct Extraction<Found> {
    var found: [Found]
    var rest: Part?

    /// Walks the tree, but not into attached messages. `examine` returns nil for a part that it has no use for.
    /// - Parameter keepsStrayText: whether text before the first part or after the last counts as left over.
    static func walk(_ part: Part, keepsStrayText: Bool, examine: (Part) throws -> Extraction?) throws -> Extraction {
        if let extraction = try examine(part) { return extraction }
        guard case .multipart(let children, let strayText) = part.content else {
            return Extraction(found: [], rest: part)
        }
        let results = try children.map { try walk($0, keepsStrayText: keepsStrayText, examine: examine) }
        var left = results.compactMap(\.rest)
        var rest = part
        rest.content = .multipart(left, strayText: "")
        left = left.isEmpty ? [] : [rest]
        if keepsStrayText, !strayText.isEmpty { left.append(Part(text: strayText.bytes)) }
        return Extraction(found: results.flatMap(\.found), rest: left.count > 1 ? Part(mixing: left) : left.first)
    }
}

extension Part {
    /// Returns false if looking for armor in it would be in vain. It holds little of a large part at a time.
    func mayHoldArmor() throws -> Bool {
        let start = try prefix(64)
        let isConverted = start.asSavedText.count != start.count
        return try isConverted || holds(anyOf: ["-----BEGIN".bytes])
    }

    public func holds(anyOf marks: [Bytes]) throws -> Bool { try source().holds(anyOf: marks) }

    /// A text part's bytes for finding armor in, with any markup taken off.
    public func searchableText() throws -> Chunk {
        let bytes = try bytes().asSavedText
        guard mediaType == "text/html", bytes.find("-----BEGIN".bytes) != nil else { return bytes }
        return try BodyText(self).string().chunk
    }

    /// A text part of `text` without the given stretches; nil if only blanks, quote marks and our note remain.
    func leftover(of text: Chunk, without ranges: [Range<Int>]) -> Part? {
        let starts = [text.startIndex] + ranges.map(\.upperBound)
        let kept = zip(starts, ranges.map(\.lowerBound) + [text.endIndex]).flatMap { text[$0..<max($0, $1)] }
        let visible = kept.filter { $0 != UInt8(ascii: ">") && $0 != 0xC2 && $0 != 0xA0 }
        // Markup can say more than its words do, so a block inside HTML never stands alone.
        guard mediaType == "text/html" || !Carrier.isNoteOrBlank(visible[...]) else { return nil }
        return Part(text: kept, charset: mediaType == "text/html" ? nil : parameters["charset"])
    }
}
