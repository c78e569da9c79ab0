import Model
import Octets

/// Which conversation a message is in. That depends on the mail that there is, and not on the order of asking.
public struct Threading {
    private let lookUp: (Int) throws -> ThreadLinks?
    private var known: [Int: Int] = [:]

    /// - Parameter lookUp: gives the message that goes by a name. Of several, it must give the `preferred` one.
    public init(lookUp: @escaping (Int) throws -> ThreadLinks?) { self.lookUp = lookUp }

    public init(among all: [ThreadLinks]) {
        var places = NumberMap(capacity: all.count + all.count { $0.alias != nil })
        func add(_ place: Int, as name: Int?) {
            guard let name else { return }
            if let twin = places[name], Self.preferred(of: [all[twin], all[place]]) == all[twin] { return }
            places.set(place, for: name)
        }
        for place in all.indices {
            add(place, as: all[place].name)
            add(place, as: all[place].alias)
        }
        self.init { [places] name in places[name].map { all[$0] } }
    }

    /// Chooses one of messages that have one ID.
    public static func preferred(of copies: [ThreadLinks]) -> ThreadLinks? {
        copies.min { left, right in
            guard left.origin == right.origin, left.parent == right.parent else {
                return (left.origin, left.parent ?? 0) < (right.origin, right.parent ?? 0)
            }
            return left.between.lexicographicallyPrecedes(right.between)
        }
    }

    /// Follows parents as far as they are there, and then takes the earliest ancestor that is named.
    public mutating func thread(of message: ThreadLinks) throws -> ThreadID {
        var current = message
        var path: [Int] = []
        var landmark = 0
        var root: Int?
        while root == nil, let (name, ancestor) = try ancestor(of: current) {
            current = ancestor
            guard ancestor.parent != nil else { break }
            // Anyone can write mail that answers its own answer. Brent's method finds such a circle.
            let isCircle = landmark < path.count && path[landmark] == name
            root = isCircle ? path[landmark...].min() : known[name]
            path.append(name)
            if path.count.nonzeroBitCount == 1 { landmark = path.count - 1 }
        }
        let found = root ?? current.origin
        for name in path { known[name] = found }
        return ThreadID(found)
    }

    private func ancestor(of message: ThreadLinks) throws -> (name: Int, ThreadLinks)? {
        guard let parent = message.parent else { return nil }
        if let found = try lookUp(parent) { return (parent, found) }
        for name in message.between.reversed() + [message.origin] {
            if let found = try lookUp(name) { return (name, found) }
        }
        return nil
    }
}
