import Octets

/// A recurrence rule (RFC 5545 3.3.10), as libical has checked it and written it out again.
struct RepetitionRule {
    private static let units = [
        "SECONDLY": "second", "MINUTELY": "minute", "HOURLY": "hour", "DAILY": "day", "WEEKLY": "week",
        "MONTHLY": "month", "YEARLY": "year",
    ]
    private static let weekdays = [
        "MO": "Monday", "TU": "Tuesday", "WE": "Wednesday", "TH": "Thursday", "FR": "Friday", "SA": "Saturday",
        "SU": "Sunday",
    ]
    private static let months = "January February March April May June July August September October November December"
        .words
    private static let worded: Set = [
        "FREQ", "INTERVAL", "COUNT", "UNTIL", "WKST", "BYDAY", "BYMONTHDAY", "BYMONTH", "BYSETPOS",
    ]

    private var values: [String: [String]] = [:]

    init(_ text: String) {
        for setting in text.split(separator: ";") {
            let sides = setting.split(separator: "=", maxSplits: 1)
            if sides.count == 2 { values[String(sides[0])] = sides[1].words }
        }
    }

    var until: String? { values["UNTIL"]?.first }

    /// Whether it is like the rules for summer time, which name one day in a year.
    var isOnceAYear: Bool {
        // "The Sunday among these seven days" is usual.
        let lists: Set = ["BYMONTHDAY", "BYYEARDAY"]
        let isNarrow = values.allSatisfy { $1.count <= (lists.contains($0) ? 7 : 1) }
        let hasDays = values["BYMONTH"] != nil || values["BYYEARDAY"] != nil || values["BYDAY"] == nil
        return values["FREQ"] == ["YEARLY"] && values["RSCALE"] == nil && isNarrow && hasDays
    }

    /// Such as "every 2 weeks on Monday, Thursday, 10 times". What has no words here is given as it was written.
    var words: String {
        guard let unit = values["FREQ"]?.first.flatMap({ Self.units[$0] }) else { return "" }
        let interval = numbers("INTERVAL").first ?? 1
        var words = interval == 1 ? "every \(unit)" : "every \(interval.counting(unit))"
        func add(_ lead: String, _ list: [String]) {
            if !list.isEmpty { words += " \(lead) \(list.joined(separator: ", "))" }
        }
        let places = numbers("BYSETPOS").map(Self.ordinal)
        add("on the", places)
        add(places.isEmpty ? "on" : "of", values["BYDAY", default: []].map(Self.weekday))
        add("on the", numbers("BYMONTHDAY").map { "\(Self.ordinal($0)) day" })
        add("in", values["BYMONTH", default: []].map(Self.month))
        let others = values.filter { !Self.worded.contains($0.key) }
        add("with", others.map { "\($0)=\($1.joined(separator: ","))" }.sorted())
        return numbers("COUNT").first.map { "\(words), \($0.counting("time"))" } ?? words
    }

    private func numbers(_ name: String) -> [Int] { values[name, default: []].compactMap { Int32($0).map(Int.init) } }

    private static func month(_ number: String) -> String {
        Int(number).flatMap { (1...12).contains($0) ? months[$0 - 1] : nil } ?? number
    }

    private static func weekday(_ code: String) -> String {
        guard let name = weekdays[String(code.suffix(2))] else { return code }
        return Int32(code.dropLast(2)).map { "the \(ordinal(Int($0))) \(name)" } ?? name
    }

    private static func ordinal(_ number: Int) -> String {
        if number < 0 { return number == -1 ? "last" : "\(ordinal(-number)) last" }
        let ending = (11...13).contains(number % 100) ? nil : [1: "st", 2: "nd", 3: "rd"][number % 10]
        return "\(number)\(ending ?? "th")"
    }
}
