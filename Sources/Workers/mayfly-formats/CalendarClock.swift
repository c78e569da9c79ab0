internal import CICal
import Glibc
import Octets
import WorkerProtocol

/// Works out which instant each time in one file stands for.
///
/// libical lists every change of a zone's clocks from its first year on, and again whenever it is asked about a later
/// year. So each zone is asked about the last year first, and one file may have only so much listed.
final class CalendarClock {
    private static let lastYear: Int32 = 2099

    private var calendar: CalendarComponent?
    private var zones: [String: OpaquePointer?] = [:]
    private var zonesLeft = 20
    /// A zone from Outlook has two rules, which start in 1601. One from Apple has thirty short ones.
    private var ruleYearsLeft = 20_000

    /// The zones that it defines count from now on.
    func enter(_ calendar: CalendarComponent) {
        self.calendar = calendar
        zones = [:]
    }

    static func day(of time: EntryTime) -> EntryTime {
        var day = EntryTime(written: time.written)
        day.isDay = true
        return day
    }

    func time(of property: CalendarComponent.Property?) -> EntryTime? {
        guard let property, let figures = property.time else { return nil }
        return time(figures, in: property.parameter("TZID"))
    }

    /// Returns nil if there is no such date.
    func time(_ figures: icaltimetype, in zone: String) -> EntryTime? {
        guard let written = Self.seconds(of: figures) else { return nil }
        if figures.is_date != 0 { return Self.day(of: EntryTime(written: written)) }
        return time(written: written, in: icaltime_is_utc(figures) != 0 ? "UTC" : zone)
    }

    /// Days go by the calendar and hours by the clock, which differ when summer time starts (RFC 5545 3.3.6).
    func time(_ duration: icaldurationtype, after start: EntryTime) -> EntryTime? {
        let days = (Int(duration.weeks) * 7 + Int(duration.days)) * 86400
        let seconds = Int(duration.hours) * 3600 + Int(duration.minutes) * 60 + Int(duration.seconds)
        guard duration.is_neg == 0, EntryTime.possible.contains(start.written + days) else { return nil }
        var end = time(written: start.written + days, in: start.zone)
        end.written += seconds
        end.instant? += seconds
        end.isDay = start.isDay
        return end.isPossible ? end : nil
    }

    private func time(written: Seconds, in name: String) -> EntryTime {
        var time = EntryTime(written: written)
        time.zone = name
        var figures = icaltime_from_timet_with_zone(written, 0, nil)
        // Outlook calls London time GMT, and then defines it.
        let isDefined = calendar.flatMap { icalcomponent_get_timezone($0.pointer, name) } != nil
        if ["UTC", "Z"].contains(name) || (name == "GMT" && !isDefined) { time.instant = written }
        guard time.instant == nil, !name.isEmpty, figures.year <= Self.lastYear, let zone = zone(named: name) else {
            return time
        }
        time.instant = written - Int(icaltimezone_get_utc_offset(zone, &figures, nil))
        return time
    }

    private static func seconds(of figures: icaltimetype) -> Seconds? {
        guard (1...9999).contains(figures.year), (1...12).contains(figures.month),
            (1...icaltime_days_in_month(figures.month, figures.year)).contains(figures.day)
        else { return nil }
        var fields = tm()
        (fields.tm_year, fields.tm_mon, fields.tm_mday) = (figures.year - 1900, figures.month - 1, figures.day)
        let midnight = timegm(&fields)
        guard figures.is_date == 0 else { return midnight }
        guard (0...24).contains(figures.hour), (0...59).contains(figures.minute), (0...60).contains(figures.second)
        else { return nil }
        return midnight + Int(figures.hour * 3600 + figures.minute * 60 + figures.second)
    }

    private func zone(named name: String) -> OpaquePointer? {
        if let known = zones[name] { return known }
        guard zonesLeft > 0 else { return nil }
        zonesLeft -= 1
        let zone = definedZone(named: name) ?? Self.systemZone(named: WindowsNames.zone(for: name) ?? name)
        zones[name] = .some(zone)
        var horizon = icaltime_from_day_of_year(1, Self.lastYear)
        if let zone { _ = icaltimezone_get_utc_offset(zone, &horizon, nil) }
        return zone
    }

    private func definedZone(named name: String) -> OpaquePointer? {
        guard let calendar, let zone = icalcomponent_get_timezone(calendar.pointer, name),
            let definition = icaltimezone_get_component(zone)
        else { return nil }
        let periods = CalendarComponent(pointer: definition).children
        // libical takes a zone with no sound period for UTC.
        let needed = [ICAL_DTSTART_PROPERTY, ICAL_TZOFFSETTO_PROPERTY]
        guard !periods.isEmpty, periods.allSatisfy({ period in needed.allSatisfy { period.first($0) != nil } }) else {
            return nil
        }
        for period in periods {
            let firstYear = period.first(ICAL_DTSTART_PROPERTY)?.time?.year ?? 0
            for rule in period.all(ICAL_RRULE_PROPERTY) {
                ruleYearsLeft -= max(Int(Self.lastYear) - Int(firstYear), 100)
                guard ruleYearsLeft >= 0, RepetitionRule(rule.text).isOnceAYear else { return nil }
            }
        }
        return zone
    }

    /// Some programs put a prefix of their own first, as in "/mozilla.org/20050126_1/Europe/Berlin".
    private static func systemZone(named name: String) -> OpaquePointer? {
        let steps = name.split(separator: "/").suffix(3)
        let paths = steps.indices.map { steps[$0...].joined(separator: "/") }.filter { !$0.contains(".") }
        return paths.lazy.compactMap { icaltimezone_get_builtin_timezone($0) }.first
    }
}
