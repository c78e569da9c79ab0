import Octets

/// The "From " line that an mbox or a delivery agent puts before a mail.
public enum MboxLine {
    /// Whether it is one in full, with a sender and a date, and so cannot be a sentence that starts with "From".
    public static func isGenuine(_ line: Chunk) -> Bool {
        guard line.starts(with: "From ".utf8), line.count <= 1024 else { return false }
        let words = line.dropFirst(5).split(whereSeparator: \.isSpace)
        // A bounce has no sender.
        return DateWords.areDate(words.dropFirst()) || DateWords.areDate(words[...])
    }

    /// The line to put outside an envelope: this one if it holds only an address and a date, or else one of ours.
    public static func outer(for line: Chunk) -> Chunk {
        guard !line.isEmpty else { return [] }
        let sender = line.dropFirst(5).prefix { !$0.isSpace }
        let isAddress = sender.contains(UInt8(ascii: "@")) || sender == "MAILER-DAEMON".chunk
        return isGenuine(line) && isAddress ? line : "From MAILER-DAEMON Thu Jan  1 00:00:00 1970\n".chunk
    }

    /// The same line from nobody. MAILER-DAEMON would have procmail take every mail for a bounce.
    public static func withoutSender(_ line: Chunk) -> Chunk {
        line.isEmpty ? [] : ("From sealed@mayfly.invalid".bytes + line.dropFirst(5).drop { !$0.isSpace })[...]
    }
}

/// Tells a date and time, as mail writes them, from other words.
public enum DateWords {
    private static let months: Set<String> = Set("jan feb mar apr may jun jul aug sep oct nov dec".words)
    private static let others: Set<String> = Set(
        "mon tue wed thu fri sat sun ut utc gmt est edt cst cdt mst mdt pst pdt cet cest".words)

    /// A month, a day, a year and a time, and nothing else but a weekday and a zone.
    public static func areDate(_ words: ArraySlice<Chunk>) -> Bool {
        guard words.count <= 7 else { return false }
        let shapes = words.map(shape)
        let count = { (wanted: Set<String>) in shapes.count(where: wanted.contains) }
        let required = [count(months), count(["0", "00"]), count(["0000"]), count(["00:00", "00:00:00"])]
        let optional = count(others) + min(count(["+0000", "-0000"]), 1)
        return required == [1, 1, 1, 1] && required.count + optional == shapes.count
    }

    /// Returns the word in lower case, with 0 for each digit, and without the marks that stand around a word.
    private static func shape(_ word: Chunk) -> String {
        let bare = word.filter { !",()".utf8.contains($0) }
        return bare.map { (0x30...0x39).contains($0) ? 0x30 : $0.lowercased }.text
    }
}
