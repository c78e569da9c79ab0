internal import CTNEF
import Glibc
import Octets

/// A message or an attachment, as libytnef has parsed it.
final class WinmailItem {
    /// The IDs of MAPI properties (MS-OXPROPS). Those from 0x8000 on are named ones.
    enum Property: UInt32 {
        case messageClass = 0x001A
        case subject = 0x0037
        case startDate = 0x0060
        case endDate = 0x0061
        case body = 0x1000
        case compressedRTF = 0x1009
        case html = 0x1013
        case internetCodePage = 0x3FDE
        case displayName = 0x3001
        case fileData = 0x3701
        case shortName = 0x3704
        case longName = 0x3707
        case location = 0x8208
        case meetingStart = 0x820D
        case meetingEnd = 0x820E
        case recurrenceWords = 0x8232
    }

    enum Kind: UInt32 {
        case number = 3
        case object = 13
        case narrowText = 30
        case wideText = 31
        case time = 64
        case binary = 258
    }

    private var parsed = TNEFStruct()
    /// The body is not read through the library, which refuses one of over 100 kB.
    private let plainBody: Bytes
    /// `isWhole` is false if its properties were refused, and it goes by its attributes alone.
    private(set) var isWhole = true
    var codePage = WindowsNames.westernCodePage

    /// Returns nil if it is damaged.
    init?(_ attributes: WinmailStream.Group) {
        var group = attributes
        plainBody = group.removeValue(forKey: .body).map(WinmailStream.data) ?? []
        if !parse(group) {
            isWhole = false
            guard parse(group.filter { $0.key != .messageProperties && $0.key != .fileProperties }) else { return nil }
        }
        if parsed.CodePage.size > 0 { codePage = Int(Self.bytes(parsed.CodePage).littleEndian(UInt32.self)) }
    }

    deinit { TNEFFree(&parsed) }

    private func parse(_ group: WinmailStream.Group) -> Bool {
        var stream = WinmailStream.joined(group)
        TNEFInitialize(&parsed)
        parsed.Debug = -1
        guard TNEFParseMemory(&stream, stream.count, &parsed) != 0 else { return true }
        // What it leaves after a failure is not safe to read, or even to free.
        parsed = TNEFStruct()
        return false
    }

    private var file: Attachment { parsed.starting_attach.next?.pointee ?? parsed.starting_attach }

    var messageClass: String { text(.messageClass) ?? withUnsafeBytes(of: parsed.messageClass) { narrow(Bytes($0)) } }
    var body: String { text(.body) ?? narrow(plainBody) }
    var title: String { narrow(Self.bytes(file.Title)) }
    var fileData: Bytes { Self.bytes(file.FileData) }

    func bytes(_ property: Property, _ kind: Kind) -> Bytes? { find(property, kind).map(Self.bytes) }

    func text(_ property: Property) -> String? {
        // The library has converted it, and the size that it gives is that from before.
        guard let wide = find(property, .wideText)?.data else { return bytes(property, .narrowText).map(narrow) }
        let count = wide.withMemoryRebound(to: CChar.self, capacity: 1) { strlen($0) }
        return Self.withSurrogatesJoined(Bytes(UnsafeBufferPointer(start: wide, count: count)))
    }

    /// MAPI counts in tenths of a microsecond from 1601.
    func time(_ property: Property) -> Seconds? {
        bytes(property, .time).map { Int($0.littleEndian(UInt64.self) / 10_000_000) - 11_644_473_600 }
    }

    private func find(_ property: Property, _ kind: Kind) -> variableLength? {
        var properties = parsed.MapiProperties.count > 0 ? parsed.MapiProperties : file.MAPI
        let isNamed = property.rawValue >= 0x8000
        return mf_mapi_property(&properties, property.rawValue << 16 | kind.rawValue, isNamed ? 1 : 0)?.pointee
    }

    private func narrow(_ bytes: Bytes) -> String {
        WindowsNames.text(Bytes(bytes.prefix { $0 != 0 }), codePage: codePage)
    }

    private static func bytes(_ value: variableLength) -> Bytes {
        guard let start = value.data, value.size > 0 else { return [] }
        return Bytes(UnsafeBufferPointer(start: start, count: Int(value.size)))
    }

    /// libytnef writes each half of a UTF-16 pair as if it were a character.
    private static func withSurrogatesJoined(_ bytes: Bytes) -> String {
        var units: [UInt16] = []
        for byte in bytes {
            switch byte {
            case 0x80..<0xC0 where !units.isEmpty:
                units[units.count - 1] = units[units.count - 1] << 6 | UInt16(byte & 0x3F)
            case 0xC0...: units.append(UInt16(byte & 0x1F))
            default: units.append(UInt16(byte))
            }
        }
        return String(decoding: units, as: UTF16.self)
    }
}
