import Octets
import Platform

/// One listing of a maildir: its messages, and what could not be listed.
public struct MaildirListing {
    /// The entries are newest first.
    public let entries: [Entry]
    public let tree: FolderTree
    /// Why each folder that may hold more could not be listed.
    public let skipped: [Failure]
    /// Follows these entries when they are renamed.
    public let finder: MessageFinder

    /// - Parameter isWanted: chooses the entries. The others are still known as their neighbours.
    public init(_ maildir: Maildir, only isWanted: ((MessageFile) -> Bool)? = nil) throws {
        let tree = try FolderTree(maildir)
        let (all, failures) = tree.listFiles()
        let finder = MessageFinder(maildir, earlier: all)
        let files = all.filter { isWanted?($0) ?? true }
        let arrivals = files.map(\.arrival)
        let order = files.indices.sorted {
            arrivals[$0] != arrivals[$1] ? arrivals[$0] > arrivals[$1] : files[$0].name > files[$1].name
        }
        entries = order.map { Entry(files[$0], arrival: arrivals[$0], finder: finder) }
        skipped = tree.skipped + failures
        self.tree = tree
        self.finder = finder
    }

    /// Whether nothing came, went or was renamed since `earlier`. A listing can miss a file that is renamed under it,
    /// so only two that agree are known to be whole.
    public func agrees(with earlier: MaildirListing) -> Bool {
        tree.parts.map(\.info.modifiedNanoseconds) == earlier.tree.parts.map(\.info.modifiedNanoseconds)
            && entries.elementsEqual(earlier.entries) { $0.file == $1.file }
    }
}

extension FolderTree {
    func listFiles() -> (files: [MessageFile], failures: [Failure]) {
        var files: [MessageFile] = []
        var failures: [Failure] = []
        for part in parts {
            do {
                files += try part.files()
            } catch {
                failures.append(Failure(error))
            }
        }
        return (files, failures)
    }
}

extension Failure {
    /// More names than this make a line that nobody reads.
    private static let namedSkips = 5

    /// One failure that names what was passed over. Nil if nothing was.
    public init?(skipped: [Failure]) {
        guard let first = skipped.first else { return nil }
        let named = skipped.prefix(Self.namedSkips).map(\.what)
        let more = skipped.count > named.count ? ["and \(skipped.count - named.count) more"] : []
        self.init(.tryAgain, "not all mail could be read: \((named + more).joined(separator: "; "))", hint: first.hint)
    }
}
