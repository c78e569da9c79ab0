internal import CFuse
import Glibc
import Octets
import Platform

/// Turns the kernel's requests into calls of a `FileSystem`. Each method replies, or throws.
final class Answering {
    typealias Request = fuse_req_t?

    private enum Handle {
        case file(any OpenFile)
        case listing([ListedName])
    }

    /// The kernel keeps nothing else, since other programs change the maildir too.
    private static let secondsToKeepFolderName = 1.0
    private static let noReplacing: UInt32 = 1

    let nodes = NodeTable()
    private let system: any FileSystem
    private let admits: (Int32) -> Bool
    private var handles: [UInt64: Handle] = [:]
    private var latestHandle: UInt64 = 0
    /// From now on only what is open already is served.
    var isClosing = false

    /// - Parameter admits: whether the process with this ID may use the mount.
    init(_ system: any FileSystem, admits: @escaping (Int32) -> Bool) {
        self.system = system
        self.admits = admits
    }

    var hasOpenHandles: Bool { !handles.isEmpty }

    // MARK: Names

    func lookUp(_ request: Request, _ parent: UInt64, _ name: String) throws {
        let attributes = try system.find(try path(request, parent, name))
        var entry = try entry(for: attributes, name, in: parent)
        if fuse_reply_entry(request, &entry) != 0 { nodes.forget(entry.ino, lookups: 1) }
    }

    func makeFolder(_ request: Request, _ parent: UInt64, _ name: String) throws {
        try system.makeFolder(try path(request, parent, name))
        try lookUp(request, parent, name)
    }

    func link(_ request: Request, _ id: UInt64, _ parent: UInt64, _ name: String) throws {
        try system.link(try path(request, id), as: try path(request, parent, name))
        try lookUp(request, parent, name)
    }

    func remove(_ request: Request, _ parent: UInt64, _ name: String, isFolder: Bool) throws {
        let path = try path(request, parent, name)
        try isFolder ? system.removeFolder(path) : system.remove(path)
        nodes.detach(name, in: try nodes.node(parent))
        fuse_reply_err(request, 0)
    }

    func rename(_ request: Request, from old: (UInt64, String), to new: (UInt64, String), flags: UInt32) throws {
        guard flags & ~Self.noReplacing == 0 else { throw Refusal(number: EINVAL) }
        try system.rename(try path(request, old.0, old.1), to: try path(request, new.0, new.1), replacing: flags == 0)
        nodes.move(old.1, in: try nodes.node(old.0), to: new.1, in: try nodes.node(new.0))
        fuse_reply_err(request, 0)
    }

    // MARK: Attributes

    func examine(_ request: Request, _ id: UInt64) throws {
        let open = latestFile(on: try nodes.node(id))
        var status = try (open?.attributes() ?? system.examine(try path(request, id))).status
        fuse_reply_attr(request, &status, 0)
    }

    /// Owners and permissions stay as they are: all is the user's alone.
    func change(_ request: Request, _ id: UInt64, to wanted: stat, _ which: Int32, handle: UInt64?) throws {
        if which & FUSE_SET_ATTR_SIZE != 0 {
            let file = try handle.map(file) ?? system.open(try path(request, id), OpenMode(flags: O_WRONLY))
            try file.truncate(to: wanted.st_size)
        } else if which & FUSE_SET_ATTR_MTIME != 0 {
            let isNow = which & FUSE_SET_ATTR_MTIME_NOW != 0
            // Clamped, because a program may ask for any time.
            let given = min(max(wanted.st_mtim.tv_sec, 0), 9_000_000_000) * 1_000_000_000 + wanted.st_mtim.tv_nsec
            let time = isNow ? Clock.microseconds * 1000 : given
            try system.setModified(try path(request, id), nanoseconds: time)
        }
        let open = latestFile(on: try nodes.node(id))
        var status = try (open?.attributes() ?? system.find(try path(request, id))).status
        fuse_reply_attr(request, &status, 0)
    }

    func measure(_ request: Request) throws {
        var space = statvfs()
        try systemCall("examine \(system.storage)") { statvfs(system.storage.system, &space) }
        fuse_reply_statfs(request, &space)
    }

    // MARK: Files

    func open(_ request: Request, _ id: UInt64, _ given: fuse_file_info) throws {
        let file = try system.open(try path(request, id), OpenMode(flags: given.flags & ~O_CREAT))
        var info = try hold(.file(file), on: id, given)
        if fuse_reply_open(request, &info) != 0 { release(info.fh, on: id) }
    }

    func create(_ request: Request, _ parent: UInt64, _ name: String, _ given: fuse_file_info) throws {
        let file = try system.create(try path(request, parent, name), OpenMode(flags: given.flags | O_CREAT))
        var entry = try entry(for: try file.attributes(), name, in: parent)
        var info = try hold(.file(file), on: entry.ino, given)
        guard fuse_reply_create(request, &entry, &info) != 0 else { return }
        release(info.fh, on: entry.ino)
        nodes.forget(entry.ino, lookups: 1)
    }

    func read(_ request: Request, _ handle: UInt64, offset: Int, count: Int) throws {
        let chunk = try file(handle).read(offset..<offset + min(count, .max - offset))
        chunk.withUnsafeBytes { _ = fuse_reply_buf(request, $0.bindMemory(to: CChar.self).baseAddress, $0.count) }
    }

    func write(_ request: Request, _ handle: UInt64, _ bytes: Bytes, offset: Int) throws {
        try file(handle).write(bytes[...], at: offset)
        fuse_reply_write(request, bytes.count)
    }

    func sync(_ request: Request, _ handle: UInt64, isClosing: Bool) throws {
        let file = try file(handle)
        if !isClosing || file.syncsOnClose { try file.sync() }
        fuse_reply_err(request, 0)
    }

    func release(_ handle: UInt64, on id: UInt64) {
        handles[handle] = nil
        try? nodes.node(id).handles.removeAll { $0 == handle }
    }

    // MARK: Folders

    func openFolder(_ request: Request, _ id: UInt64, _ given: fuse_file_info) throws {
        let names = try system.list(try path(request, id), for: fuse_req_ctx(request).pointee.pid)
        let dots = [".", ".."].map { ListedName($0, inode: id, isFolder: true) }
        var info = try hold(.listing(dots + names), on: id, given)
        if fuse_reply_open(request, &info) != 0 { release(info.fh, on: id) }
    }

    func readFolder(_ request: Request, _ handle: UInt64, offset: Int, room: Int) throws {
        guard case .listing(let names) = handles[handle] else { throw Refusal(number: EBADF) }
        withUnsafeTemporaryAllocation(of: CChar.self, capacity: max(room, 1)) { buffer in
            var used = 0
            var status = stat()
            for index in names.indices.dropFirst(max(offset, 0)) {
                status.st_ino = .init(names[index].inode)
                status.st_mode = names[index].isFolder ? S_IFDIR : S_IFREG
                let end = buffer.baseAddress?.advanced(by: used)
                let size = fuse_add_direntry(request, end, room - used, names[index].name.system, &status, index + 1)
                guard size <= room - used else { break }
                used += size
            }
            fuse_reply_buf(request, buffer.baseAddress, used)
        }
    }

    func syncFolder(_ request: Request, _ id: UInt64) throws {
        try system.syncFolder(try path(request, id))
        fuse_reply_err(request, 0)
    }

    // MARK: Bookkeeping

    /// Every request that goes by a name passes here.
    private func path(_ request: Request, _ id: UInt64, _ name: String? = nil) throws -> String {
        guard !isClosing, admits(fuse_req_ctx(request).pointee.pid) else { throw Refusal.denied }
        let node = try nodes.node(id)
        return try name.map { try nodes.path(of: $0, in: node) } ?? nodes.path(of: node)
    }

    private func entry(for attributes: Attributes, _ name: String, in parent: UInt64) throws -> fuse_entry_param {
        var entry = fuse_entry_param()
        entry.attr = attributes.status
        entry.entry_timeout = attributes.isFolder ? Self.secondsToKeepFolderName : 0
        let node = nodes.lookUp(name, in: try nodes.node(parent), isFolder: attributes.isFolder) { known in
            guard let open = try? latestFile(on: known)?.attributes() else { return true }
            if open.inode == attributes.inode { entry.attr = open.status }
            return open.inode == attributes.inode
        }
        entry.ino = node.id
        return entry
    }

    private func hold(_ handle: Handle, on id: UInt64, _ given: fuse_file_info) throws -> fuse_file_info {
        latestHandle += 1
        try nodes.node(id).handles.append(latestHandle)
        handles[latestHandle] = handle
        var info = given
        info.fh = latestHandle
        guard case .file(let file) = handle else { return info }
        // Reads go past the kernel's cache, so that no size which it remembers can cut a read short.
        info.direct_io = 1
        info.noflush = file.syncsOnClose ? 0 : 1
        return info
    }

    private func file(_ handle: UInt64) throws -> any OpenFile {
        guard case .file(let file) = handles[handle] else { throw Refusal(number: EBADF) }
        return file
    }

    private func latestFile(on node: NodeTable.Node) -> (any OpenFile)? { node.handles.last.flatMap { try? file($0) } }
}
