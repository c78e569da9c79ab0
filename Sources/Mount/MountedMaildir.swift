import Maildir
import Model
import Octets
import Platform
import Policy

/// The sealed maildir as an ordinary one. Names, folders and times are the disk's own; a `MountFilter` does the
/// contents.
final class MountedMaildir: FileSystem {
    let root: Maildir
    let mountFilter: MountFilter
    /// The messages that are being written, by their paths.
    var incoming: [Bytes: (path: MountedPath, message: IncomingMessage)] = [:]
    /// What the command has only been told by an error number.
    private(set) var failures: [Failure] = []

    /// The last contents are kept, since a program examines a file and then opens it.
    private var latest: (stamp: FileStamp, contents: Blob)?
    /// No disk has inodes this high.
    private var latestInode: UInt64 = 1 << 62

    init(_ root: Maildir, _ mountFilter: MountFilter) {
        self.root = root
        self.mountFilter = mountFilter
    }

    var storage: String { root.path }

    /// Lets go of plaintext that nobody has open, and of delivered messages that nobody is writing to.
    func rest() {
        latest = nil
        for key in Array(incoming.keys) { dropIfDone(key) }
    }

    // MARK: Looking

    func find(_ mounted: String) throws -> Attributes {
        let path = try resolve(mounted, orElse: .missing)
        return try beingWritten(at: path)?.attributes() ?? Attributes(try info(path))
    }

    func examine(_ mounted: String) throws -> Attributes {
        var attributes = try find(mounted)
        let path = try resolve(mounted)
        guard path.place.holdsMail, !attributes.isFolder, beingWritten(at: path) == nil else { return attributes }
        let file = try File(withoutWaiting: path.path)
        attributes.size = try reporting { try contents(of: file).count }
        return attributes
    }

    func list(_ mounted: String, for caller: Int32) throws -> [ListedName] {
        let path = try resolve(mounted)
        if let tool = MountLayout.syncProgram(in: ProcessTable.commandLine(of: caller)) {
            failures.append(Failure(.usage, "\(tool) cannot run under 'mount'", hint: "use 'mayfly sync'"))
            throw Refusal.denied
        }
        let names = try Files.listSteadily(path.path)
        guard !path.isPart else {
            let unsealed = incoming.values.filter { $0.path.parent.bytes == path.key && !$0.message.isDelivered }
            return names.map { ListedName($0.name, inode: $0.inode, isFolder: false) }
                + unsealed.map { ListedName($0.path.name, inode: $0.message.inode, isFolder: false) }
        }
        return try names.compactMap { name, inode in
            do {
                return ListedName(name, inode: inode, isFolder: try find("\(mounted)/\(name)").isFolder)
            } catch let refusal as Refusal {
                // It is for the tool to find that a link leads nowhere.
                return refusal == .missing ? nil : ListedName(name, inode: inode, isFolder: false)
            }
        }
    }

    // MARK: Opening

    func open(_ mounted: String, _ mode: OpenMode) throws -> any OpenFile {
        let path = try resolve(mounted)
        guard path.place.holdsMail else { return try pass(path, mode) }
        if let message = beingWritten(at: path), !message.isDelivered {
            if mode.truncates { try message.truncate(to: 0) }
            return message
        }
        // A message never changes; programs write a new one.
        guard !mode.writes else { throw Refusal.notPermitted }
        let file = try File(withoutWaiting: path.path)
        return try reporting { try ServedMessage(file, contents: try contents(of: file)) }
    }

    func create(_ mounted: String, _ mode: OpenMode) throws -> any OpenFile {
        let path = try resolve(mounted)
        guard path.place.holdsMail else { return try pass(path, mode) }
        guard path.folder.exists else { throw Refusal.notPermitted }
        guard beingWritten(at: path) == nil, !Files.exists(path.path) else { throw Refusal.exists }
        latestInode += 1
        let message = IncomingMessage(inode: latestInode, near: "\(path.folder.path)/tmp")
        hold(message, at: path)
        return message
    }

    private func pass(_ path: MountedPath, _ mode: OpenMode) throws -> PassedFile {
        guard !mode.writes else { throw Refusal.notPermitted }
        return PassedFile(try File(withoutWaiting: path.path))
    }

    private func contents(of file: File) throws -> Blob {
        let info = try file.info()
        guard info.kind == .regular else {
            throw Failure(.badInput, "\(file.name) is not a regular file", hint: "move it out of the maildir")
        }
        if let latest, latest.stamp == FileStamp(info), (try? mountFilter.requireKeys()) != nil {
            return latest.contents
        }
        latest = nil
        let contents = try mountFilter.contents(of: file)
        latest = (FileStamp(info), contents)
        return contents
    }

    // MARK: For all calls

    func resolve(_ mounted: String, orElse refusal: Refusal = .notPermitted) throws -> MountedPath {
        let path = MountedPath(mounted, in: root)
        guard path.place != .hidden else { throw refusal }

        return path
    }

    func beingWritten(at path: MountedPath) -> IncomingMessage? {
        dropIfDone(path.key)
        return incoming[path.key]?.message
    }

    /// Runs work whose failure is not about the caller's path.
    func reporting<Value>(_ work: () throws -> Value) throws -> Value {
        do {
            return try work()
        } catch let refusal as Refusal {
            throw refusal
        } catch {
            failures = (failures + [Failure(error)]).distinct(by: \.what).suffix(20)
            throw Refusal(behind: Failure(error))
        }
    }

    private func dropIfDone(_ key: Bytes) {
        guard var held = incoming.removeValue(forKey: key) else { return }
        // While it is open, its handle holds it too.
        if !held.message.isDelivered || !isKnownUniquelyReferenced(&held.message) { incoming[key] = held }
    }

    /// Follows links. One that leads nowhere may stand for a disk that is not mounted, and is no absence.
    private func info(_ path: MountedPath) throws -> FileInfo {
        do {
            let info = try FileInfo(requiring: path.path, followingLinks: false)
            guard info.kind == .link else { return info }
        } catch let failure as Failure where failure.isMissingFile {
            throw Refusal.missing
        }
        guard let target = FileInfo(path.path) else { throw Refusal.broken }
        // One to a folder above itself would never end.
        guard target.kind != .folder || !Files.isInside(path.parent, path.path) else { throw Refusal.missing }
        return target
    }
}
