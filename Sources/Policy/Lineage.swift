import Model
import Octets

/// Who answers whom, by the rules of JWZ threading (RFC 5256). Messages go by their places in the list that is given.
struct Lineage {
    private static let nobody = -1
    /// A "Re:" that comes later than this, and names no message, is taken for a new conversation.
    private static let longestSilence = 90 * 86400

    /// The messages, and after them those that are only named.
    private var parents: [Int]
    /// Each leads towards the top of its tree, and is shortened as it is followed.
    private var shortcuts: [Int]
    private var names: NumberMap
    private let messageCount: Int

    init(_ links: [ThreadLinks], dates: [Seconds]) {
        messageCount = links.count
        parents = Array(repeating: Self.nobody, count: links.count)
        shortcuts = Array(links.indices)
        names = NumberMap(capacity: links.reduce(0) { $0 + Self.mostNames(in: $1) })
        for place in links.indices.reversed() { name(place, links[place].name, links[place].alias) }
        // A message's word on its own parent comes before what others say.
        for place in links.indices.reversed() {
            if let parent = links[place].parent { link(place, to: container(named: parent)) }
        }
        for place in links.indices.reversed() where links[place].parent != nil { linkAncestors(links[place]) }
        linkByTopic(links, dates: dates)
    }

    /// The same for all messages of one conversation, and less than `containerCount`.
    mutating func top(of container: Int) -> Int {
        var current = container
        while shortcuts[current] != current {
            shortcuts[current] = shortcuts[shortcuts[current]]
            current = shortcuts[current]
        }
        return current
    }

    var containerCount: Int { parents.count }

    /// The nearest ancestor that is there.
    mutating func parent(of place: Int) -> Int? {
        var found = parents[place]
        while found >= messageCount { found = parents[found] }
        var missing = parents[place]
        while missing >= messageCount { (parents[missing], missing) = (found, parents[missing]) }
        return found == Self.nobody ? nil : found
    }

    private static func mostNames(in links: ThreadLinks) -> Int {
        let own = links.alias == nil ? 1 : 2
        guard let parent = links.parent else { return own }
        return own + (parent == links.origin ? 1 : 2 + links.between.count)
    }

    /// A second copy of a message goes under the first.
    private mutating func name(_ place: Int, _ name: Int?, _ alias: Int?) {
        if let alias, names[alias] == nil { names.set(place, for: alias) }
        guard let name else { return }
        if let twin = names[name] { link(place, to: twin) } else { names.set(place, for: name) }
    }

    private mutating func container(named name: Int) -> Int {
        if let known = names[name] { return known }
        names.set(parents.count, for: name)
        shortcuts.append(parents.count)
        parents.append(Self.nobody)
        return parents.count - 1
    }

    /// Only missing messages take their parents from what others say.
    private mutating func linkAncestors(_ links: ThreadLinks) {
        guard let parent = links.parent, parent != links.origin else { return }
        var older = container(named: links.origin)
        for step in 0...links.between.count {
            let younger = container(named: step < links.between.count ? links.between[step] : parent)
            if younger >= messageCount { link(younger, to: older) }
            older = younger
        }
    }

    /// A "Re:" that names no message goes under the latest earlier message that started its Subject.
    private mutating func linkByTopic(_ links: [ThreadLinks], dates: [Seconds]) {
        let strays = links.indices.filter { links[$0].topic.isReply && links[$0].parent == nil }
        guard !strays.isEmpty else { return }
        var wanted = NumberMap(capacity: strays.count)
        for place in strays { wanted.set(0, for: links[place].topic.hash) }
        let starters = links.indices.filter { wanted[links[$0].topic.hash] != nil && isStarter($0) }
        var latest: [Int: Int] = [:]
        for place in starters.sorted(by: { (dates[$0], $1) < (dates[$1], $0) }) {
            let topic = links[place].topic
            let isStray = topic.isReply && links[place].parent == nil
            if isStray, let starter = latest[topic.hash], dates[place] - dates[starter] <= Self.longestSilence {
                link(place, to: starter)
            } else {
                latest[topic.hash] = place
            }
        }
    }

    private func isStarter(_ place: Int) -> Bool { !(0..<messageCount).contains(parents[place]) }

    /// Does nothing if the child has a parent, or if that would close a circle.
    private mutating func link(_ child: Int, to parent: Int) {
        guard parents[child] == Self.nobody, top(of: parent) != child else { return }
        parents[child] = parent
        shortcuts[child] = parent
    }
}
