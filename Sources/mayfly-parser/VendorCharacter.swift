import Octets

/// A character that Windows adds to an East Asian charset, such as ① or 髙. iconv knows it only under another name.
struct VendorCharacter {
    /// The charset that has it, and its bytes there.
    let charset: String
    let bytes: Bytes

    /// - Parameter rest: a text from the place where `charset` has nothing.
    init?(startingAt rest: Bytes, in charset: String) {
        guard let first = rest.first else { return nil }
        let pair = Bytes(rest.prefix(2))
        func isPair(in range: ClosedRange<UInt8>) -> Bool { pair.count == 2 && pair.allSatisfy(range.contains) }
        switch charset {
        case "iso-2022-jp-3" where isPair(in: 0x21...0x7E), "euc-jp" where isPair(in: 0xA1...0xFE):
            (self.charset, bytes) = ("cp932", Self.shifted(row: pair[0] & 0x7F, cell: pair[1] & 0x7F))
        // Narrow katakana.
        case "iso-2022-jp-3" where (0xA1...0xDF).contains(first): (self.charset, bytes) = ("cp932", [first])
        // The euro sign.
        case "gb18030" where first == 0x80: (self.charset, bytes) = ("cp1252", [first])
        case "big5" where pair.count == 2: (self.charset, bytes) = ("big5-hkscs", pair)
        default: return nil
        }
    }

    /// A place in JIS X 0208, as Shift_JIS writes it: two rows to a lead byte, which steps over the katakana.
    private static func shifted(row: UInt8, cell: UInt8) -> Bytes {
        let lead = (row + 1) / 2 + (row <= 0x5E ? 0x70 : 0xB0)
        if row.isMultiple(of: 2) { return [lead, cell + 0x7E] }
        return [lead, cell + (cell < 0x60 ? 0x1F : 0x20)]
    }
}
