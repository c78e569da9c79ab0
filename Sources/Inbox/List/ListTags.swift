import Index
import Maildir
import Model
import Octets
import Search

/// Tags, and what is done to messages.
extension MessageList {
    func entries(at row: Int) -> [Entry] { places(at: row).map(table.entry) }

    public func choice(at row: Int) -> ChosenMessages { ChosenMessages(entries(at: row), shown: shownStamp) }

    /// Tags outlast a search, but only those in sight count.
    public var taggedCount: Int { tagged.keys.count(where: isInSight) }

    public var taggedChoice: ChosenMessages {
        ChosenMessages(entries(in: Set(tagged.keys.filter(isInSight))), isByTags: true) { tagged[$0.place] }
    }

    public mutating func toggleTag(at row: Int) {
        let own = entries(at: row)
        let wasTagged = own.allSatisfy { tagged[$0.place] != nil }
        for entry in own { tagged[entry.place] = wasTagged ? nil : shownStamp(of: entry) ?? entry.presentStamp }
    }

    /// Tags those of them that the folder or the search has.
    public mutating func tag(_ found: Set<MessagePlace>) {
        for entry in entries(in: found.filter(isInSight)) { tagged[entry.place] = entry.presentStamp }
    }

    public mutating func untagAll() { tagged = [:] }

    /// Takes in what the user has done, long before the folders could be listed again.
    public mutating func note(_ changes: [(before: Entry, after: Entry)]) {
        let byInode = Dictionary(grouping: changes, by: \.before.file.inode)
        var found = search?.found
        for place in table.places {
            let candidates = byInode[table.inode(at: place)]
            guard let change = candidates?.first(where: { $0.before.place == table.entry(at: place).place }) else {
                continue
            }
            table.rename(at: place, to: change.after)
            if found?.contains(change.before.place) == true { found?.insert(change.after.place) }
            if change.before.folder != change.after.folder { tagged[change.before.place] = nil }
        }
        if let search, let found {
            self.search = Search(text: search.text, found: found, isEverywhere: search.isEverywhere)
        }
    }

    /// A tag must not pass to mail that takes its message's name.
    mutating func untagChanged() {
        let unchanged = entries(in: Set(tagged.keys)).filter { entry in
            entry.presentStamp.map { tagged[entry.place]?.hasSameContents(as: $0) } == true
        }
        let places = Set(unchanged.map(\.place))
        tagged = tagged.filter { places.contains($0.key) }
    }

    func shownStamp(of entry: Entry) -> FileStamp? { summaries[entry.identity]?.entry.stamp }

    /// Returns the entries, newest first.
    private func entries(in places: Set<MessagePlace>) -> [Entry] {
        guard !places.isEmpty else { return [] }
        let inodes = Set(places.map(\.identity.inode))
        let likely = order.filter { inodes.contains(table.inode(at: $0)) }
        return likely.map(table.entry).filter { places.contains($0.place) }
    }

    private func isInSight(_ place: MessagePlace) -> Bool {
        (search?.isEverywhere == true || folders.contains { $0.path == place.folder })
            && search?.found.contains(place) != false
    }
}
