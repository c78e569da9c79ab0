import Keys
import Mail
import Model
import Octets
import Policy

/// How a copy is known again after a reader has moved it. What readers change unasked is passed over.
extension Message {
    /// The fields in which readers and mboxes do their own accounts.
    private static let bookkeeping: Set = [
        "content-length", "lines", "x-uid", "x-imap", "x-imapbase", "x-tuid", "x-mozilla-status",
        "x-mozilla-status2", "x-mozilla-keys",
    ]

    /// The fields are taken in no order, and however they are folded.
    private var meaningfulFields: [Bytes] {
        let fields = header.fields.filter {
            !$0.name.isEmpty && !Self.bookkeeping.contains($0.name) && !$0.isForgeable
        }
        let values = fields.map { field -> Bytes in
            field.name.bytes + [UInt8(ascii: ":")] + field.value.filter { !$0.isSpace }
        }
        return values.sorted { $0.lexicographicallyPrecedes($1) }
    }

    /// Returns a digest of the header and the body, but for line ends, empty lines at the end, and the quoting of "From
    /// " lines.
    public func copyDigest() throws -> Bytes {
        let digest = try Digest()
        var pending = Bytes(meaningfulFields.joined(separator: [ASCII.lineFeed]))
        var lineEnds = 2
        var lines = LinePieces(body)
        while let line = try lines.next() {
            let text = (line.startsLine ? Mbox.withoutQuotes(line.bytes) : line.bytes).withoutLineEnd
            if !text.isEmpty {
                pending += repeatElement(ASCII.lineFeed, count: Swift.min(lineEnds, streamChunkSize))
                pending += text
                lineEnds = 0
            }
            if line.bytes.last == ASCII.lineFeed { lineEnds += 1 }
            guard pending.count >= streamChunkSize else { continue }
            try digest.write(pending)
            pending.removeAll(keepingCapacity: true)
        }
        try digest.write(pending)
        return try digest.finish()
    }
}
