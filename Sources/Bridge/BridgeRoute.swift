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

    /// Throws if it would change a maildir that a sync tool keeps. The tool takes a message under a new name for a new
    /// one, and one that has gone for deleted, and has the provider follow.
    func requireUnsynced() throws {
        if removesSources, try OtherPrograms(using: source).hasSyncTool {
            throw Failure(
                .usage, "mbsync or offlineimap keeps \(source.path), and would then delete its mail at the provider",
                hint: isOutgoing
                    ? "keep the drafts in a maildir that is not synced"
                    : "give a DEST and leave out --move; 'mayfly setup account' syncs with the provider")
        }
        guard !isInPlace, try OtherPrograms(using: destination).hasSyncTool else { return }
        throw Failure(
            .usage, "mbsync or offlineimap keeps \(destination.path), and would upload the sealed mail to the provider",
            hint: "give a DEST that is not synced")
    }
}
