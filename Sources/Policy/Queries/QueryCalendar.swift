import Octets

/// The dates of a query, in the user's zone. A date stands for all of its last unit: "dec" is a month, and "2h" an hour.
public struct QueryCalendar {
    /// A count is limited so that no arithmetic on it can overflow.
    private static let largestCount = 100_000
    private static let months = "january february march april may june july august september october november december"
        .words
    private static let weekdays = "sunday monday tuesday wednesday thursday friday saturday".words
    private static let numberWords = "this one two three four five six seven eight nine ten".words

    private let today: (year: Int, month: Int, day: Int, weekday: Int)
    private let now: Seconds
    private let start: (_ year: Int, _ month: Int, _ day: Int) -> Seconds

    /// - Parameters:
    ///   - today: as "2025-03-31-1", where the last number is the weekday and Sunday is 0.
    ///   - start: when a day starts. A month or a day past its range counts on into the next.
    public init(today: String, now: Seconds, start: @escaping (_ year: Int, _ month: Int, _ day: Int) -> Seconds) {
        let numbers = today.split(separator: "-").compactMap { Int($0) }
        self.today = numbers.count == 4 ? (numbers[0], numbers[1], numbers[2], numbers[3]) : (1970, 1, 1, 4)
        self.now = now
        self.start = start
    }

    /// Returns the time from the start of the first date to the end of the second. It is empty if they are the wrong
    /// way round.
    func range(_ text: String) -> Range<Seconds>? {
        let ends = text.split(separator: "..", omittingEmptySubsequences: false)
        guard ends.count <= 2, let first = ends.first, let last = ends.last else { return nil }
        let always = Seconds.min..<Seconds.max
        guard let from = first.isEmpty ? always : span(first) else { return nil }
        guard let to = last.isEmpty ? always : last == "!" ? from : span(last) else { return nil }
        return from.lowerBound..<max(from.lowerBound, to.upperBound)
    }

    private func span(_ text: Substring) -> Range<Seconds>? {
        if text.hasPrefix("@") { return UInt32(text.dropFirst()).map { Seconds($0)..<Seconds($0) + 1 } }
        let words = text.split { "_ ".contains($0) }
        guard let last = words.last, let time = timeOfDay(last.lowercased()) else { return date(words) }
        guard let day = words.count == 1 ? day(before: 0) : date(words.dropLast()) else { return nil }
        return day.lowerBound + time..<day.lowerBound + time + 60
    }

    private func date(_ words: [Substring]) -> Range<Seconds>? {
        if words.count == 1, !words[0].contains(where: \.isLetter) { return figures(words[0]) }
        // Digits and letters are words of their own, as in "2weeks" and "5-dec".
        let pieces = words.flatMap { $0.split(separator: "-") }.flatMap { word in
            let digits = word.prefix(while: \.isNumber)
            return [digits, word[digits.endIndex...]].filter { !$0.isEmpty }.map(String.init)
        }.filter { !["ago", "st", "nd", "rd", "th"].contains($0.lowercased()) }
        switch pieces.map({ $0.lowercased() }) {
        case ["today"], ["now"]: return day(before: 0)
        case ["yesterday"]: return day(before: 1)
        case let lowered:
            return weekday(lowered) ?? namedMonth(lowered)
                ?? (pieces.count == 2 ? relative(lowered[0], unit: pieces[1]) : nil)
        }
    }

    /// Reads 2025, 2025-03, 2025-03-31, 3/31/2025 or 31.3.2025. The last two may lack the year.
    private func figures(_ text: Substring) -> Range<Seconds>? {
        let separator = text.first { !$0.isNumber } ?? "-"
        let pieces = text.split(separator: separator, omittingEmptySubsequences: false)
        let numbers = pieces.compactMap { UInt16($0) }.map(Int.init)
        guard numbers.count == pieces.count, numbers.count <= 3 else { return nil }
        let third = numbers.dropFirst(2).first
        if pieces[0].count == 4 { return absolute(year: numbers[0], month: numbers.dropFirst().first, day: third) }
        guard numbers.count > 1, "/.".contains(separator) else { return nil }
        let (month, day) = separator == "/" ? (numbers[0], numbers[1]) : (numbers[1], numbers[0])
        return absolute(year: third.map { $0 < 100 ? $0 + 2000 : $0 }, month: month, day: day)
    }

    private func namedMonth(_ words: [String]) -> Range<Seconds>? {
        let numbers = words.compactMap { UInt16($0) }.map(Int.init)
        let (years, days) = (numbers.filter { $0 > 31 }, numbers.filter { $0 <= 31 })
        guard words.count == numbers.count + 1, years.count <= 1, days.count <= 1,
            let month = words.lazy.compactMap({ Self.index(of: $0, among: Self.months) }).first
        else { return nil }
        return absolute(year: years.first, month: month + 1, day: days.first)
    }

    /// With no year, it is the latest that has begun.
    private func absolute(year: Int?, month: Int?, day: Int?) -> Range<Seconds>? {
        let year = year ?? today.year - ((month ?? 1, day ?? 1) > (today.month, today.day) ? 1 : 0)
        guard let month else { return between(start(year, 1, 1), start(year + 1, 1, 1)) }
        guard (1...12).contains(month) else { return nil }
        let monthEnd = start(year, month + 1, 1)
        guard let day else { return between(start(year, month, 1), monthEnd) }
        guard day >= 1, start(year, month, day) < monthEnd else { return nil }
        return between(start(year, month, day), start(year, month, day + 1))
    }

    /// As in notmuch, it is never today.
    private func weekday(_ words: [String]) -> Range<Seconds>? {
        let named = words.drop { $0 == "last" }
        guard named.count == 1, let wanted = Self.index(of: named[named.startIndex], among: Self.weekdays) else {
            return nil
        }
        return day(before: (today.weekday - wanted + 6) % 7 + 1)
    }

    /// "last week" is all of that week, from Sunday as in notmuch, and "1 week" is the day that was a week ago.
    private func relative(_ number: String, unit written: String) -> Range<Seconds>? {
        let spelled = number == "last" ? 1 : Self.numberWords.firstIndex(of: number)
        guard let count = Int(number) ?? spelled, count <= Self.largestCount else { return nil }
        let isWhole = ["this", "last"].contains(number)
        let units = ["seconds", "secs", "minutes", "mins", "hours", "hrs", "days", "weeks", "months", "years"]
        switch written == "M" ? "months" : units.first(where: { $0.hasPrefix(written.lowercased()) }) {
        case "seconds", "secs": return clock(count, of: 1)
        case "minutes", "mins": return clock(count, of: 60)
        case "hours", "hrs": return clock(count, of: 3600)
        case "days": return day(before: count)
        case "weeks": return isWhole ? day(before: 7 * count + today.weekday, length: 7) : day(before: 7 * count)
        case "months" where isWhole:
            return between(start(today.year, today.month - count, 1), start(today.year, today.month - count + 1, 1))
        case "months": return day(before: 0, months: count)
        case "years":
            return isWhole
                ? absolute(year: today.year - count, month: nil, day: nil) : day(before: 0, months: 12 * count)
        default: return nil
        }
    }

    /// Returns the seconds since midnight of 17:30, 5:30pm, 5pm or noon.
    private func timeOfDay(_ word: String) -> Int? {
        if let named = ["midnight": 0, "noon": 12 * 3600][word] { return named }
        let half = ["am", "pm"].firstIndex(where: word.hasSuffix)
        let pieces = word.dropLast(half == nil ? 0 : 2).split(separator: ":", omittingEmptySubsequences: false)
        let numbers = pieces.compactMap { UInt8($0) }.map(Int.init)
        guard numbers.count == pieces.count, (half == nil ? 2...3 : 1...3).contains(numbers.count),
            numbers[0] < (half == nil ? 24 : 13), numbers.allSatisfy({ $0 < 60 })
        else { return nil }
        let hour = half.map { numbers[0] % 12 + 12 * $0 } ?? numbers[0]
        return zip([hour] + numbers.dropFirst(), [3600, 60, 1]).map(*).reduce(0, +)
    }

    private func clock(_ count: Int, of seconds: Int) -> Range<Seconds> {
        let first = now - (now - start(today.year, today.month, today.day)) % seconds - count * seconds
        return first..<first + seconds
    }

    private func day(before days: Int, months: Int = 0, length: Int = 1) -> Range<Seconds>? {
        let (month, day) = (today.month - months, today.day - days)
        return between(start(today.year, month, day), start(today.year, month, day + length))
    }

    private static func index(of word: String, among names: [String]) -> Int? {
        word.count < 3 ? nil : names.firstIndex { $0.hasPrefix(word) }
    }

    /// Returns nil for a day that a zone has skipped.
    private func between(_ first: Seconds, _ end: Seconds) -> Range<Seconds>? { first < end ? first..<end : nil }
}
