internal import Crypto
import Octets
import Platform

/// Holds mail of any size in constant memory, so that it can be read more than once. What does not fit in memory
/// goes to an unnamed file, under a key that exists only in this process.
public final class Spool: BlobWriter, ByteStore {
    private static let memoryLimit = 2 << 20
    private static let sealedSize = streamChunkSize + AEAD.tagSize

    private let folders: [String]
    private var overflow: (file: File, key: Secret)?
    /// The bytes after the whole chunks that are in the file.
    private var tail = Bytes()
    private var chunksInFile = 0

    /// - Parameter folder: tried first, as a place that has room for the mail anyway.
    public init(near folder: String? = nil) {
        folders = [folder, Environment["TMPDIR"], "/var/tmp", "/tmp"].compactMap { $0 }
    }

    /// All that is left of `file`. A regular file is read where it lies.
    public static func take(_ file: File, near folder: String? = nil) throws -> Blob {
        if let blob = try file.blob() { return blob.count <= memoryLimit ? Blob(Bytes(try blob.read())) : blob }
        let spool = Spool(near: folder)
        try file.copy(to: spool)
        return spool.blob
    }

    /// What `write` writes.
    public static func holding(_ write: (any ByteSink) throws -> Void) throws -> Blob {
        let spool = Spool()
        try write(spool)
        return spool.blob
    }

    public var blob: Blob { Blob(self, count: chunksInFile * streamChunkSize + tail.count) }

    public func write(_ chunk: Chunk) throws {
        tail += chunk
        guard tail.count >= (overflow == nil ? Self.memoryLimit : streamChunkSize) else { return }
        let (file, key) = try overflow ?? (try makeFile(), try Secret.random())
        overflow = (file, key)
        let cipher = try AEAD(key: key)
        var rest = tail[...]
        while rest.count >= streamChunkSize {
            try file.write(try cipher.seal(rest.prefix(streamChunkSize), nonce: Self.nonce(chunksInFile)))
            rest = rest.dropFirst(streamChunkSize)
            chunksInFile += 1
        }
        tail = Bytes(rest)
    }

    public func read(_ range: Range<Int>) throws -> Chunk {
        let tailStart = chunksInFile * streamChunkSize
        guard let (file, key) = overflow, range.lowerBound < tailStart else {
            return tail[range.lowerBound - tailStart..<range.upperBound - tailStart]
        }
        let cipher = try AEAD(key: key)
        let first = range.lowerBound / streamChunkSize
        var bytes = Bytes()
        for index in first..<min((range.upperBound + streamChunkSize - 1) / streamChunkSize, chunksInFile) {
            let sealed = try file.read(index * Self.sealedSize..<(index + 1) * Self.sealedSize)
            guard let piece = try cipher.open(sealed, nonce: Self.nonce(index)) else {
                throw Failure(.tryAgain, "\(file.name) was altered", hint: "check the disk, and try again")
            }
            bytes += piece
        }
        bytes += tail.prefix(max(range.upperBound - tailStart, 0))
        return bytes.dropFirst(range.lowerBound - first * streamChunkSize).prefix(range.count)
    }

    private func makeFile() throws -> File {
        guard let file = folders.lazy.compactMap({ try? File(unnamedIn: $0) }).first else {
            throw Failure(
                .tryAgain, "cannot make a spool for a large message", hint: "set TMPDIR to a folder with room")
        }
        return file
    }

    private static func nonce(_ index: Int) -> Bytes { Bytes(zeros: 4) + index.bigEndianBytes }
}
