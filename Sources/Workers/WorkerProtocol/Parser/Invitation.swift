import Octets

/// What an answer to an invitation needs of it (RFC 5546 3.2.3).
public struct Invitation: Wire {
    private static let mostAttendees = 10_000

    public var organizer: String = ""
    public var summary: String = ""
    /// The attendees' addresses.
    public var attendees: [String] = []
    /// The zones, and the properties that tell which event it is, as iCalendar's lines.
    public var zones: String = ""
    public var identity: String = ""

    public init() {}

    public func write(to bytes: inout Bytes) {
        for text in [organizer, summary, zones, identity] { text.write(to: &bytes) }
        bytes.append(values: attendees)
    }

    public init(from reader: inout ByteReader) throws {
        for text in [\Self.organizer, \.summary, \.zones, \.identity] { self[keyPath: text] = try reader.value() }
        attendees = try reader.values(atMost: Self.mostAttendees)
    }
}
