import Octets

/// Message IDs of plain ASCII with only blanks between them, which need no parser.
enum OrdinaryMessageIDs {
    /// Without their angle brackets. Nil if the value holds anything else.
    static func read(_ value: Chunk) -> [String]? {
        var ids: [String] = []
        for word in value.split(whereSeparator: { $0 == ASCII.space || $0 == ASCII.tab }) {
            guard word.first == UInt8(ascii: "<"), word.last == UInt8(ascii: ">") else { return nil }
            let id = word.dropFirst().dropLast()
            let halves = id.split(separator: UInt8(ascii: "@"), omittingEmptySubsequences: false)
            guard halves.count == 2, halves.allSatisfy(isDotAtom) else { return nil }
            ids.append(id.text)
        }
        return ids
    }

    private static func isDotAtom(_ text: Chunk) -> Bool {
        text.split(separator: UInt8(ascii: "."), omittingEmptySubsequences: false).allSatisfy { atom in
            !atom.isEmpty && atom.allSatisfy { Base64.isDigit($0) || "-_=$%".utf8.contains($0) }
        }
    }
}
