import Octets
import WorkerProtocol

/// Whether a table is one tree, whose parts lie in the entity one after another. No byte can then be read twice over.
struct PartTableCheck {
    private let size: Int
    /// Nothing that follows may start before this.
    private var position = 0
    /// The rows around the next one, from the root inwards, and then the last.
    private var path: [PartRow.Content] = []
    private var roomForStrayText: Int

    /// - Parameter size: that of the entity.
    static func passes(_ table: PartTable, size: Int) -> Bool {
        // A byte that is not UTF-8 becomes three.
        var check = PartTableCheck(size: size, roomForStrayText: 4 * size)
        return table.rows.allSatisfy { check.add($0) } && !check.awaitsBody
    }

    private var awaitsBody: Bool {
        if case .message = path.last { true } else { false }
    }

    private mutating func add(_ row: PartRow) -> Bool {
        guard fitsTree(depth: row.depth), hasSoundLabels(row), advance(to: row.headerOffset) else { return false }
        path.removeLast(path.count - row.depth)
        path.append(row.content)
        switch row.content {
        case .empty: return true
        case .leaf(let range, _): return advance(to: range.lowerBound) && advance(to: range.upperBound)
        case .message(let headerOffset): return advance(to: headerOffset)
        case .multipart(let strayText):
            roomForStrayText -= strayText.utf8.count
            return roomForStrayText >= 0
        }
    }

    private func fitsTree(depth: Int) -> Bool {
        guard !path.isEmpty else { return depth == 0 }
        guard (1...path.count).contains(depth), depth <= PartTable.deepest + 1 else { return false }
        guard !awaitsBody else { return depth == path.count }
        guard case .multipart = path[depth - 1] else { return false }
        return true
    }

    private mutating func advance(to offset: Int?) -> Bool {
        guard let offset else { return true }
        guard (position...size).contains(offset) else { return false }
        position = offset
        return true
    }

    /// Each byte of a field may have become a character.
    private func hasSoundLabels(_ row: PartRow) -> Bool {
        let isShort = { (label: String) in label.utf8.count <= 4 * size }
        return isShort(row.mediaType) && isShort(row.fileName ?? "") && row.parameters.values.allSatisfy(isShort)
    }
}
