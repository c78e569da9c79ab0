import Octets

/// A MIME tree, flat: each part is followed by those inside it. Offsets are into the entity that was parsed.
public struct PartTable: Wire {
    /// The parser lists a part that is deeper than this, but none inside it.
    public static let deepest: Int = 64
    /// More than the limits on a mail let it have.
    public static let mostRows: Int = 25_000
    /// The parameters of a Content-Type that are passed on.
    public static let parameterNames: [String] = [
        "charset", "format", "delsp", "boundary", "protocol", "protected-headers", "hp-legacy-display",
    ]

    /// `rows` is empty if the entity is no MIME at all.
    public var rows: [PartRow]

    public init(rows: [PartRow]) { self.rows = rows }
    public func write(to bytes: inout Bytes) { bytes.append(values: rows) }
    public init(from reader: inout ByteReader) throws { rows = try reader.values(atMost: Self.mostRows) }
}

public struct PartRow: Wire {
    public enum Encoding: UInt8, Sendable { case identity, base64, quotedPrintable, uuencode }

    public enum Content: Sendable {
        case empty
        case leaf(Range<Int>, Encoding)
        /// `strayText` is whatever stands before the first part and after the last.
        case multipart(strayText: String)
        /// An attached message, whose body is the next row.
        case message(headerOffset: Int?)
    }

    public var depth: Int
    public var mediaType: String
    public var content: Content
    public var parameters: [String: String] = [:]
    public var fileName: String?
    public var isAttachment: Bool = false
    /// `headerOffset` is nil if it has no header field.
    public var headerOffset: Int?

    public init(depth: Int, mediaType: String, content: Content) {
        self.depth = depth
        self.mediaType = mediaType
        self.content = content
    }

    public func write(to bytes: inout Bytes) {
        depth.write(to: &bytes)
        mediaType.write(to: &bytes)
        content.write(to: &bytes)
        for name in PartTable.parameterNames { parameters[name].write(to: &bytes) }
        fileName.write(to: &bytes)
        bytes.append(flag: isAttachment)
        headerOffset.write(to: &bytes)
    }

    public init(from reader: inout ByteReader) throws {
        depth = try reader.value()
        mediaType = try reader.value()
        content = try reader.value()
        for name in PartTable.parameterNames {
            if let value = try String?(from: &reader) { parameters[name] = value }
        }
        fileName = try String?(from: &reader)
        isAttachment = try reader.flag()
        headerOffset = try Int?(from: &reader)
    }
}

extension PartRow.Content: Wire {
    private enum Tag: UInt8 { case empty, leaf, multipart, message }

    public func write(to bytes: inout Bytes) {
        switch self {
        case .empty:
            bytes.append(Tag.empty.rawValue)
        case .leaf(let range, let encoding):
            bytes.append(Tag.leaf.rawValue)
            range.lowerBound.write(to: &bytes)
            range.upperBound.write(to: &bytes)
            bytes.append(encoding.rawValue)
        case .multipart(let strayText):
            bytes.append(Tag.multipart.rawValue)
            strayText.write(to: &bytes)
        case .message(let headerOffset):
            bytes.append(Tag.message.rawValue)
            headerOffset.write(to: &bytes)
        }
    }

    public init(from reader: inout ByteReader) throws {
        switch try reader.choice() as Tag {
        case .empty:
            self = .empty
        case .leaf:
            let start: Int = try reader.value()
            let end: Int = try reader.value()
            guard start <= end else { throw MalformedWire() }
            self = .leaf(start..<end, try reader.choice())
        case .multipart:
            self = .multipart(strayText: try reader.value())
        case .message:
            self = .message(headerOffset: try Int?(from: &reader))
        }
    }
}
