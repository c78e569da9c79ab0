import Octets

/// A date as RFC 5322 3.3 has it and nearly every mailer writes it, which needs no parser.
enum OrdinaryDate {
    private static let weekdays = ["Mon,", "Tue,", "Wed,", "Thu,", "Fri,", "Sat,", "Sun,"].map(\.chunk)
    private static let months = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".words.map(\.chunk)
    private static let monthLengths = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]
    /// In which every fourth is a leap year.
    private static let years = 1970...2099

    /// Such as "Tue, 3 Mar 2026 10:15:00 +0100 (CET)". Nil for any other form.
    static func read(_ value: Chunk) -> Seconds? {
        var words = value.split(separator: ASCII.space)[...]
        if let first = words.first, weekdays.contains(first) { words.removeFirst() }
        if let last = words.last, isZoneName(last) { words.removeLast() }
        guard words.count == 5 else { return nil }
        let word = { words[words.startIndex + $0] }
        guard let days = days(day: word(0), month: word(1), year: word(2)), let time = seconds(ofTime: word(3)),
            let offset = seconds(ofZone: word(4))
        else { return nil }
        return days * 86400 + time - offset
    }

    private static func isZoneName(_ word: Chunk) -> Bool {
        let isUpperCase = word.dropFirst().dropLast().allSatisfy { $0 != $0.lowercased }
        return word.first == UInt8(ascii: "(") && word.last == UInt8(ascii: ")") && isUpperCase
    }

    /// Since 1970 began.
    private static func days(day: Chunk, month: Chunk, year: Chunk) -> Int? {
        guard let month = months.firstIndex(of: month), let year = number(year, digits: 4...4, in: years) else {
            return nil
        }
        let leapDay = year.isMultiple(of: 4) ? 1 : 0
        let length = monthLengths[month] + (month == 1 ? leapDay : 0)
        guard let day = number(day, digits: 1...2, in: 1...length) else { return nil }
        let beforeYear = (year - 1970) * 365 + (year - 1969) / 4
        let beforeMonth = monthLengths[..<month].reduce(0, +) + (month > 1 ? leapDay : 0)
        return beforeYear + beforeMonth + day - 1
    }

    private static func seconds(ofTime time: Chunk) -> Int? {
        let pieces = time.split(separator: UInt8(ascii: ":"), omittingEmptySubsequences: false)
        guard pieces.count == 3, let hour = number(pieces[0], in: 0...23), let minute = number(pieces[1], in: 0...59),
            let second = number(pieces[2], in: 0...59)
        else { return nil }
        return hour * 3600 + minute * 60 + second
    }

    private static func seconds(ofZone zone: Chunk) -> Int? {
        if zone.elementsEqual("GMT".utf8) { return 0 }
        let isWest = zone.first == UInt8(ascii: "-")
        guard isWest || zone.first == UInt8(ascii: "+"), let hours = number(zone.dropFirst().prefix(2), in: 0...14),
            let minutes = number(zone.dropFirst(3), in: 0...59)
        else { return nil }
        return (isWest ? -1 : 1) * (hours * 3600 + minutes * 60)
    }

    private static func number(_ word: Chunk, digits: ClosedRange<Int> = 2...2, in range: ClosedRange<Int>) -> Int? {
        let zero = UInt8(ascii: "0")
        guard digits.contains(word.count), word.allSatisfy({ $0 &- zero < 10 }) else { return nil }
        let number = word.reduce(0) { $0 * 10 + Int($1 - zero) }
        return range.contains(number) ? number : nil
    }
}
