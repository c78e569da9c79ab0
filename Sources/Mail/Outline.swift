import Octets

/// A body with the middle of each long stretch left out. Its boundaries and part headers are all there, so GMime
/// finds the same structure in it, in little time and memory; offsets in it map back to the body.
struct Outline {
    /// What is kept after each line that may be a boundary: room for any part's header.
    private static let keptPerStretch = 64 << 10
    /// The same in a large body, after a header that has been seen to end.
    private static let keptOfLeaf = 8 << 10
    private static let largeBody = 32 << 20

    /// Longer text outside the parts may have been cut.
    let wholeStrayText: Int

    private(set) var bytes: Bytes
    private var pieces: [(outline: Int, body: Int)] = []

    /// - Parameter header: goes first, and is not part of the body.
    init(header: Bytes, body: Blob) throws {
        bytes = header
        let starts = [0] + (try Self.dashLines(in: body))
        // Both this and GMime's copy of it count towards the memory that a large mail takes.
        var isThrifty = body.count > Self.largeBody && header.map(\.lowercased)[...].find("digest".bytes) == nil
        wholeStrayText = (isThrifty ? Self.keptOfLeaf : Self.keptPerStretch) / 2
        for (start, end) in zip(starts, starts.dropFirst() + [body.count]) {
            var kept = Self.keptPerStretch
            if isThrifty, let partHeader = try Self.partHeader(in: body.slice(from: start, to: end)) {
                // In a digest, a part with no type is a message, whose own header follows.
                isThrifty = partHeader.find("digest".bytes) == nil
                if isThrifty, partHeader.find("message".bytes) == nil { kept = Self.keptOfLeaf }
            }
            // The last two bytes are the line end that belongs to the next boundary.
            let isLong = end - start > kept + 2
            for range in isLong ? [start..<start + kept, end - 2..<end] : [start..<end] {
                if pieces.isEmpty || range.lowerBound != start { pieces.append((bytes.count, range.lowerBound)) }
                bytes += try body.slice(from: range.lowerBound, to: range.upperBound).read()
            }
            guard bytes.count <= MailLimit.structureSize else {
                throw MailLimit.exceeded("\(MailLimit.structureSize >> 20) MiB of MIME structure")
            }
        }
    }

    /// Returns the part's header in lower case. Nil if no empty line ends it soon.
    private static func partHeader(in stretch: Blob) throws -> Chunk? {
        let opening = try stretch.prefix(keptOfLeaf / 2).map(\.lowercased)[...]
        return (opening.find("\n\n".bytes) ?? opening.find("\n\r\n".bytes)).map { opening[..<$0] }
    }

    func bodyOffset(_ offset: Int) -> Int {
        pieces.last { $0.outline <= offset }.map { $0.body + offset - $0.outline } ?? 0
    }

    /// The offsets, past the first line, of the lines that start with two dashes.
    static func dashLines(in body: Blob) throws -> [Int] {
        let dash = UInt8(ascii: "-")
        var offsets: [Int] = []
        for start in stride(from: 0, to: body.count, by: streamChunkSize) {
            let window = try body.slice(from: start, to: start + streamChunkSize + 2).read()
            var from = window.startIndex + 1
            // The search goes by dashes and not by lines, since base64 has none.
            while let hit = window.find(dash, from: from), hit + 1 < window.endIndex {
                if window[hit - 1] == ASCII.lineFeed, window[hit + 1] == dash {
                    offsets.append(start + hit - window.startIndex)
                }
                from = window.line(at: hit).endIndex
            }
            guard offsets.count <= MailLimit.dashLines else {
                throw MailLimit.exceeded("\(MailLimit.dashLines) lines that could start MIME parts")
            }
        }
        return offsets
    }
}
