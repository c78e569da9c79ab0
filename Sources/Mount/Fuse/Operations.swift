internal import CFuse
import Octets

extension fuse_lowlevel_ops {
    /// The table that libfuse calls. Its user data is an `Answering`.
    static var answering: fuse_lowlevel_ops {
        var table = fuse_lowlevel_ops()
        // With these features, the kernel would ask for sizes that nobody wants.
        table.`init` = { _, connection in
            connection?.pointee.want &= ~UInt32(FUSE_CAP_AUTO_INVAL_DATA | FUSE_CAP_READDIRPLUS)
        }
        table.addNames()
        table.addAttributes()
        table.addFiles()
        table.addFolders()
        return table
    }

    private mutating func addNames() {
        lookup = { request, parent, name in answer(request) { try $0.lookUp(request, parent, text(name)) } }
        mkdir = { request, parent, name, _ in answer(request) { try $0.makeFolder(request, parent, text(name)) } }
        link = { request, id, parent, name in answer(request) { try $0.link(request, id, parent, text(name)) } }
        unlink = { request, parent, name in
            answer(request) { try $0.remove(request, parent, text(name), isFolder: false) }
        }
        rmdir = { request, parent, name in
            answer(request) { try $0.remove(request, parent, text(name), isFolder: true) }
        }
        rename = { request, parent, name, newParent, newName, flags in
            answer(request) {
                try $0.rename(request, from: (parent, text(name)), to: (newParent, text(newName)), flags: flags)
            }
        }
        forget = { request, id, lookups in
            answer(request) { $0.nodes.forget(id, lookups: lookups) }
            fuse_reply_none(request)
        }
    }

    private mutating func addAttributes() {
        getattr = { request, id, _ in answer(request) { try $0.examine(request, id) } }
        setattr = { request, id, wanted, which, info in
            answer(request) { try $0.change(request, id, to: try given(wanted), which, handle: info?.pointee.fh) }
        }
        statfs = { request, _ in answer(request) { try $0.measure(request) } }
    }

    private mutating func addFiles() {
        open = { request, id, info in answer(request) { try $0.open(request, id, try given(info)) } }
        create = { request, parent, name, _, info in
            answer(request) { try $0.create(request, parent, text(name), try given(info)) }
        }
        read = { request, _, count, offset, info in
            answer(request) { try $0.read(request, try given(info).fh, offset: offset, count: count) }
        }
        write = { request, _, start, count, offset, info in
            let bytes = Bytes(UnsafeRawBufferPointer(start: start, count: count))
            answer(request) { try $0.write(request, try given(info).fh, bytes, offset: offset) }
        }
        flush = { request, _, info in answer(request) { try $0.sync(request, try given(info).fh, isClosing: true) } }
        fsync = { request, _, _, info in
            answer(request) { try $0.sync(request, try given(info).fh, isClosing: false) }
        }
        release = { request, id, info in
            answer(request) { answering in
                answering.release(try given(info).fh, on: id)
                fuse_reply_err(request, 0)
            }
        }
    }

    private mutating func addFolders() {
        opendir = { request, id, info in answer(request) { try $0.openFolder(request, id, try given(info)) } }
        readdir = { request, _, room, offset, info in
            answer(request) { try $0.readFolder(request, try given(info).fh, offset: offset, room: room) }
        }
        fsyncdir = { request, id, _, _ in answer(request) { try $0.syncFolder(request, id) } }
        releasedir = release
    }
}

private func answer(_ request: fuse_req_t?, _ body: (Answering) throws -> Void) {
    do {
        try body(Unmanaged<Answering>.fromOpaque(fuse_req_userdata(request)).takeUnretainedValue())
    } catch {
        fuse_reply_err(request, Refusal(error).number)
    }
}

private func text(_ name: UnsafePointer<CChar>?) -> String { name.map { String(system: $0) } ?? "" }

private func given<Value>(_ pointer: UnsafeMutablePointer<Value>?) throws -> Value {
    guard let pointer else { throw Refusal.broken }
    return pointer.pointee
}
