import Model
import Octets

/// Conversations as trees. Each stands where its newest message does, and answers follow in order of date.
public struct ThreadForest: Sendable {
    public struct Node: Equatable, Sendable {
        /// The message's position in the list that was given.
        public let place: Int
        /// The node that it hangs from. Nil for the first of a conversation.
        public let above: Int?
        public let depth: Int
        /// Whether no more hang from the same node.
        public let isLast: Bool
        /// `isAnswer` is false if it hangs there only because both answer a message that is missing.
        public let isAnswer: Bool
    }

    /// Deeper branches are drawn from this level on, or they would push the Subject off the screen.
    private static let deepestDrawn = 8
    private static let nobody = -1

    /// The nodes go from top to bottom.
    public private(set) var nodes: [Node] = []
    /// The nodes of each conversation.
    public private(set) var trees: [Range<Int>] = []

    /// - Parameters:
    ///   - links: newest first.
    ///   - isSentInThread: whether a message is shown only in the conversations of others, as sent mail is in an inbox.
    public init(_ links: [ThreadLinks], dates: [Seconds], isSentInThread: (Int) -> Bool = { _ in false }) {
        var lineage = Lineage(links, dates: dates)
        var firstMembers = [Int](repeating: Self.nobody, count: lineage.containerCount)
        var nextMembers = [Int](repeating: Self.nobody, count: links.count)
        for place in links.indices {
            let top = lineage.top(of: place)
            nextMembers[place] = firstMembers[top]
            firstMembers[top] = place
        }
        nodes.reserveCapacity(links.count)
        var branches = Branches(count: links.count)
        var members: [Int] = []
        for place in links.indices where !isSentInThread(place) {
            let top = lineage.top(of: place)
            members.removeAll(keepingCapacity: true)
            while firstMembers[top] != Self.nobody {
                members.append(firstMembers[top])
                firstMembers[top] = nextMembers[firstMembers[top]]
            }
            guard !members.isEmpty else { continue }
            if members.count > 1 { members.sort { (dates[$0], $1) < (dates[$1], $0) } }
            let start = nodes.count
            branches.grow(members, by: &lineage, into: &nodes)
            trees.append(start..<nodes.count)
        }
    }

    /// The lines that lead to a node, such as "│ └─>".
    public func drawing(of index: Int) -> String {
        guard var above = nodes[index].above else { return "" }
        var pieces = [nodes[index].isLast ? "└─>" : "├─>"]
        while let higher = nodes[above].above {
            guard pieces.count < Self.deepestDrawn else { return "…" + pieces.reversed().joined() }
            pieces.append(nodes[above].isLast ? "  " : "│ ")
            above = higher
        }
        return pieces.reversed().joined()
    }

    /// Lays out one tree after another, with no recursion, since anyone can send a chain of any length.
    private struct Branches {
        private var firstChildren: [Int]
        private var nextSiblings: [Int]
        private var waiting: [(place: Int, above: Int?)] = []

        init(count: Int) {
            firstChildren = Array(repeating: nobody, count: count)
            nextSiblings = firstChildren
        }

        /// - Parameter members: oldest first.
        mutating func grow(_ members: [Int], by lineage: inout Lineage, into nodes: inout [Node]) {
            guard let head = members.first(where: { lineage.parent(of: $0) == nil }) else { return }
            for place in members.reversed() where place != head {
                let parent = lineage.parent(of: place) ?? head
                nextSiblings[place] = firstChildren[parent]
                firstChildren[parent] = place
            }
            waiting.append((head, nil))
            while let (place, above) = waiting.popLast() {
                let isLast = nextSiblings[place] == nobody
                if !isLast { waiting.append((nextSiblings[place], above)) }
                if firstChildren[place] != nobody { waiting.append((firstChildren[place], nodes.count)) }
                let depth = above.map { nodes[$0].depth + 1 } ?? 0
                let isAnswer = lineage.parent(of: place) != nil
                nodes.append(Node(place: place, above: above, depth: depth, isLast: isLast, isAnswer: isAnswer))
            }
        }
    }
}
