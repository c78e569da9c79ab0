import Support

/// Writes the pieces of a winmail.dat (MS-OXTNEF).
enum Winmail {
    static func number(_ value: some FixedWidthInteger) -> Bytes { value.bigEndianBytes.reversed() }

    static func stream(_ attributes: Bytes...) -> Bytes { [0x78, 0x9F, 0x3E, 0x22, 1, 0] + attributes.joined() }

    static func attribute(_ type: UInt32, _ data: Bytes) -> Bytes {
        let checksum = data.reduce(UInt16(0)) { $0 &+ UInt16($1) }
        return [1] + number(type) + number(UInt32(data.count)) + data + number(checksum)
    }

    static func codePage(_ page: UInt64) -> Bytes { attribute(0x6_9007, number(page)) }
    static func message(_ properties: Bytes...) -> Bytes { attribute(0x6_9003, list(properties)) }

    static func file(_ title: Bytes, _ data: Bytes, _ properties: Bytes...) -> Bytes {
        attribute(0x6_9002, Bytes(zeros: 14)) + attribute(0x1_8010, title + [0]) + attribute(0x6_800F, data)
            + attribute(0x6_9005, list(properties))
    }

    static func property(_ tag: UInt32, _ data: Bytes) -> Bytes {
        number(tag) + number(UInt32(1)) + number(UInt32(data.count)) + data + Bytes(zeros: -data.count & 3)
    }

    static func text(_ id: UInt32, _ text: String) -> Bytes {
        property(id << 16 | 31, text.utf16.flatMap(number) + [0, 0])
    }

    /// Compressed. Its first five bytes come from the dictionary, and the others stand for themselves.
    static func rtf(_ document: String) -> Bytes {
        let rest = Bytes(document.bytes.dropFirst(5))
        let runs: Bytes = Bytes(rest.dropFirst(7)).batches(of: 8).flatMap { [0] + $0 }
        let data: Bytes = [1, 0, 3] + rest.prefix(7) + runs
        let sizes = number(UInt32(data.count + 12)) + number(UInt32(document.utf8.count))
        return property(0x1009_0102, sizes + "LZFu".bytes + Bytes(zeros: 4) + data)
    }

    static func part(_ stream: Bytes, type: String = "application/ms-tnef") -> String {
        "Content-Type: \(type); name=winmail.dat\nContent-Transfer-Encoding: base64\n\n\(Base64.encode(stream))"
    }

    private static func list(_ properties: [Bytes]) -> Bytes { number(UInt32(properties.count)) + properties.joined() }
}
