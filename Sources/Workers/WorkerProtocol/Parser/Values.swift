import Octets

/// A field's name and its value, a file's name and its start, or a charset's name and a text.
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

/// What a page of HTML says.
public struct HTMLPage: Wire {
    /// The page's words, with a line for each block.
    public var text: String = ""
    /// The same words in well-formed HTML that has only what a layout needs.
    public var markup: String = ""
    /// Where its links lead, and where its pictures come from.
    public var links: [String] = []
    public var pictures: [String] = []
    /// The label in its meta element.
    public var charset: String?

    /// A page with more of either is cut short in that list alone.
    public static let mostLinks: Int = 100_000

    public init() {}

    public func write(to output: inout Bytes) {
        text.write(to: &output)
        markup.write(to: &output)
        output.append(values: links)
        output.append(values: pictures)
        charset.write(to: &output)
    }

    public init(from reader: inout ByteReader) throws {
        text = try reader.value()
        markup = try reader.value()
        links = try reader.values(atMost: Self.mostLinks)
        pictures = try reader.values(atMost: Self.mostLinks)
        charset = try String?(from: &reader)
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
