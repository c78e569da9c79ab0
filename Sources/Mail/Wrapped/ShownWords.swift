import Octets

/// The words that a layout has so far, to tell when a wrapped file only says them again.
struct ShownWords {
    /// Longer text is never taken for a repetition.
    private static let longest = 256 << 10

    private var words: Bytes = [ASCII.space]
    private var itemsRead = 0

    /// Whether the text of `part` stands among `items`, word for word.
    /// - Parameter items: the same as at the last call, and any that have come since.
    mutating func cover(_ part: Part, among items: [Layout.Item]) throws -> Bool {
        for case .text(let text) in items[itemsRead...] where words.count < Self.longest {
            words += try Self.words(of: text) ?? []
        }
        itemsRead = items.count
        return try Layout(part).texts.allSatisfy { text in
            try Self.words(of: text).map { words[...].find([ASCII.space] + $0) != nil } ?? false
        }
    }

    /// Each with a space after it.
    private static func words(of text: BodyText) throws -> Bytes? {
        try text.source().readAll(limit: longest)?.split(whereSeparator: \.isSpace).flatMap { $0 + [ASCII.space] }
    }
}
