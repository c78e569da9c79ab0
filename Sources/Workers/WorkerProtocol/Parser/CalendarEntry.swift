import Octets

/// The first entries of a calendar.
public struct EntryList: Wire {
    /// More would be a whole diary, and push the mail's text out of sight.
    public static let longest: Int = 20

    public var entries: [CalendarEntry] = []
    public var hasMore: Bool = false

    public init() {}

    public func write(to bytes: inout Bytes) {
        bytes.append(values: entries)
        bytes.append(flag: hasMore)
    }

    public init(from reader: inout ByteReader) throws {
        entries = try reader.values(atMost: Self.longest)
        hasMore = try reader.flag()
    }
}

/// An event or a task. A text that it lacks is empty.
public struct CalendarEntry: Wire {
    public enum Purpose: UInt8, Sendable { case event, task, invitation, cancellation, answer, proposal }

    /// This limits the lists of people, and of dates that are added or left out. One more than this is passed on, to
    /// show that there are more.
    public static let longestList: Int = 50

    public var purpose: Purpose
    public var summary: String = ""
    public var location: String = ""
    /// The link by which to join the meeting.
    public var link: String = ""
    public var details: String = ""
    public var organizer: String = ""
    public var attendees: [String] = []
    public var start: EntryTime?
    public var end: EntryTime?
    public var due: EntryTime?
    /// The one occurrence of a series that it is about.
    public var occurrence: EntryTime?
    /// Whether it is about all later occurrences too.
    public var coversLaterOnes: Bool = false
    /// In words, without its last date.
    public var repetition: String = ""
    public var repeatsUntil: EntryTime?
    public var addedDates: [EntryTime] = []
    public var leftOutDates: [EntryTime] = []

    public init(_ purpose: Purpose) { self.purpose = purpose }

    public func write(to bytes: inout Bytes) {
        bytes.append(purpose.rawValue)
        for text in [summary, location, link, details, organizer, repetition] { text.write(to: &bytes) }
        for time in [start, end, due, occurrence, repeatsUntil] { time.write(to: &bytes) }
        bytes.append(values: attendees)
        bytes.append(values: addedDates)
        bytes.append(values: leftOutDates)
        bytes.append(flag: coversLaterOnes)
    }

    public init(from reader: inout ByteReader) throws {
        purpose = try reader.choice()
        for text in [\Self.summary, \.location, \.link, \.details, \.organizer, \.repetition] {
            self[keyPath: text] = try reader.value()
        }
        for time in [\Self.start, \.end, \.due, \.occurrence, \.repeatsUntil] {
            self[keyPath: time] = try EntryTime?(from: &reader)
        }
        attendees = try reader.values(atMost: Self.longestList + 1)
        addedDates = try reader.values(atMost: Self.longestList + 1)
        leftOutDates = try reader.values(atMost: Self.longestList + 1)
        coversLaterOnes = try reader.flag()
    }
}

/// A day or a time in a calendar.
public struct EntryTime: Wire, Equatable {
    /// The years 1 to 9999 and a margin, far from where arithmetic on a date could overflow.
    public static let possible: ClosedRange<Seconds> = -(1 << 36)...(1 << 38)

    /// The figures as they were written, counted as if they were in UTC.
    public var written: Seconds
    /// `instant` is nil for a day, and for a time whose zone is missing or unknown.
    public var instant: Seconds?
    public var isDay: Bool = false
    /// The zone as the calendar names it, if it does.
    public var zone: String = ""

    public init(written: Seconds, instant: Seconds? = nil) {
        self.written = written
        self.instant = instant
    }

    public var isPossible: Bool { Self.possible.contains(written) && Self.possible.contains(instant ?? 0) }

    public func write(to bytes: inout Bytes) {
        written.write(to: &bytes)
        instant.write(to: &bytes)
        bytes.append(flag: isDay)
        zone.write(to: &bytes)
    }

    public init(from reader: inout ByteReader) throws {
        written = try reader.value()
        instant = try Seconds?(from: &reader)
        isDay = try reader.flag()
        zone = try reader.value()
        guard isPossible else { throw MalformedWire() }
    }
}
