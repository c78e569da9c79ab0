import Crypto
import Model
import Octets

/// Cuts a payload into sealed chunks.
final class ChunkWriter: ByteSink {
    private let cipher: AEAD
    private let output: any ByteSink
    private var piece = Bytes()
    private var counter: UInt64 = 0

    init(cipher: AEAD, output: any ByteSink) {
        self.cipher = cipher
        self.output = output
    }

    func write(_ chunk: Chunk) throws {
        var rest = chunk
        while !rest.isEmpty {
            // A full piece waits for more, because only then is it known not to be the last.
            if piece.count == Format.chunkSize { try emit(isLast: false) }
            let part = rest.prefix(Format.chunkSize - piece.count)
            piece += part
            rest = rest[part.endIndex...]
        }
    }

    func finish() throws { try emit(isLast: true) }

    private func emit(isLast: Bool) throws {
        try output.write(try cipher.seal(piece, nonce: Format.nonce(chunk: counter, isLast: isLast)))
        piece.removeAll(keepingCapacity: true)
        counter += 1
    }
}

/// Gives the payload back, each piece only after its tag has passed.
final class ChunkReader: ByteSource {
    private let cipher: AEAD
    private let input: BufferedSource
    private var counter: UInt64 = 0
    private var sawLast = false

    init(cipher: AEAD, input: BufferedSource) {
        self.cipher = cipher
        self.input = input
    }

    func next() throws -> Chunk? {
        if sawLast { return nil }
        let sealed = try input.read(Format.chunkSize + AEAD.tagSize)
        sawLast = try input.isAtEnd()
        guard let piece = try cipher.open(sealed, nonce: Format.nonce(chunk: counter, isLast: sawLast)), !piece.isEmpty
        else { throw Unopenable.damaged }
        counter += 1
        return piece[...]
    }
}
