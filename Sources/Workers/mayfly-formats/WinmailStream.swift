import Octets
import WorkerProtocol

/// Cuts a TNEF stream (MS-OXTNEF 2.1.3) into one for the message and one for each attachment. libytnef gives up on
/// all that follows an empty file or a property that it does not know, and this way it costs only that one.
struct WinmailStream {
    /// The attributes that are read.
    enum Attribute: UInt32 {
        case messageClass = 0x7_8008
        case body = 0x2_800C
        case codePage = 0x6_9007
        case messageProperties = 0x6_9003
        case fileStart = 0x6_9002
        case fileName = 0x1_8010
        case fileData = 0x6_800F
        case fileProperties = 0x6_9005

        var isOfFile: Bool { [.fileStart, .fileName, .fileData, .fileProperties].contains(self) }
    }

    typealias Group = [Attribute: Chunk]

    /// A level, a type and a length come before an attribute's data, and a checksum after it.
    private static let headSize = 9
    private static let checksumSize = 2

    /// Without a subject attribute, libytnef copies the property there, and refuses all properties if it is long.
    private static let standInSubject: Bytes = [1, 0x04, 0x80, 0x01, 0, 2, 0, 0, 0, 0x2D, 0, 0x2D, 0]

    private(set) var message: Group = [:]
    private(set) var files: [Group] = []
    private(set) var isWhole = true

    init(_ stream: Bytes) {
        // A key of two bytes follows the signature.
        var rest = stream.dropFirst(WinmailContents.signature.count + 2)
        // Some senders add a line end.
        while rest.count >= Self.headSize || !rest.isBlank {
            let length = Int(rest.dropFirst(5).littleEndian(UInt32.self))
            let whole = rest.prefix(Self.headSize + length + Self.checksumSize)
            isWhole = whole.count == Self.headSize + length + Self.checksumSize && add(whole, isEmpty: length == 0)
            guard isWhole else { return }
            rest = rest[whole.endIndex...]
        }
    }

    static func data(of attribute: Chunk) -> Bytes { Bytes(attribute.dropFirst(headSize).dropLast(checksumSize)) }

    /// A stream of its own.
    static func joined(_ group: Group) -> Bytes {
        let ordered = group.sorted { $0.value.startIndex < $1.value.startIndex }
        return ordered.reduce(into: WinmailContents.signature + [1, 0] + standInSubject) { $0 += $1.value }
    }

    /// Returns false if there is no room for it.
    private mutating func add(_ whole: Chunk, isEmpty: Bool) -> Bool {
        guard !isEmpty, let attribute = Attribute(rawValue: whole.dropFirst().littleEndian(UInt32.self)) else {
            return true
        }
        guard attribute.isOfFile else {
            message[attribute] = whole
            return true
        }
        if files.isEmpty || attribute == .fileStart || files[files.count - 1][attribute] != nil {
            // One place is for the message's RTF.
            guard files.count < WinmailContents.mostFiles - 1 else { return false }
            files.append([:])
        }
        files[files.count - 1][attribute] = whole
        return true
    }
}

extension Collection<UInt8> {
    /// The number at its start. Bytes that it lacks count as zeros.
    func littleEndian<Number: FixedWidthInteger & UnsignedInteger>(_: Number.Type) -> Number {
        prefix(Number.bitWidth / 8).reversed().reduce(0) { $0 << 8 | Number($1) }
    }
}
