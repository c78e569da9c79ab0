/// What some editors put before a text.
public enum ByteOrderMark: CaseIterable, Sendable {
    case utf8, utf16LittleEndian, utf16BigEndian

    /// How many of a text's first bytes tell.
    public static let longest: Int = 3

    public var bytes: Bytes {
        switch self {
        case .utf8: [0xEF, 0xBB, 0xBF]
        case .utf16LittleEndian: [0xFF, 0xFE]
        case .utf16BigEndian: [0xFE, 0xFF]
        }
    }

    public init?(starting text: some Collection<UInt8>) {
        guard let found = Self.allCases.first(where: { text.starts(with: $0.bytes) }) else { return nil }
        self = found
    }
}
