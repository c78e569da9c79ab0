internal import CICal
import Octets

/// A component that libical has parsed, valid for as long as the outermost one.
struct CalendarComponent {
    struct Property {
        fileprivate let pointer: OpaquePointer

        /// The value without its escapes.
        var text: String {
            guard let value = icalproperty_get_value(pointer) else { return "" }
            guard icalvalue_isa(value) == ICAL_TEXT_VALUE else { return copy(icalvalue_as_ical_string(value)) }
            return copy(icalvalue_get_text(value))
        }

        /// The whole property as iCalendar writes it.
        var lines: String { copy(icalproperty_as_ical_string(pointer)) }

        /// The name of an X- property.
        var name: String { copy(icalproperty_get_x_name(pointer)).uppercased() }

        func parameter(_ name: String) -> String {
            let value = copy(icalproperty_get_parameter_as_string(pointer, name))
            return value.utf8.filter { $0 != UInt8(ascii: "\"") }.text
        }

        /// The time as written, with no regard to its zone.
        var time: icaltimetype? {
            guard let value = icalproperty_get_value(pointer) else { return nil }
            return switch icalvalue_isa(value) {
            case ICAL_DATE_VALUE: icalvalue_get_date(value)
            case ICAL_DATETIME_VALUE: icalvalue_get_datetime(value)
            case ICAL_PERIOD_VALUE: icalvalue_get_period(value).start
            default: nil
            }
        }

        var duration: icaldurationtype? {
            guard let value = icalproperty_get_value(pointer), icalvalue_isa(value) == ICAL_DURATION_VALUE else {
                return nil
            }
            return icalvalue_get_duration(value)
        }

        private func copy(_ text: UnsafePointer<CChar>?) -> String {
            text.map { String(cString: $0).withAccentRunsBroken } ?? ""
        }
    }

    let pointer: OpaquePointer

    /// Returns nil if the text has no component.
    static func parse<Result>(_ text: String, then read: (CalendarComponent) -> Result) -> Result? {
        icalerror_set_errors_are_fatal(0)
        guard let root = icalparser_parse_string(text.lines.map(withOneEnd).joined(separator: "\n") + "\n") else {
            return nil
        }
        defer { icalcomponent_free(root) }
        return read(CalendarComponent(pointer: root))
    }

    /// libical drops a rule that has both COUNT and UNTIL, which would make a series look like one meeting.
    private static func withOneEnd(_ line: String) -> String {
        guard line.hasPrefix("RRULE:"), line.chunk.find("UNTIL=".bytes) != nil else { return line }
        return "RRULE:"
            + line.dropFirst("RRULE:".count).split(separator: ";").filter { !$0.hasPrefix("COUNT=") }.joined(
                separator: ";")
    }

    var kind: icalcomponent_kind { icalcomponent_isa(pointer) }

    var lines: String { icalcomponent_as_ical_string(pointer).map { String(cString: $0) } ?? "" }

    var children: [CalendarComponent] {
        guard let first = icalcomponent_get_first_component(pointer, ICAL_ANY_COMPONENT) else { return [] }
        return sequence(first: first) { _ in icalcomponent_get_next_component(pointer, ICAL_ANY_COMPONENT) }
            .map(CalendarComponent.init)
    }

    func all(_ kind: icalproperty_kind) -> [Property] {
        guard let first = icalcomponent_get_first_property(pointer, kind) else { return [] }
        return sequence(first: first) { _ in icalcomponent_get_next_property(pointer, kind) }.map(Property.init)
    }

    func first(_ kind: icalproperty_kind) -> Property? {
        icalcomponent_get_first_property(pointer, kind).map(Property.init)
    }

    func text(_ kind: icalproperty_kind) -> String { first(kind)?.text ?? "" }
}
