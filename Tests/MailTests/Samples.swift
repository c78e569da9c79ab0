import Support

/// How many cases a seeded test takes.
func cases(_ quick: Int) -> Range<Int> { 0..<(isLongRun ? 30 * quick : quick) }

extension Seeded {
    mutating func pick<Element>(_ choices: [Element]) -> Element { choices[below(choices.count)] }

    /// Up to `most` of the pieces, in any order.
    mutating func text(of pieces: [String], most: Int) -> String {
        (0..<below(most + 1)).map { _ in pick(pieces) }.joined()
    }
}
