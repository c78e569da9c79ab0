import Maildir
import Mailstore
import Model
import Octets
import Policy

/// What `list --threads` shows.
public struct Conversations {
    public let forest: ThreadForest
    /// One for each node.
    public let summaries: [Summary]
    /// Why each folder or file that was passed over could not be read.
    public let skipped: [Failure]
}

extension Finder {
    /// The selected messages, with what the user sent in the same conversations.
    public func conversations(_ selection: Selection) throws -> Conversations {
        var found: [Summary] = []
        var skipped = try find(selection) { found += $0 }
        let selectedCount = found.count
        let sent = try Folders(profile.maildir).sent(by: profile.settings)
        if !sent.isEmpty, !selection.queries.isEmpty || selection.limit != nil {
            let selected = Set(found.map(\.entry.place))
            var own = Selection()
            own.queries = [.any(sent.map { .term(.folder($0.name(in: profile.maildir))) })]
            skipped += try find(own) { found += $0.filter { !selected.contains($0.entry.place) } }
        }
        let forest = ThreadForest(found.map(\.metadata.links), dates: found.map(\.metadata.date)) {
            $0 >= selectedCount
        }
        return Conversations(
            forest: forest, summaries: forest.nodes.map { found[$0.place] }, skipped: skipped.distinct(by: \.what))
    }
}
