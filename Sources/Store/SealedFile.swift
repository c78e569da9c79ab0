internal import CSQLite
internal import Crypto
import Octets
import Platform

/// A file of SQLite's, kept in another as blocks that are each encrypted; see mayfly-files(5).
final class SealedFile {
    /// A result of SQLite's.
    struct Refusal: Error { let code: Int32 }

    /// The block size is that of a page, so that a page is one block.
    static let blockSize = 4096
    private static let overhead = AEAD.nonceSize + AEAD.tagSize
    private static let sealedSize = blockSize + overhead

    /// The system's own file, which does the locking too.
    let stored: UnsafeMutablePointer<sqlite3_file>
    var methods: sqlite3_io_methods { stored.pointee.pMethods.pointee }
    private let name: Bytes
    /// `holdsPages` is false for a journal.
    private let holdsPages: Bool
    private unowned let owner: SealingVFS
    /// This buffer has room for a block as it is stored.
    private var sealed = Bytes(zeros: sealedSize)

    init(_ stored: UnsafeMutablePointer<sqlite3_file>, path: String, holdsPages: Bool, owner: SealingVFS) {
        self.holdsPages = holdsPages
        self.stored = stored
        self.owner = owner
        name = Files.name(of: path).bytes
    }

    func size() throws -> Int {
        var size: sqlite3_int64 = 0
        try check(methods.xFileSize(stored, &size))
        let (whole, rest) = Int(size).quotientAndRemainder(dividingBy: Self.sealedSize)
        // Too short a rest still counts, so that reading it shows the damage.
        return whole * Self.blockSize + (rest == 0 ? 0 : max(rest - Self.overhead, 1))
    }

    /// Past the end it gives zeros and throws, as SQLite asks.
    func read(into buffer: UnsafeMutableRawBufferPointer, at offset: Int) throws {
        let isBlock = buffer.count == Self.blockSize && offset.isMultiple(of: Self.blockSize)
        var done = isBlock ? try open(block: offset / Self.blockSize, into: buffer) : 0
        while done < buffer.count {
            let (number, start) = (offset + done).quotientAndRemainder(dividingBy: Self.blockSize)
            let piece = try block(number).dropFirst(start).prefix(buffer.count - done)
            let rest = UnsafeMutableRawBufferPointer(rebasing: buffer[done...])
            guard !piece.isEmpty else {
                rest.initializeMemory(as: UInt8.self, repeating: 0)
                throw Refusal(code: MF_SHORT_READ)
            }
            piece.withUnsafeBytes(rest.copyMemory)
            done += piece.count
        }
    }

    func write(_ bytes: Chunk, at offset: Int) throws {
        var end = try size()
        // A hole would not open.
        while end < offset {
            let zeros = Bytes(zeros: min(offset - end, Self.blockSize))
            try overwrite(zeros[...], at: end)
            end += zeros.count
        }
        try overwrite(bytes, at: offset)
    }

    func truncate(to size: Int) throws {
        guard try size < self.size() else { return }
        let (whole, rest) = size.quotientAndRemainder(dividingBy: Self.blockSize)
        let kept = rest == 0 ? [] : try block(whole).prefix(rest)
        try check(methods.xTruncate(stored, sqlite3_int64(whole * Self.sealedSize)))
        if !kept.isEmpty { try store(kept, asBlock: whole) }
    }

    private func overwrite(_ bytes: Chunk, at offset: Int) throws {
        var rest = bytes
        while !rest.isEmpty {
            let position = offset + bytes.count - rest.count
            let (number, start) = position.quotientAndRemainder(dividingBy: Self.blockSize)
            let piece = rest.prefix(Self.blockSize - start)
            let old = piece.count == Self.blockSize ? [] : try block(number)
            try store(old.prefix(start) + piece + old.dropFirst(start + piece.count), asBlock: number)
            rest = rest[piece.endIndex...]
        }
    }

    /// Returns an empty result past the end.
    private func block(_ number: Int) throws -> Bytes {
        try Bytes(unsafeUninitializedCapacity: Self.blockSize) { buffer, count in
            count = try open(block: number, into: UnsafeMutableRawBufferPointer(buffer))
        }
    }

    /// Returns its size, which is 0 past the end.
    private func open(block number: Int, into room: UnsafeMutableRawBufferPointer) throws -> Int {
        let box = try sealedBlock(number)
        guard !box.isEmpty else { return 0 }
        guard let size = try owner.cipher.unbox(box, associated: label(number), into: room) else {
            owner.sawDamage = true
            throw Refusal(code: SQLITE_IOERR)
        }
        return size
    }

    private func sealedBlock(_ number: Int) throws -> Chunk {
        let start = sqlite3_int64(number * Self.sealedSize)
        let result = methods.xRead(stored, &sealed, Int32(Self.sealedSize), start)
        var end = start + sqlite3_int64(Self.sealedSize)
        try check(result == MF_SHORT_READ ? methods.xFileSize(stored, &end) : result)
        return sealed.prefix(max(Int(end - start), 0))
    }

    private func store(_ block: Chunk, asBlock number: Int) throws {
        var block = Bytes(block)
        if holdsPages, number > 0 { ScrubbingVFS.scrub(&block) }
        let sealed = try owner.cipher.box(block[...], associated: label(number))
        try check(methods.xWrite(stored, sealed, Int32(sealed.count), sqlite3_int64(number * Self.sealedSize)))
    }

    /// The label names the file and the block, so that a block opens nowhere else, in this file or another.
    private func label(_ number: Int) -> Bytes { name + number.bigEndianBytes }

    private func check(_ result: Int32) throws {
        if result != SQLITE_OK { throw Refusal(code: result) }
    }
}
