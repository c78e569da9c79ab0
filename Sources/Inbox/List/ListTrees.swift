import Index
import Maildir
import Model
import Octets
import Policy

/// Conversations among the rows, folded or not.
extension MessageList {
    /// Returns false if the row is in no conversation.
    public mutating func toggleFold(at row: Int) -> Bool {
        guard let node = items[row].nodes.first, let tree = forest.trees.first(where: { $0.contains(node) }),
            tree.count > 1
        else { return false }
        exceptions.formSymmetricDifference([key(of: tree)])
        layOutTrees()
        return true
    }

    /// All of a row's conversation that is in the open folder or the search.
    public func conversation(at row: Int) -> ChosenMessages {
        let tree = items[row].nodes.first.flatMap { node in forest.trees.first { $0.contains(node) } }
        let places = tree?.map(place(of:)).filter(isChosen) ?? [items[row].place]
        return ChosenMessages(places.map(table.entry), shown: shownStamp)
    }

    public mutating func toggleAllFolds() {
        foldsAll.toggle()
        exceptions = []
        layOutTrees()
    }

    mutating func buildTrees(_ chosen: [Int], sentInThreads: [Int]) {
        threaded = chosen + sentInThreads
        let unknown = ThreadLinks(name: nil, alias: nil, parent: nil, origin: 0)
        var (links, dates) = ([ThreadLinks](), [Seconds]())
        links.reserveCapacity(threaded.count)
        dates.reserveCapacity(threaded.count)
        for place in threaded {
            let threadKey = table.threadKey(at: place)
            links.append(threadKey?.links ?? unknown)
            dates.append(threadKey?.date ?? 0)
        }
        forest = ThreadForest(links, dates: dates) { $0 >= chosen.count }
        layOutTrees()
    }

    private mutating func layOutTrees() {
        items.removeAll(keepingCapacity: true)
        items.reserveCapacity(forest.nodes.count)
        for tree in forest.trees {
            let isFolded = tree.count > 1 && foldsAll != (!exceptions.isEmpty && exceptions.contains(key(of: tree)))
            if isFolded {
                items.append(Item(place: place(of: tree.lowerBound), nodes: tree))
            } else {
                for node in tree { items.append(Item(place: place(of: node), nodes: node..<node + 1)) }
            }
        }
    }

    private func key(of tree: Range<Int>) -> Int { table.threadKey(at: place(of: tree.lowerBound))?.links.origin ?? 0 }
    func place(of node: Int) -> Int { threaded[forest.nodes[node].place] }

    /// A folded row stands for its conversation, less the sent mail that is only shown in it.
    func places(at row: Int) -> [Int] {
        items[row].nodes.count > 1 ? items[row].nodes.map(place(of:)).filter(isChosen) : [items[row].place]
    }
}
