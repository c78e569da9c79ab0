import Keys
import Octets
import Platform
import Policy

/// A stored message that is open. It reads to its end, whatever becomes of its file or of the vault.
final class ServedMessage: OpenFile {
    let syncsOnClose = false
    private let file: File
    private let opened: FileInfo
    private let contents: Blob

    init(_ file: File, contents: Blob) throws {
        opened = try file.info()
        self.file = file
        self.contents = contents
    }

    func attributes() -> Attributes {
        var attributes = Attributes((try? file.info()) ?? opened)
        attributes.size = contents.count
        return attributes
    }

    func read(_ range: Range<Int>) throws -> Chunk {
        try contents.slice(from: range.lowerBound, to: range.upperBound).read()
    }
    func write(_ chunk: Chunk, at offset: Int) throws { throw Refusal.notPermitted }
    func truncate(to size: Int) throws { throw Refusal.notPermitted }
    func sync() {}
}

/// A message that the command is writing. It is on no disk until it is in a new or a cur.
final class IncomingMessage: OpenFile {
    let syncsOnClose = true
    var modifiedNanoseconds: Int?
    /// Seals it under the name that it has now, if that is a message's.
    var deliver: (IncomingMessage) throws -> Void = { _ in }
    private(set) var inode: UInt64
    /// Whether it has been sealed under that name, be it before its latest write.
    var isDelivered = false
    private let folder: String
    private let createdNanoseconds = Clock.microseconds * 1000
    private var spool: Spool
    private var hasChanged = false
    /// After a write has failed, what is there is not the message.
    private var fault: Refusal?

    /// - Parameter folder: where a large one may wait, encrypted.
    init(inode: UInt64, near folder: String) {
        self.inode = inode
        self.folder = folder
        spool = Spool(near: folder)
    }

    func contents() throws -> Blob {
        if let fault { throw fault }
        return spool.blob
    }

    func noteDelivery(inode: UInt64) {
        self.inode = inode
        isDelivered = true
        hasChanged = false
    }

    func attributes() -> Attributes {
        Attributes(inode: inode, size: spool.blob.count, modifiedNanoseconds: modifiedNanoseconds ?? createdNanoseconds)
    }

    func read(_ range: Range<Int>) throws -> Chunk {
        try contents().slice(from: range.lowerBound, to: range.upperBound).read()
    }

    /// Mail programs write from start to end.
    func write(_ chunk: Chunk, at offset: Int) throws {
        if offset != spool.blob.count { fault = .notPermitted }
        if fault == nil { fault = Result { try spool.write(chunk) }.failure.map(Refusal.init(behind:)) }
        if let fault { throw fault }
        hasChanged = true
    }

    func truncate(to size: Int) throws {
        guard size != spool.blob.count else { return }
        guard size == 0 else { throw Refusal.notPermitted }
        spool = Spool(near: folder)
        fault = nil
    }

    func sync() throws {
        if let fault { throw fault }
        if hasChanged { try deliver(self) }
    }
}

/// A file that holds no mail, and is read as it is.
final class PassedFile: OpenFile {
    let syncsOnClose = false
    private let file: File

    init(_ file: File) { self.file = file }

    func attributes() throws -> Attributes { Attributes(try file.info()) }

    func read(_ range: Range<Int>) throws -> Chunk { try file.read(range.clamped(to: 0..<file.info().size)) }

    func write(_ chunk: Chunk, at offset: Int) throws { throw Refusal.notPermitted }
    func truncate(to size: Int) throws { throw Refusal.notPermitted }
    func sync() {}
}
