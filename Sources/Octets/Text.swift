internal import CPlatform

extension Unicode.Scalar {
    /// Control characters and those that reorder or break text: none may reach a terminal from mail or a key.
    public var isUnsafeToShow: Bool {
        switch value {
        case 0..<0x20, 0x7F...0x9F, 0x61C, 0x200E, 0x200F, 0x2028...0x202E, 0x2066...0x206F, 0xFFF9...0xFFFB: true
        default: false
        }
    }

    /// The terminal cells that it takes.
    public var cellWidth: Int {
        if isASCII { return 1 }
        let width = Int(mf_character_width(value))
        return width < 0 ? 1 : width
    }
}

extension StringProtocol {
    public var trimmed: String {
        guard let first = firstIndex(where: { !$0.isWhitespace }), let last = lastIndex(where: { !$0.isWhitespace })
        else { return "" }
        return String(self[first...last])
    }

    /// The text as one line that a terminal shows and does not obey.
    public var safeLine: String { safe(keepingLayout: false) }

    /// The text with only LF and tab left of the characters that a terminal obeys.
    public var safeText: String { safe(keepingLayout: true) }

    private func safe(keepingLayout: Bool) -> String {
        let lineFeed = keepingLayout ? ASCII.lineFeed : ASCII.space
        // Most text is such, and this is many times faster.
        if utf8.allSatisfy({ ($0 >= ASCII.space && $0 < 0x7F) || $0 == lineFeed }) { return String(self) }
        var result = String.UnicodeScalarView()
        var afterReturn = false
        for scalar in unicodeScalars {
            defer { afterReturn = scalar == "\r" }
            switch scalar {
            case "\n" where afterReturn: continue
            case "\n", "\r", "\u{2028}", "\u{2029}": result.append(keepingLayout ? "\n" : " ")
            case "\t": result.append(keepingLayout ? "\t" : " ")
            case _ where !scalar.isUnsafeToShow: result.append(scalar)
            // Direction marks are common in honest mail, so they go without a trace.
            case _ where scalar.value < 0x100: result.append("\u{FFFD}")
            default: continue
            }
        }
        // What was dropped may have stood between two runs.
        return String(result).withAccentRunsBroken
    }

    public var cellWidth: Int { unicodeScalars.reduce(0) { $0 + $1.cellWidth } }

    /// The text cut or padded to exactly `width` cells.
    public func fitted(to width: Int) -> String {
        guard width > 0 else { return "" }
        var result = String(self)
        if cellWidth > width {
            var room = width - 1
            let kept = unicodeScalars.prefix {
                room -= $0.cellWidth
                return room >= 0
            }
            result = String(String.UnicodeScalarView(kept)) + "…"
        }
        return result + String(repeating: " ", count: width - result.cellWidth)
    }

    /// One line broken into rows of at most `width` cells, at spaces where it has them.
    public func wrapped(to width: Int) -> [String] {
        var rows: [String] = []
        var row: [Unicode.Scalar] = []
        var used = 0
        for scalar in unicodeScalars {
            for piece in scalar == "\t" ? Array(repeating: " ", count: 8 - used % 8) : [scalar] {
                if used + piece.cellWidth > width, !row.isEmpty {
                    let space = piece == " " ? nil : row.lastIndex(of: " ").flatMap { $0 > 0 ? $0 : nil }
                    rows.append(String(String.UnicodeScalarView(row[..<(space ?? row.count)])))
                    row.removeFirst(space.map { $0 + 1 } ?? row.count)
                    used = row.reduce(0) { $0 + $1.cellWidth }
                    if piece == " " { continue }
                }
                row.append(piece)
                used += piece.cellWidth
            }
        }
        return rows + [String(String.UnicodeScalarView(row))]
    }

    /// The lines of text whose line ends are LF.
    public var lines: [String] {
        utf8.split(separator: ASCII.lineFeed, omittingEmptySubsequences: false).map { $0.text }
    }

    /// The words of a list that commas or white space separate.
    public var words: [String] { split { $0 == "," || $0.isWhitespace }.map { String($0) } }

    /// The text as one word of a shell command.
    public var shellQuoted: String {
        // The text is quoted by bytes, as the shell reads it: a quote with an accent on it is one Character, and still
        // a quote.
        let isPlain = !isEmpty && utf8.allSatisfy { Base64.isDigit($0) || "._-@".utf8.contains($0) }
        let escaped = utf8.flatMap { $0 == UInt8(ascii: "'") ? "'\\''".bytes : [$0] }
        return isPlain ? String(self) : "'\(escaped.text)'"
    }

    /// The candidate that is at most two typo away, if any is.
    public func closest(among candidates: [String]) -> String? {
        let scored = candidates.map { (name: $0, distance: $0.hasPrefix(String(self)) ? 1 : editDistance(to: $0)) }
        return scored.filter { $0.distance <= 2 && $0.distance < count }.min { $0.distance < $1.distance }?.name
    }

    private func editDistance(to other: String) -> Int {
        var above = Array(0...other.count)
        for (row, mine) in enumerated() {
            var current = [row + 1]
            for (column, theirs) in other.enumerated() {
                let replaced = above[column] + (mine == theirs ? 0 : 1)
                current.append(Swift.min(replaced, above[column + 1] + 1, current[column] + 1))
            }
            above = current
        }
        return above[other.count]
    }
}

extension Int {
    /// "1 letter", "2 letters".
    public func counting(_ noun: String) -> String { "\(self) \(noun)\(self == 1 ? "" : "s")" }

    /// A number of bytes in round figures.
    public var asSize: String {
        if self < 10_000 { return counting("byte") }
        return self < 10_000_000 ? "\((self + 500) / 1000) kB" : "\((self + 500_000) / 1_000_000) MB"
    }
}

extension Sequence where Element: Hashable {
    /// The elements in order, without repeats.
    public var distinct: [Element] { distinct { $0 } }
}

extension Sequence {
    public func distinct<Key: Hashable>(by key: (Element) -> Key) -> [Element] {
        var seen = Set<Key>()
        return filter { seen.insert(key($0)).inserted }
    }
}

extension Array {
    /// The elements in runs of at most `size`.
    public func batches(of size: Int) -> [[Element]] {
        stride(from: 0, to: count, by: size).map { Array(self[$0..<Swift.min($0 + size, count)]) }
    }
}
