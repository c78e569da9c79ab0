import Model
import Platform
import Policy

/// Finds messages that have been renamed or moved. The first miss lists the maildir; from then on the kernel's events
/// keep that index current, so each further miss costs a look-up. Threads may share it.
public final class MessageFinder: @unchecked Sendable {
    /// What it has cost so far.
    public struct Work: Sendable {
        public fileprivate(set) var listings = 0
        public fileprivate(set) var filesExamined = 0
    }

    /// A message that is renamed again during each of this many listings is given up on.
    private static let attempts = 4

    private let root: Maildir
    private let earlierFiles: any Sequence<MessageFile>
    /// Guards all that follows.
    private let lock = Lock()
    private lazy var earlier = Set(earlierFiles.map(\.place))
    private var index: MessageIndex?
    private var done = Work()

    /// - Parameter earlier: the files of the listing whose entries it follows.
    public init(_ root: Maildir, earlier: any Sequence<MessageFile> & Sendable = [MessageFile]()) {
        self.root = root
        earlierFiles = earlier
    }

    public var work: Work { lock.holding { done } }

    /// Where `entry` is now. Nil if it has gone, or cannot be told from another.
    public func follow(_ entry: Entry) -> Entry? {
        if Files.exists(entry.path) { return entry }
        return lock.holding {
            for _ in 0..<Self.attempts {
                guard let index = currentIndex() else { return nil }
                let files = index.files(like: entry.identity)
                done.filesExamined += files.count
                let stamps = files.map { FileInfo($0.path).map(FileStamp.init) }
                let sightings = zip(files, stamps).map {
                    Renaming.Sighting(place: $0.place, name: $0.nameWithoutFlags, stamp: $1)
                }
                let place = MessagePlace(folder: index.name(of: entry.folder).path, identity: entry.identity)
                let sought = Renaming.Sighting(place: place, name: entry.name, stamp: entry.stamp)
                if files.allSatisfy({ Files.exists($0.path) }) {
                    return Renaming.successor(of: sought, among: sightings, earlier: earlier).map {
                        entry.renamed(to: files[$0])
                    }
                }
                // No event tells of a change that another machine makes.
                self.index = nil
            }
            return nil
        }
    }

    private func currentIndex() -> MessageIndex? {
        if index?.catchUp() == true { return index }
        done.listings += 1
        index = try? MessageIndex(root)
        return index
    }
}
