import Octets
import WorkerProtocol

/// Whether a table leaves out text that the entity plainly has. A parser could otherwise hide what stands beside a
/// letter, which would then count as verified, be stored as it is, or be burned with a part of it unseen.
enum CoverageCheck {
    /// - Parameter table: one that has passed `PartTableCheck`.
    static func passes(_ table: PartTable, entity: Chunk) -> Bool {
        var gaps: [Chunk] = []
        var rest = entity
        for row in table.rows {
            guard case .leaf(let range, let encoding) = row.content else { continue }
            let gap = rest[..<(entity.startIndex + range.lowerBound)]
            guard mayName(encoding, in: gap) else { return false }
            gaps.append(gap)
            rest = rest[(entity.startIndex + range.upperBound)...]
        }
        // An empty table has the whole body shown.
        guard !table.rows.isEmpty, !table.rows.contains(where: ownsUpToOtherText) else { return true }
        // GMime ends stray text at a NUL.
        return (gaps + [rest]).allSatisfy { isOnlyFraming($0) || $0.contains(0) }
    }

    /// Decoding text in an encoding that it is not in can leave nothing of it.
    private static func mayName(_ encoding: PartRow.Encoding, in header: Chunk) -> Bool {
        let name: String
        switch encoding {
        case .identity: return true
        case .base64: name = "base64"
        case .quotedPrintable: name = "quoted-printable"
        case .uuencode: name = "uu"
        }
        let lowered = header.map(\.lowercased)[...]
        return lowered.find(name.bytes) != nil || lowered.find("=?".bytes) != nil
    }

    /// Such a mail is never taken for a letter alone.
    private static func ownsUpToOtherText(_ row: PartRow) -> Bool {
        switch row.content {
        case .multipart(let strayText): !strayText.isEmpty
        case .message: true
        case .empty: row.depth > PartTable.deepest
        case .leaf: false
        }
    }

    /// Lines that may be boundaries, each with the header that follows it.
    private static func isOnlyFraming(_ gap: Chunk) -> Bool {
        var isInHeader = true
        for line in gap.lines {
            if line.starts(with: "--".utf8) {
                isInHeader = true
            } else if line.withoutLineEnd.isEmpty {
                isInHeader = false
            } else if !isInHeader, !line.isBlank {
                return false
            }
        }
        return true
    }
}
