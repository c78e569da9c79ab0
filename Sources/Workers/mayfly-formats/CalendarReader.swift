internal import CICal
import Octets
import WorkerProtocol

/// Picks out of an iCalendar file (RFC 5545) what a user wants to know of each entry.
enum CalendarReader {
    private static let answers = [
        "ACCEPTED": "accepted", "DECLINED": "declined", "TENTATIVE": "tentative", "DELEGATED": "delegated",
    ]

    /// Google and Microsoft have their own names for CONFERENCE (RFC 7986).
    private static let vendorLinks: Set = ["X-GOOGLE-CONFERENCE", "X-MICROSOFT-SKYPETEAMSMEETINGURL"]

    static func entries(in text: String) -> EntryList {
        CalendarComponent.parse(text) { root in
            var list = EntryList()
            let clock = CalendarClock()
            for calendar in root.kind == ICAL_XROOT_COMPONENT ? root.children : [root] {
                clock.enter(calendar)
                let method = calendar.text(ICAL_METHOD_PROPERTY).uppercased()
                let components = ([calendar] + calendar.children).filter {
                    $0.kind == ICAL_VEVENT_COMPONENT || $0.kind == ICAL_VTODO_COMPONENT
                }
                let room = EntryList.longest - list.entries.count
                list.entries += components.prefix(room).map { entry($0, method: method, clock) }
                if components.count > room { list.hasMore = true }
            }
            return list
        } ?? EntryList()
    }

    /// The first event stands for the whole series.
    static func invitation(in text: String) -> Invitation? {
        CalendarComponent.parse(text) { root -> Invitation? in
            let calendar = root.kind == ICAL_XROOT_COMPONENT ? root.children.first ?? root : root
            guard calendar.text(ICAL_METHOD_PROPERTY).uppercased() == "REQUEST",
                let event = calendar.children.first(where: { $0.kind == ICAL_VEVENT_COMPONENT }),
                let organizer = event.first(ICAL_ORGANIZER_PROPERTY)
            else { return nil }
            var invitation = Invitation()
            invitation.organizer = address(of: organizer)
            invitation.summary = event.text(ICAL_SUMMARY_PROPERTY)
            invitation.attendees = event.all(ICAL_ATTENDEE_PROPERTY).map(address(of:))
            invitation.zones = calendar.children.filter { $0.kind == ICAL_VTIMEZONE_COMPONENT }.map(\.lines).joined()
            let kinds = [
                ICAL_UID_PROPERTY, ICAL_SEQUENCE_PROPERTY, ICAL_RECURRENCEID_PROPERTY, ICAL_ORGANIZER_PROPERTY,
                ICAL_SUMMARY_PROPERTY, ICAL_DTSTART_PROPERTY, ICAL_DTEND_PROPERTY,
            ]
            invitation.identity = kinds.compactMap { event.first($0)?.lines }.joined()
            return invitation
        } ?? nil
    }

    private static func entry(_ component: CalendarComponent, method: String, _ clock: CalendarClock) -> CalendarEntry {
        func listed(_ kind: icalproperty_kind) -> [CalendarComponent.Property] {
            Array(component.all(kind).prefix(CalendarEntry.longestList + 1))
        }
        var entry = CalendarEntry(purpose(of: component, method: method))
        entry.summary = component.text(ICAL_SUMMARY_PROPERTY)
        entry.location = component.text(ICAL_LOCATION_PROPERTY)
        let vendors = component.all(ICAL_X_PROPERTY).filter { vendorLinks.contains($0.name) }
        let links = component.all(ICAL_CONFERENCE_PROPERTY) + vendors + component.all(ICAL_URL_PROPERTY)
        entry.link = links.map(\.text).distinct.joined(separator: " ")
        let details = [component.text(ICAL_COMMENT_PROPERTY), component.text(ICAL_DESCRIPTION_PROPERTY)]
        entry.details = details.filter { !$0.isEmpty }.joined(separator: "\n")
        entry.organizer = component.first(ICAL_ORGANIZER_PROPERTY).map(person) ?? ""
        entry.attendees = listed(ICAL_ATTENDEE_PROPERTY).map(person)
        (entry.start, entry.end) = span(of: component, clock)
        entry.due = clock.time(of: component.first(ICAL_DUE_PROPERTY))
        entry.occurrence = clock.time(of: component.first(ICAL_RECURRENCEID_PROPERTY))
        entry.coversLaterOnes =
            component.first(ICAL_RECURRENCEID_PROPERTY)?.parameter("RANGE").uppercased() == "THISANDFUTURE"
        entry.addedDates = listed(ICAL_RDATE_PROPERTY).compactMap { clock.time(of: $0) }
        entry.leftOutDates = listed(ICAL_EXDATE_PROPERTY).compactMap { clock.time(of: $0) }
        if let rule = component.first(ICAL_RRULE_PROPERTY).map({ RepetitionRule($0.text) }) {
            entry.repetition = rule.words
            entry.repeatsUntil = rule.until.flatMap {
                clock.time(icaltime_from_string($0), in: entry.start?.zone ?? "")
            }
        }
        return entry
    }

    /// The methods are those of RFC 5546.
    private static func purpose(of component: CalendarComponent, method: String) -> CalendarEntry.Purpose {
        if method == "CANCEL" || component.text(ICAL_STATUS_PROPERTY).uppercased() == "CANCELLED" {
            return .cancellation
        }
        switch method {
        case "REPLY", "DECLINECOUNTER": return .answer
        case "COUNTER": return .proposal
        case _ where component.kind == ICAL_VTODO_COMPONENT: return .task
        case "REQUEST", "ADD": return .invitation
        default: return .event
        }
    }

    private static func span(of component: CalendarComponent, _ clock: CalendarClock) -> (EntryTime?, EntryTime?) {
        var start = clock.time(of: component.first(ICAL_DTSTART_PROPERTY))
        var end = clock.time(of: component.first(ICAL_DTEND_PROPERTY))
        if end == nil, let start, let duration = component.first(ICAL_DURATION_PROPERTY)?.duration {
            end = clock.time(duration, after: start)
        }
        // Outlook writes whole days from midnight to midnight in the organizer's zone.
        let isAllDay = component.all(ICAL_X_PROPERTY).contains {
            $0.name == "X-MICROSOFT-CDO-ALLDAYEVENT" && $0.text.uppercased() == "TRUE"
        }
        if isAllDay, start?.written.isMultiple(of: 86400) == true {
            (start, end) = (start.map(CalendarClock.day), end.map(CalendarClock.day))
        }
        return (start, end)
    }

    private static func address(of property: CalendarComponent.Property) -> String {
        let link = property.text.chunk
        return link.dropFirst(link.starts(caseless: "mailto:") ? "mailto:".utf8.count : 0).text
    }

    private static func person(_ property: CalendarComponent.Property) -> String {
        let address = address(of: property)
        let name = property.parameter("CN")
        let mailbox = name.isEmpty || name == address ? address : "\(name) <\(address)>"
        return answers[property.parameter("PARTSTAT").uppercased()].map { "\(mailbox) (\($0))" } ?? mailbox
    }
}
