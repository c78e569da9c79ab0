import Index
import Maildir
import Model
import Octets

/// Tags, and what is done to messages.
extension MessageList {
    public func entries(at row: Int) -> [Entry] { places(at: row).map(glances.entry) }

    public func choice(of entries: [Entry]) -> Choice { Choice(entries) { summaries[$0.identity]?.entry.stamp } }

    /// Tags outlast a search, but only those in sight count.
    public var taggedCount: Int { tagged.count(where: isInSight) }

    public var taggedEntries: [Entry] { taggedPlaces.map(glances.entry) }

    public mutating func toggleTag(at row: Int) {
        let own = Set(entries(at: row).map(\.place))
        if own.isSubset(of: tagged) { tagged.subtract(own) } else { tagged.formUnion(own) }
    }

    /// Those of them that the folder or the search has.
    public mutating func tag(_ found: Set<MessagePlace>) {
        let inodes = Set(found.map(\.identity.inode))
        let places = glances.places.filter { inodes.contains(glances.inode(at: $0)) && isChosen($0) }
        tagged.formUnion(found.intersection(places.map { glances.entry(at: $0).place }))
    }

    public mutating func untagAll() { tagged = [] }

    /// Takes in what the person has done, long before the folders could be listed again.
    public mutating func note(_ changes: [(before: Entry, after: Entry)]) {
        let byInode = Dictionary(grouping: changes, by: \.before.file.inode)
        var found = search?.found
        for place in glances.places {
            let candidates = byInode[glances.inode(at: place)]
            guard let change = candidates?.first(where: { $0.before.place == glances.entry(at: place).place }) else {
                continue
            }
            glances.rename(at: place, to: change.after)
            if found?.contains(change.before.place) == true { found?.insert(change.after.place) }
            if change.before.folder != change.after.folder { tagged.remove(change.before.place) }
        }
        if let search, let found {
            self.search = Search(text: search.text, found: found, isEverywhere: search.isEverywhere)
        }
    }

    mutating func untagMissing() {
        guard !tagged.isEmpty else { return }
        let inodes = Set(tagged.map(\.identity.inode))
        let places = glances.places.filter { inodes.contains(glances.inode(at: $0)) }
        tagged.formIntersection(places.map { glances.entry(at: $0).place })
    }

    private var taggedPlaces: [Int] {
        let tagged = tagged.filter(isInSight)
        let inodes = Set(tagged.map(\.identity.inode))
        return order.filter { inodes.contains(glances.inode(at: $0)) && tagged.contains(glances.entry(at: $0).place) }
    }

    private func isInSight(_ place: MessagePlace) -> Bool {
        (search?.isEverywhere == true || place.folder == folder.path) && search?.found.contains(place) != false
    }
}
