import Octets

/// The dates of a query, in the user's zone.
public struct QueryCalendar {
    /// The limit is in days. Far from where arithmetic could overflow.
    private static let farthest = 1_000_000

    private let today: (year: Int, month: Int, day: Int)
    private let start: (_ year: Int, _ month: Int, _ day: Int) -> Seconds

    /// - Parameters:
    ///   - today: as 2025-03-31.
    ///   - start: when a day starts. A month or a day past its range counts on into the next.
    public init(today: String, start: @escaping (_ year: Int, _ month: Int, _ day: Int) -> Seconds) {
        let numbers = today.split(separator: "-").compactMap { Int($0) }
        self.today = numbers.count == 3 ? (numbers[0], numbers[1], numbers[2]) : (1970, 1, 1)
        self.start = start
    }

    /// Returns the time from the start of the first date to the end of the second. Empty if they are the wrong way
    /// round.
    func range(_ text: String) -> Range<Seconds>? {
        let ends = text.lowercased().split(separator: "..", omittingEmptySubsequences: false)
        guard ends.count <= 2, let first = ends.first, let last = ends.last else { return nil }
        let always = Seconds.min..<Seconds.max
        guard let from = first.isEmpty ? always : span(first) else { return nil }
        guard let to = last.isEmpty ? always : last == "!" ? from : span(last) else { return nil }
        return from.lowerBound..<max(from.lowerBound, to.upperBound)
    }

    private func span(_ text: Substring) -> Range<Seconds>? {
        switch text {
        case "today", "now": day(before: 0)
        case "yesterday": day(before: 1)
        case _ where text.hasPrefix("@"): UInt32(text.dropFirst()).map { Seconds($0)..<Seconds($0) + 1 }
        case _ where text.last?.isLetter == true: relative(text)
        default: absolute(text)
        }
    }

    private func absolute(_ text: Substring) -> Range<Seconds>? {
        let pieces = text.split(separator: "-", omittingEmptySubsequences: false)
        let numbers = pieces.compactMap { UInt16($0) }.map(Int.init)
        guard numbers.count == pieces.count, numbers.count <= 3, pieces[0].count == 4 else { return nil }
        let year = numbers[0]
        guard numbers.count > 1 else { return between(start(year, 1, 1), start(year + 1, 1, 1)) }
        let month = numbers[1]
        guard (1...12).contains(month) else { return nil }
        let monthEnd = start(year, month + 1, 1)
        guard numbers.count > 2 else { return between(start(year, month, 1), monthEnd) }
        let day = numbers[2]
        guard day >= 1, start(year, month, day) < monthEnd else { return nil }
        return between(start(year, month, day), start(year, month, day + 1))
    }

    /// The day that was so long ago, as "7d" or "2_weeks".
    private func relative(_ text: Substring) -> Range<Seconds>? {
        let digits = text.prefix(while: \.isNumber)
        let unit = text.dropFirst(digits.count).drop { "_- ".contains($0) }
        guard let count = Int(digits), count <= Self.farthest / 366, !unit.isEmpty else { return nil }
        if "days".hasPrefix(unit) { return day(before: count) }
        if "weeks".hasPrefix(unit) { return day(before: 7 * count) }
        if "months".hasPrefix(unit) { return day(before: 0, months: count) }
        return "years".hasPrefix(unit) ? day(before: 0, months: 12 * count) : nil
    }

    private func day(before days: Int, months: Int = 0) -> Range<Seconds>? {
        let (month, day) = (today.month - months, today.day - days)
        return between(start(today.year, month, day), start(today.year, month, day + 1))
    }

    /// Returns nil for a day that a zone has skipped.
    private func between(_ first: Seconds, _ end: Seconds) -> Range<Seconds>? { first < end ? first..<end : nil }
}
