internal import CSQLite
internal import Crypto
import Glibc
import Octets
import Platform

/// SQLite's own file layer, with a `SealedFile` between it and the disk. It serves one connection, and opens nothing
/// but a database and its journal.
public final class SealingVFS {
    public static let pageSize: Int = SealedFile.blockSize

    let name: String
    let cipher: AEAD
    /// Whether a block has failed to open.
    var sawDamage = false
    private let system: UnsafeMutablePointer<sqlite3_vfs>
    private let registered = UnsafeMutablePointer<Registration>.allocate(capacity: 1)

    /// What SQLite knows of us, and behind it the way back. `pAppData` is the system layer's.
    private struct Registration {
        var vfs: sqlite3_vfs
        let owner: Unmanaged<SealingVFS>
    }

    /// What SQLite makes room for, for each file.
    private struct Slot {
        var base: sqlite3_file
        let file: Unmanaged<SealedFile>
    }

    public init(key: Secret) throws {
        let unusable = Connection.Fault(kind: .other, message: "SQLite does not start")
        guard let system = sqlite3_vfs_find(nil) else { throw unusable }
        self.system = system
        name = "mayfly-\(try Bytes.random(8).hex)"
        cipher = try AEAD(key: key)
        var vfs = system.pointee
        vfs.zName = UnsafePointer(strdup(name))
        vfs.szOsFile = Int32(MemoryLayout<Slot>.stride)
        vfs.xOpen = { vfs, path, slot, flags, outFlags in
            guard let vfs, let slot else { return SQLITE_MISUSE }
            let registration = UnsafeRawPointer(vfs).load(as: Registration.self)
            return registration.owner.takeUnretainedValue().open(path, in: slot, flags: flags, outFlags: outFlags)
        }
        registered.initialize(to: Registration(vfs: vfs, owner: .passUnretained(self)))
        guard vfs.zName != nil, sqlite3_vfs_register(pointer, 0) == SQLITE_OK else { throw unusable }
    }

    deinit {
        sqlite3_vfs_unregister(pointer)
        free(UnsafeMutablePointer(mutating: pointer.pointee.zName))
        registered.deallocate()
    }

    private var pointer: UnsafeMutablePointer<sqlite3_vfs> {
        UnsafeMutableRawPointer(registered).assumingMemoryBound(to: sqlite3_vfs.self)
    }

    private func open(
        _ path: UnsafePointer<CChar>?, in slot: UnsafeMutablePointer<sqlite3_file>, flags: Int32,
        outFlags: UnsafeMutablePointer<Int32>?
    ) -> Int32 {
        slot.pointee.pMethods = nil
        guard let path, flags & (SQLITE_OPEN_MAIN_DB | SQLITE_OPEN_MAIN_JOURNAL) != 0 else { return SQLITE_CANTOPEN }
        guard let room = calloc(1, Int(system.pointee.szOsFile)) else { return SQLITE_NOMEM }
        let stored = room.assumingMemoryBound(to: sqlite3_file.self)
        let result = system.pointee.xOpen(system, path, stored, flags, outFlags)
        guard result == SQLITE_OK else {
            _ = stored.pointee.pMethods?.pointee.xClose(stored)
            free(room)
            return result
        }
        let file = SealedFile(
            stored, path: String(system: path), holdsPages: flags & SQLITE_OPEN_MAIN_DB != 0, owner: self)
        let filled = Slot(base: sqlite3_file(pMethods: Self.methods), file: .passRetained(file))
        UnsafeMutableRawPointer(slot).storeBytes(of: filled, as: Slot.self)
        return SQLITE_OK
    }

    /// Runs one of SQLite's calls on the file in a slot.
    private static func on(_ slot: UnsafeMutablePointer<sqlite3_file>?, _ call: (SealedFile) throws -> Int32) -> Int32 {
        guard let slot else { return SQLITE_MISUSE }
        do {
            return try call(UnsafeRawPointer(slot).load(as: Slot.self).file.takeUnretainedValue())
        } catch {
            return (error as? SealedFile.Refusal)?.code ?? SQLITE_IOERR
        }
    }

    /// The methods are of version 1, which has no shared memory and no mapping: either would pass the encryption by.
    nonisolated(unsafe) private static let methods: UnsafePointer<sqlite3_io_methods> = {
        var methods = sqlite3_io_methods()
        methods.iVersion = 1
        addContentMethods(to: &methods)
        addSystemMethods(to: &methods)
        let session = UnsafeMutablePointer<sqlite3_io_methods>.allocate(capacity: 1)
        session.initialize(to: methods)
        return UnsafePointer(session)
    }()

    private static func addContentMethods(to methods: inout sqlite3_io_methods) {
        methods.xRead = { slot, start, count, offset in
            SealingVFS.on(slot) { file in
                try file.read(into: UnsafeMutableRawBufferPointer(start: start, count: Int(count)), at: Int(offset))
                return SQLITE_OK
            }
        }
        methods.xWrite = { slot, start, count, offset in
            SealingVFS.on(slot) { file in
                try file.write(Chunk(UnsafeRawBufferPointer(start: start, count: Int(count))), at: Int(offset))
                return SQLITE_OK
            }
        }
        methods.xTruncate = { slot, size in
            SealingVFS.on(slot) { file in
                try file.truncate(to: Int(size))
                return SQLITE_OK
            }
        }
        methods.xFileSize = { slot, size in
            SealingVFS.on(slot) { file in
                size?.pointee = sqlite3_int64(try file.size())
                return SQLITE_OK
            }
        }
        methods.xSectorSize = { _ in Int32(SealedFile.blockSize) }
        methods.xDeviceCharacteristics = { _ in 0 }
    }

    private static func addSystemMethods(to methods: inout sqlite3_io_methods) {
        methods.xSync = { slot, flags in SealingVFS.on(slot) { $0.methods.xSync($0.stored, flags) } }
        methods.xLock = { slot, level in SealingVFS.on(slot) { $0.methods.xLock($0.stored, level) } }
        methods.xUnlock = { slot, level in SealingVFS.on(slot) { $0.methods.xUnlock($0.stored, level) } }
        methods.xCheckReservedLock = { slot, answer in
            SealingVFS.on(slot) { $0.methods.xCheckReservedLock($0.stored, answer) }
        }
        // The others speak of sizes and offsets, which are not those of the stored file.
        methods.xFileControl = { slot, request, argument in
            guard request == SQLITE_FCNTL_HAS_MOVED else { return SQLITE_NOTFOUND }
            return SealingVFS.on(slot) { $0.methods.xFileControl($0.stored, request, argument) }
        }
        methods.xClose = { slot in
            SealingVFS.on(slot) { file in
                defer { Unmanaged.passUnretained(file).release() }
                defer { free(file.stored) }
                return file.methods.xClose(file.stored)
            }
        }
    }
}
