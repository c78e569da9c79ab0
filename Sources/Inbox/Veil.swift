import Octets

/// Shows one fragment of a message at a time, so that a screenshot catches little. It only deters.
public struct Veil {
    public enum Grain: String, Sendable { case word, line }

    /// A picture's strip moves one row at a time, and is this many rows high.
    private static let stripHeight = 2

    private var grain: Grain
    private var row = 0
    private var word = 0

    init(_ grain: Grain) { self.grain = grain }

    /// The index of the row that the fragment is in.
    var position: Int { row }

    mutating func changeGrain() { (grain, word) = (grain == .word ? .line : .word, 0) }

    mutating func start(at first: Int) { (row, word) = (max(first, 0), 0) }

    mutating func step(forward: Bool, in rows: [Row]) {
        if let next = place(forward: forward, in: rows) { (row, word) = next }
    }

    func canStep(forward: Bool, in rows: [Row]) -> Bool { place(forward: forward, in: rows) != nil }

    /// Whether the fragment that shows is the last of the row at `index`.
    func hasRevealed(_ index: Int, in rows: [Row]) -> Bool { index == row && word + 1 >= fragments(rows[index]) }

    /// Returns the position of the next fragment.
    private func place(forward: Bool, in rows: [Row]) -> (row: Int, word: Int)? {
        let next = word + (forward ? 1 : -1)
        if rows.indices.contains(row), (0..<fragments(rows[row])).contains(next) { return (row, next) }
        let hasFragments = { (index: Int) in fragments(rows[index]) > 0 }
        let later = rows.indices.dropFirst(row + 1)
        let found = forward ? later.first(where: hasFragments) : rows.indices.prefix(row).last(where: hasFragments)
        return found.map { ($0, forward ? 0 : fragments(rows[$0]) - 1) }
    }

    /// What shows of the row at `index`. A word keeps its place in the line.
    func reveal(_ index: Int, in rows: [Row]) -> Row {
        if rows[index].isPicture {
            return rows.indices.contains(row) && rows[row].isPicture && (row..<row + Self.stripHeight).contains(index)
                ? rows[index] : Row()
        }
        guard index == row else { return Row() }
        let (text, words) = (rows[index].text, Self.words(rows[index]))
        guard grain == .word, let shown = words.dropFirst(word).first ?? words.last else { return rows[index] }
        return Row(
            String(repeating: " ", count: text[..<shown.startIndex].cellWidth) + shown, rows[index].spans[0].look)
    }

    private func fragments(_ row: Row) -> Int {
        row.isPicture ? 1 : min(Self.words(row).count, grain == .word ? .max : 1)
    }

    private static func words(_ row: Row) -> [Substring] { row.spans.first?.text.split(separator: " ") ?? [] }
}
