import Octets

/// What a winmail.dat holds.
public struct WinmailContents: Wire {
    public static let signature: Bytes = [0x78, 0x9F, 0x3E, 0x22]
    public static let mostFiles: Int = 500

    /// Forms of its message. Each is empty if it is missing.
    public var text: String = ""
    public var html: Bytes = []
    public var htmlCharset: String?
    public var files: [NamedBytes] = []
    public var meeting: CalendarEntry?
    /// `isWhole` is false if some of it was damaged, or past a limit.
    public var isWhole: Bool = true

    public init() {}

    public func write(to bytes: inout Bytes) {
        text.write(to: &bytes)
        html.write(to: &bytes)
        htmlCharset.write(to: &bytes)
        bytes.append(values: files)
        meeting.write(to: &bytes)
        bytes.append(flag: isWhole)
    }

    public init(from reader: inout ByteReader) throws {
        text = try reader.value()
        html = try reader.value()
        htmlCharset = try String?(from: &reader)
        files = try reader.values(atMost: Self.mostFiles)
        meeting = try CalendarEntry?(from: &reader)
        isWhole = try reader.flag()
    }
}

/// What an S/MIME file holds. No signature has been looked at.
public struct SMIMEContents: Wire {
    public enum Kind: UInt8, Sendable {
        case signed, encrypted
        /// The file holds only certificates or a signature.
        case empty
        case unreadable
    }

    public let kind: Kind
    /// `bytes` is empty unless it is signed.
    public let bytes: Bytes

    public init(_ kind: Kind, bytes: Bytes = []) {
        self.kind = kind
        self.bytes = bytes
    }

    public func write(to output: inout Bytes) {
        output.append(kind.rawValue)
        bytes.write(to: &output)
    }

    public init(from reader: inout ByteReader) throws {
        kind = try reader.choice()
        bytes = try reader.value()
    }
}
