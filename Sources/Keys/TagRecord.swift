import Octets

/// A tag and its messages, as the vault and a backup hold them.
enum TagRecord {
    static func encode(_ name: String, _ messages: [Int]) -> Bytes {
        var record = Bytes()
        record.append(string: name)
        record.append(list: messages) { $0 += $1.bigEndianBytes }
        return record
    }

    static func decode(_ reader: inout ByteReader) throws -> (name: String, messages: [Int]) {
        (try reader.string(), try reader.list { Int(truncatingIfNeeded: try $0.number(UInt64.self)) })
    }
}
