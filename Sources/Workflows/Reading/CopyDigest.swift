import Keys
import Mail
import Model
import Octets
import Policy

/// Ways to know a copy again after a reader has moved it. They pass over what readers change unasked, and hold little
/// of the mail at a time.
extension Message {
    /// The fields in which readers and mboxes do their own accounts.
    private static let bookkeeping: Set = [
        "content-length", "lines", "x-uid", "x-imap", "x-imapbase", "x-tuid", "x-mozilla-status",
        "x-mozilla-status2", "x-mozilla-keys",
    ]

    /// In no order, and however they are folded.
    var meaningfulFields: [Bytes] {
        let fields = header.fields.filter {
            !$0.name.isEmpty && !Self.bookkeeping.contains($0.name) && !$0.isForgeable
        }
        let values = fields.map { field -> Bytes in
            field.name.bytes + [UInt8(ascii: ":")] + field.value.filter { !$0.isSpace }
        }
        return values.sorted { $0.lexicographicallyPrecedes($1) }
    }

    /// Of the header and the body, but for line ends, empty lines at the end, and the quoting of "From " lines.
    func copyDigest() throws -> Bytes {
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

/// The lines of a message as hashes, by which a part of it is known.
struct LineMarks {
    /// Far more than a person writes. It bounds the memory that a large attachment takes.
    private static let maximumCount = 50_000

    private var all: Set<Int> = []
    private var isWhole = true

    init(_ message: Message) throws {
        for field in message.meaningfulFields { all.insert(Self.mark(field[...])) }
        var lines = LinePieces(message.body)
        while isWhole, let line = try lines.next() {
            let text = line.bytes.drop { $0 == UInt8(ascii: ">") || $0.isSpace }.trimmed
            guard !text.isEmpty else { continue }
            all.insert(Self.mark(text))
            isWhole = all.count < Self.maximumCount
        }
    }

    func isPart(of other: LineMarks) -> Bool { isWhole && !all.isEmpty && all.allSatisfy(other.all.contains) }

    /// The same for a field and for a line of text, since a wrong split makes the one of the other.
    private static func mark(_ line: Chunk) -> Int {
        line.filter { !$0.isSpace }.map(\.lowercased).text.hashValue
    }
}
