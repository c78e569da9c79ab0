import Octets
import Platform
import WorkerProtocol

extension EntryList {
    func findings(showingTimes: Bool) -> [Unwrapper.Finding] {
        let limit = "the calendar is past the limit of \(Self.longest) entries shown"
        return entries.flatMap { $0.findings(showingTimes: showingTimes) } + (hasMore ? [.remark(limit)] : [])
    }
}

/// An entry in words, with its times in the local zone.
extension CalendarEntry {
    func findings(showingTimes: Bool) -> [Unwrapper.Finding] {
        let fields =
            [("What", summary)] + (showingTimes ? timeFields : [])
            + [("Where", location), ("Join", link), ("Organizer", organizer), ("Who", Self.list(attendees))]
        // One line each, so that no value can pose as another field.
        let lines = fields.filter { !$1.isEmpty }.map { "\($0): \($1.safeLine.trimmed)\n" }
        let more: [Unwrapper.Finding] = details.utf8.isBlank ? [] : [.repetition(Part(text: details.bytes))]
        return [.remark(title), .part(Part(text: lines.joined().bytes))] + more
    }

    private var title: String {
        switch purpose {
        case .event: "a calendar event"
        case .task: "a task"
        case .invitation: "an invitation"
        case .cancellation: "a cancellation: this event is cancelled"
        case .answer: "an answer to an invitation"
        case .proposal: "a proposal to change an event"
        }
    }

    private var timeFields: [(String, String)] {
        [
            ("When", span), ("Due", due?.words ?? ""), ("Repeats", repeats),
            ("Also on", Self.list(addedDates.map(\.words))), ("Not on", Self.list(leftOutDates.map(\.words))),
            coversLaterOnes
                ? (
                    "From",
                    occurrence.map { "the one of a series that was set for \($0.words), and all later ones" } ?? ""
                )
                : ("Only", occurrence.map { "the one of a series that was set for \($0.words)" } ?? ""),
        ]
    }

    private var span: String {
        guard let start else { return "" }
        if start.isDay {
            // The end is the day after the last (RFC 5545 3.6.1).
            let last = EntryTime(written: max((end?.written ?? 0) - 86400, start.written))
            return end == nil || last.day == start.day
                ? "\(start.day), all day" : "\(start.day) to \(last.day), all day"
        }
        guard let end, end != start else { return start.words }
        guard end.zoneWords == start.zoneWords, !end.isDay else { return "\(start.words) to \(end.words)" }
        let until = end.day == start.day ? end.minute : "\(end.day) \(end.minute)"
        return "\(start.day) \(start.minute) to \(until) \(start.zoneWords)"
    }

    private var repeats: String {
        guard !repetition.isEmpty else { return "" }
        let words = repetition + (repeatsUntil.map { ", until \($0.words)" } ?? "")
        // A Monday there may be a Sunday here, and summer time starts on other days.
        guard let start, !start.zone.isEmpty, EntryTime(written: start.written).minute != start.minute else {
            return words
        }
        return "\(words), going by the days and clocks of \(start.zone)"
    }

    private static func list(_ items: [String]) -> String {
        items.prefix(longestList).joined(separator: ", ") + (items.count > longestList ? ", and more" : "")
    }
}

extension EntryTime {
    fileprivate var day: String { formatted("%a %Y-%m-%d") }
    fileprivate var minute: String { formatted("%H:%M") }
    fileprivate var words: String { isDay ? day : "\(day) \(minute) \(zoneWords)" }

    fileprivate var zoneWords: String {
        if instant != nil { return formatted("%Z") }
        return zone.isEmpty ? "local time" : "in the unknown zone \"\(zone)\""
    }

    private func formatted(_ format: String) -> String {
        Clock.format(instant ?? written, format, utc: instant == nil)
    }
}
