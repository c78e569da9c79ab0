import Maildir
import Octets
import Platform

/// Where a bridge takes mail from, and where it puts it.
struct BridgeRoute: Sendable {
    let source: Maildir
    let destination: Maildir
    let removesSources: Bool
    private let isOutgoing: Bool

    var isInPlace: Bool { source == destination }

    init(source: String, destination: String?, moves: Bool, isOutgoing: Bool) throws {
        self.source = Maildir(Files.resolved(source))
        self.destination = Maildir(Files.resolved(destination ?? source))
        self.isOutgoing = isOutgoing
        removesSources = moves || self.source == self.destination
        guard try Files.isFolder(source) && self.source.holdsMaildirs() else {
            throw Failure(.noSuchFile, "\(source) is not a maildir", hint: "give the folder that holds cur and new")
        }
        try requireApart(try FolderTree(self.source))
    }

    func target(for folder: Maildir) -> Maildir { folder.rebased(from: source, onto: destination) }

    /// Throws if results would turn up as sources, be it through a link.
    func requireApart(_ tree: FolderTree) throws {
        if isInPlace, !isOutgoing { return }
        let targets = [destination] + tree.folders.map(target)
        guard targets.contains(where: { tree.contains($0.path) }) else { return }
        throw Failure(
            .usage, "DEST must be a maildir outside SOURCE",
            hint: "name another folder; only incoming mail is sealed in place")
    }
}
