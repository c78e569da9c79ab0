import Glibc
import Octets

public enum Clock {
    public static var microseconds: Int {
        var now = timespec()
        clock_gettime(CLOCK_REALTIME, &now)
        return now.tv_sec * 1_000_000 + now.tv_nsec / 1000
    }

    public static var milliseconds: Int { microseconds / 1000 }
    /// This clock is for time limits: setting the clock does not move it, nor does the machine's sleep.
    public static var uptimeMilliseconds: Int {
        var now = timespec()
        clock_gettime(CLOCK_MONOTONIC, &now)
        return now.tv_sec * 1000 + now.tv_nsec / 1_000_000
    }

    public static var now: Seconds { microseconds / 1_000_000 }

    public static func sleep(milliseconds: Int) {
        var left = timespec(tv_sec: milliseconds / 1000, tv_nsec: milliseconds % 1000 * 1_000_000)
        var wanted = left
        while nanosleep(&wanted, &left) == -1, errno == EINTR { wanted = left }
    }

    /// `format` is strftime(3)'s. Names of days and months are English, as mail wants them.
    public static func format(_ time: Seconds, _ format: String, utc: Bool = false) -> String {
        var time = time
        var fields = tm()
        guard (utc ? gmtime_r(&time, &fields) : localtime_r(&time, &fields)) != nil else { return "" }
        return String(unsafeUninitializedCapacity: 64) { buffer in
            buffer.withMemoryRebound(to: CChar.self) { text in
                text.baseAddress.map { strftime($0, text.count, format, &fields) } ?? 0
            }
        }
    }

    /// When a day starts in the local zone. A month or a day past its range counts on into the next.
    public static func start(year: Int, month: Int, day: Int, utc: Bool = false) -> Seconds {
        var fields = tm()
        fields.tm_year = Int32(clamping: year - 1900)
        fields.tm_mon = Int32(clamping: month - 1)
        fields.tm_mday = Int32(clamping: day)
        fields.tm_isdst = -1
        return utc ? timegm(&fields) : mktime(&fields)
    }

    public static func day(_ time: Seconds) -> String { format(time, "%Y-%m-%d") }
    public static func minute(_ time: Seconds) -> String { format(time, "%Y-%m-%d %H:%M") }
    public static func iso8601(_ time: Seconds) -> String { format(time, "%Y-%m-%dT%H:%M:%SZ", utc: true) }

    /// The seconds in a span such as "90s", "15m", "8h", "7d" or "2w", up to a century.
    public static func parseSpan(_ text: String) -> Int? {
        let units: [Character: Int] = ["s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604_800]
        guard let unit = text.lowercased().last.flatMap({ units[$0] }), let count = UInt32(text.dropLast().trimmed),
            count > 0, Int(count) * unit <= 36525 * 86400
        else { return nil }
        return Int(count) * unit
    }

    public static let spanHint: String = "give a number and a unit, such as 90s, 15m, 8h, 7d or 2w"
}
