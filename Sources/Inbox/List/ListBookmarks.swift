import Index
import Maildir
import Model

/// Finding a message again once the rows have changed.
extension MessageList {
    public struct Bookmark {
        fileprivate let entry: Entry
        /// All that had its time of arrival.
        fileprivate let peers: Set<MessagePlace>
    }

    public func bookmark(at row: Int) -> Bookmark {
        let entry = entry(at: row)
        let peers = table.places.filter { table.arrival(at: $0) == entry.arrival }
        return Bookmark(entry: entry, peers: Set(peers.map { table.entry(at: $0).place }))
    }

    /// The row that shows a message, or else its conversation.
    public func row(of entry: Entry) -> Int? { row(arrival: entry.arrival) { $0.place == entry.place } }

    /// Returns the message's row, or that of a new file in its stead: `bridge` keeps only a message's folder and time
    /// of arrival.
    public func row(of bookmark: Bookmark) -> Int? {
        let old = bookmark.entry
        return row(of: old)
            ?? row(arrival: old.arrival) { $0.folder == old.folder && !bookmark.peers.contains($0.place) }
    }

    private func row(arrival: Int, where isWanted: (Entry) -> Bool) -> Int? {
        func isIt(_ place: Int) -> Bool { table.arrival(at: place) == arrival && isWanted(table.entry(at: place)) }
        return items.firstIndex { isIt($0.place) || $0.nodes.dropFirst().contains { isIt(place(of: $0)) } }
    }
}
