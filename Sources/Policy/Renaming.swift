import Model

/// Which file a message has become, once it is no longer where it was seen.
public enum Renaming {
    public struct Sighting: Sendable {
        public let place: MessagePlace
        /// The file's name without its flags.
        public let name: String
        /// `stamp` is nil if the file was only listed.
        public let stamp: FileStamp?

        public init(place: MessagePlace, name: String, stamp: FileStamp?) {
            self.place = place
            self.name = name
            self.stamp = stamp
        }
    }

    /// The index of the candidate that `sought` has become. Nil if none or several could be, since the caller may
    /// destroy what it is given.
    /// - Parameter earlier: the places that were taken when `sought` was seen. Those are its neighbours, and not it.
    public static func successor(of sought: Sighting, among candidates: [Sighting], earlier: Set<MessagePlace>) -> Int?
    {
        let possible = candidates.indices.filter {
            candidates[$0].place == sought.place || !earlier.contains(candidates[$0].place)
        }
        for rule in [hasSameName, isInSamePlace, isMoved, isRewritten] {
            let matches = possible.filter { rule(sought, candidates[$0]) }
            if !matches.isEmpty { return matches.count == 1 ? matches[0] : nil }
        }
        return nil
    }

    private static func hasSameName(_ old: Sighting, _ new: Sighting) -> Bool {
        isInSamePlace(old, new) && old.name == new.name
    }

    private static func isInSamePlace(_ old: Sighting, _ new: Sighting) -> Bool { old.place == new.place }

    /// A stamp knows the file under any name. Its count of links tells a move from a deletion that left a link behind.
    private static func isMoved(_ old: Sighting, _ new: Sighting) -> Bool {
        old.stamp == nil ? old.place.identity == new.place.identity : old.stamp == new.stamp
    }

    /// Within a folder a name is unique, which serves where the inode is unknown or does not last.
    private static func isRewritten(_ old: Sighting, _ new: Sighting) -> Bool {
        old.place.folder == new.place.folder && (new.name + ",").utf8.starts(with: (old.name + ",").utf8)
    }
}
