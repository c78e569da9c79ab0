import Octets

/// A line being typed, with the keys of readline.
struct LineEditor {
    /// A completer is given the text before the cursor, and returns what may stand in its place.
    typealias Completer = (String) throws -> [String]

    private(set) var characters: [Character]
    private(set) var cursor: Int
    /// What Tab goes through, and which of them stands in the line.
    private(set) var completions: (all: [String], current: Int)?
    private let history: [String]
    private var placeInHistory: Int

    /// - Parameter history: earlier answers, the latest last.
    init(_ text: String = "", history: [String] = []) {
        characters = Array(text)
        cursor = characters.count
        self.history = history
        placeInHistory = history.count
    }

    var text: String { String(characters) }

    /// Returns false if the key does nothing here.
    @discardableResult
    mutating func take(_ key: Key, completer: Completer) rethrows -> Bool {
        guard key != .tab else { return try complete(by: completer) }
        completions = nil
        switch key {
        case .character(let typed): replace(cursor..<cursor, with: String(typed))
        case .left, .control("b"): cursor = max(cursor - 1, 0)
        case .right, .control("f"): cursor = min(cursor + 1, characters.count)
        case .home, .control("a"): cursor = 0
        case .end, .control("e"): cursor = characters.count
        case .backspace: replace(max(cursor - 1, 0)..<cursor)
        case .delete, .control("d"): replace(cursor..<min(cursor + 1, characters.count))
        case .control("u"): replace(0..<cursor)
        case .control("k"): replace(cursor..<characters.count)
        case .control("w"): replace(wordStart..<cursor)
        case .up, .control("p"): recall(placeInHistory - 1)
        case .down, .control("n"): recall(placeInHistory + 1)
        default: return false
        }
        return true
    }

    /// Returns as much of it as fits, with the cursor in sight, and the cursor's column in that.
    func window(width: Int) -> (text: String, column: Int) {
        var (start, column) = (cursor, 0)
        while start > 0, column + String(characters[start - 1]).cellWidth < width {
            start -= 1
            column += String(characters[start]).cellWidth
        }
        return (String(characters[start...]), column)
    }

    private var wordStart: Int {
        let before = characters[..<cursor].reversed().drop(while: \.isWhitespace)
        return before.drop { !$0.isWhitespace }.count
    }

    private mutating func replace(_ range: Range<Int>, with text: String = "") {
        characters.replaceSubrange(range, with: text)
        cursor = range.lowerBound + text.count
    }

    private mutating func recall(_ place: Int) {
        guard (0...history.count).contains(place) else { return }
        placeInHistory = place
        replace(characters.indices, with: place < history.count ? history[place] : "")
    }

    private mutating func complete(by completer: Completer) rethrows -> Bool {
        let all = try completions?.all ?? completer(String(characters[..<cursor]))
        guard !all.isEmpty else { return false }
        let next = completions.map { ($0.current + 1) % all.count } ?? 0
        replace(0..<cursor, with: all[next])
        completions = all.count > 1 ? (all, next) : nil
        return true
    }
}
