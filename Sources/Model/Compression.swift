import Octets

/// The ways in which Dovecot compresses the files of a maildir. Each is named for the program that undoes it.
public enum Compression: String, CaseIterable, Sendable {
    case gzip, bzip2, xz, lz4, zstd

    /// How many of a file's first bytes tell.
    public static let markSize: Int = 16

    /// Returns nil for a file that is not compressed. No mail starts with any of these marks.
    public init?(start: Chunk) {
        guard let found = Self.allCases.first(where: { $0.isMarked(start) }) else { return nil }
        self = found
    }

    private func isMarked(_ start: Chunk) -> Bool {
        switch self {
        case .gzip: start.starts(with: [0x1F, 0x8B])
        case .bzip2: start.starts(with: "BZh".utf8) && start.dropFirst(4).starts(with: "1AY&SY".utf8)
        case .xz: start.starts(with: [0xFD, 0x37, 0x7A, 0x58, 0x5A, 0x00])
        // Dovecot has a framing of its own, which lz4(1) refuses.
        case .lz4: start.starts(with: [0x04, 0x22, 0x4D, 0x18]) || start.starts(with: "Dovecot-LZ4\r".utf8)
        case .zstd: start.starts(with: [0x28, 0xB5, 0x2F, 0xFD])
        }
    }
}
