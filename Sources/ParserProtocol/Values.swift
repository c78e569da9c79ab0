import Octets

/// A field's name and its value, or a file's name and its start.
public struct NamedBytes: Wire {
    public let name: String
    public let bytes: Bytes

    public init(name: String, bytes: Bytes) {
        self.name = name
        self.bytes = bytes
    }

    public func write(to output: inout Bytes) {
        name.write(to: &output)
        bytes.write(to: &output)
    }

    public init(from reader: inout ByteReader) throws {
        name = try reader.value()
        bytes = try reader.value()
    }
}

/// A stretch of text in some charset.
public struct TextPiece: Wire {
    /// Only the first piece of a text names it.
    public let charset: String?
    public let bytes: Bytes
    public let isLast: Bool

    public init(charset: String?, bytes: Bytes, isLast: Bool) {
        self.charset = charset
        self.bytes = bytes
        self.isLast = isLast
    }

    public func write(to output: inout Bytes) {
        charset.write(to: &output)
        bytes.write(to: &output)
        output.append(flag: isLast)
    }

    public init(from reader: inout ByteReader) throws {
        charset = try reader.value()
        bytes = try reader.value()
        isLast = try reader.flag()
    }
}

/// A QR code with the light margin that scanners need.
public struct QRPicture: Wire {
    /// The largest code has 177 modules to a side.
    private static let mostRows = 200

    /// A square, with 1 for a dark module and 0 for a light one.
    public let rows: [Bytes]
    public let png: Bytes

    public init(rows: [Bytes], png: Bytes) {
        self.rows = rows
        self.png = png
    }

    public func write(to output: inout Bytes) {
        output.append(values: rows)
        png.write(to: &output)
    }

    public init(from reader: inout ByteReader) throws {
        let rows: [Bytes] = try reader.values(atMost: Self.mostRows)
        guard !rows.isEmpty, rows.allSatisfy({ $0.count == rows.count }) else { throw MalformedWire() }
        self.init(rows: rows, png: try reader.value())
    }
}
