/// Which lines of a message have been on the screen, so that a jump to its end does not count as reading it.
struct DrawnLines {
    /// For each segment that has been laid out, the lines of which some row was never drawn.
    private var missing: [Set<Int>?]
    private var segment = 0
    /// In the current layout, the line of each row that is still to be drawn, and how many such rows each line has.
    private var lineOfRow: [Int: Int] = [:]
    private var rowsLeft: [Int] = []

    init(segments: Int) { missing = Array(repeating: nil, count: segments) }

    var isEverything: Bool { missing.allSatisfy { $0?.isEmpty == true } }

    /// A line that was drawn in part starts again, since its rows are now others. Blank rows need no drawing.
    mutating func layOut(segment: Int, as lines: [[Row]]) {
        (self.segment, lineOfRow, rowsLeft) = (segment, [:], [])
        var first = 0
        for (line, rows) in lines.enumerated() {
            let wanted = rows.indices.filter { rows[$0].isPicture || !rows[$0].text.allSatisfy { $0 == " " } }
            for row in wanted { lineOfRow[first + row] = line }
            rowsLeft.append(wanted.count)
            first += rows.count
        }
        missing[segment] = (missing[segment] ?? Set(lines.indices)).filter { rowsLeft[$0] > 0 }
    }

    mutating func note(row: Int) {
        guard let line = lineOfRow.removeValue(forKey: row) else { return }
        rowsLeft[line] -= 1
        if rowsLeft[line] == 0 { missing[segment]?.remove(line) }
    }
}
