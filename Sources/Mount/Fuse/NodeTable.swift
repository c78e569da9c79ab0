import Glibc
import Octets

/// The files that the kernel knows by number, and their present paths.
final class NodeTable {
    final class Node {
        let id: UInt64
        let isFolder: Bool
        /// `place` is nil for the top, and once it has been removed.
        fileprivate var place: (parent: Node, name: String)?
        fileprivate var lookups: UInt64 = 0
        /// The handles that are open on it, oldest first.
        var handles: [UInt64] = []

        fileprivate init(id: UInt64, isFolder: Bool) {
            self.id = id
            self.isFolder = isFolder
        }
    }

    /// Names compare by bytes, since strings take a composed and a decomposed letter for the same.
    private struct Key: Hashable {
        let parent: UInt64
        let name: Bytes

        init(_ parent: Node, _ name: String) {
            self.parent = parent.id
            self.name = name.bytes
        }
    }

    private static let topID: UInt64 = 1

    private var byID = [topID: Node(id: topID, isFolder: true)]
    private var byName: [Key: Node] = [:]
    private var latestID = topID

    func node(_ id: UInt64) throws -> Node {
        guard let node = byID[id] else { throw Refusal(number: ESTALE) }
        return node
    }

    func path(of node: Node) throws -> String {
        guard node.id != Self.topID else { return "" }
        guard let (parent, name) = node.place else { throw Refusal.missing }
        return try path(of: name, in: parent)
    }

    func path(of name: String, in parent: Node) throws -> String { "\(try path(of: parent))/\(name)" }

    /// Counts one more look-up of this name.
    /// - Parameter isSame: whether the node that had the name is still the file that has it.
    func lookUp(_ name: String, in parent: Node, isFolder: Bool, isSame: (Node) -> Bool) -> Node {
        if let known = byName[Key(parent, name)], known.isFolder == isFolder, isSame(known) {
            known.lookups += 1
            return known
        }
        latestID += 1
        let node = Node(id: latestID, isFolder: isFolder)
        node.lookups = 1
        byID[node.id] = node
        attach(node, as: name, in: parent)
        return node
    }

    func forget(_ id: UInt64, lookups: UInt64) {
        guard let node = byID[id], id != Self.topID else { return }
        node.lookups -= min(lookups, node.lookups)
        guard node.lookups == 0 else { return }
        byID[id] = nil
        if let (parent, name) = node.place { detach(name, in: parent) }
    }

    func move(_ name: String, in parent: Node, to newName: String, in newParent: Node) {
        guard let node = detach(name, in: parent) else { return }
        attach(node, as: newName, in: newParent)
    }

    @discardableResult
    func detach(_ name: String, in parent: Node) -> Node? {
        let node = byName.removeValue(forKey: Key(parent, name))
        node?.place = nil
        return node
    }

    private func attach(_ node: Node, as name: String, in parent: Node) {
        detach(name, in: parent)
        node.place = (parent, name)
        byName[Key(parent, name)] = node
    }
}
