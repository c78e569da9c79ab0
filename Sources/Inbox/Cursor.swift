/// A position in a list that is longer than the screen.
struct Cursor {
    private(set) var index = 0
    private(set) var top = 0

    /// Returns false if the key is not one that moves.
    mutating func move(by key: Key, count: Int, page: Int) -> Bool {
        switch key {
        case .down, .character("j"): index += 1
        case .up, .character("k"): index -= 1
        case .pageDown, .character("z"), .character(" "): (index, top) = (index + page, top + page)
        case .pageUp, .character("Z"), .character("-"): (index, top) = (index - page, top - page)
        case .home, .character("="): index = 0
        case .end, .character("*"), .character("G"): index = count
        default: return false
        }
        place(at: index, count: count, page: page)
        return true
    }

    mutating func place(at wanted: Int, count: Int, page: Int) {
        index = max(min(wanted, count - 1), 0)
        top = max(min(max(top, index - page + 1), index, count - page), 0)
    }
}
