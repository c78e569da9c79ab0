import Octets

/// The marks that mailers put before a Subject.
public enum Subjects {
    /// "Re" as mailers translate it.
    private static let replyMarks: Set<String> = [
        "re", "aw", "sv", "vs", "antw", "odp", "res", "rif", "r", "ynt", "vá", "atb", "απ", "σχετ", "отв", "ответ",
        "回复", "回覆", "答复", "返信", "회신",
    ]
    private static let longestMark = 12
    private static let longestTag = 60

    public static func reply(to subject: String) -> String { "Re: \(bare(subject).text)".trimmed }

    public static func forward(of subject: String) -> String {
        subject.chunk.starts(caseless: "fwd:") ? subject : "Fwd: \(subject)".trimmed
    }

    /// Without its marks of a reply, also those after a list's [tag].
    public static func bare(_ subject: String) -> (text: String, isReply: Bool) {
        var rest = subject.drop(while: \.isWhitespace)
        var tag: Substring?
        var isReply = false
        while true {
            if let after = afterMark(rest) {
                rest = after
                isReply = true
            } else if let found = leadingTag(of: rest), (tag ?? found) == found {
                tag = found
                rest = rest[found.endIndex...].drop(while: \.isWhitespace)
            } else {
                return (isReply ? "\(tag ?? "") \(rest)".trimmed : subject.trimmed, isReply)
            }
        }
    }

    /// A mark may have a count, as in "Re[2]:", and a blank before its colon.
    private static func afterMark(_ text: Substring) -> Substring? {
        guard let colon = text.prefix(longestMark).firstIndex(where: { $0 == ":" || $0 == "：" }) else { return nil }
        let word = text.prefix(while: \.isLetter)
        let count = text[word.endIndex..<colon].trimmed
        let isCount = count.isEmpty || ("[(^".contains(count.prefix(1)) && !count.contains(where: \.isLetter))
        guard isCount, replyMarks.contains(word.lowercased()) else { return nil }
        return text[colon...].dropFirst().drop(while: \.isWhitespace)
    }

    private static func leadingTag(of text: Substring) -> Substring? {
        guard text.first == "[", let end = text.prefix(longestTag).firstIndex(of: "]") else { return nil }
        return text[...end]
    }
}
