extension String {
    /// More than a file name can hold, and far more than any script puts on a letter.
    private static let longestAccentRun = 128

    /// The text with an invisible joiner in each absurd run of accents, as in the stream-safe text of UAX #15. Swift
    /// sorts such a run whenever it compares or hashes, at the square of its length, so all text made from bytes comes
    /// by here.
    public var withAccentRunsBroken: String {
        guard mayHoldLongAccentRun else { return self }
        var result = UnicodeScalarView()
        var (copied, run) = (startIndex, 0)
        for (index, scalar) in zip(unicodeScalars.indices, unicodeScalars) {
            run = scalar.isSortedInNormalizing ? run + 1 : 0
            guard run > Self.longestAccentRun else { continue }
            result += unicodeScalars[copied..<index]
            result.append("\u{34F}")
            (copied, run) = (index, 1)
        }
        guard !result.isEmpty else { return self }
        return String(result + unicodeScalars[copied...])
    }

    /// An accent has two bytes or more, so such a run covers one of the blocks that are looked at, and has no ASCII.
    private var mayHoldLongAccentRun: Bool {
        guard utf8.count > Self.longestAccentRun else { return false }
        var text = self
        return text.withUTF8 { bytes in
            stride(from: 0, through: bytes.count - Self.longestAccentRun, by: Self.longestAccentRun).contains { start in
                bytes[start..<start + Self.longestAccentRun].allSatisfy { $0 >= 0x80 }
            }
        }
    }
}

extension Unicode.Scalar {
    fileprivate var isSortedInNormalizing: Bool {
        switch value {
        case ..<0x300: false
        // Tibetan vowels that stand for two accents each.
        case 0xF73, 0xF75, 0xF81: true
        default: properties.canonicalCombiningClass != .notReordered
        }
    }
}
