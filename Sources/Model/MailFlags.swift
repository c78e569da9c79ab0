/// The flags of a message that a maildir and an IMAP server have in common.
public struct MailFlags: OptionSet, Hashable, Sendable {
    public static let draft: MailFlags = MailFlags(rawValue: 1)
    public static let flagged: MailFlags = MailFlags(rawValue: 2)
    public static let answered: MailFlags = MailFlags(rawValue: 4)
    public static let seen: MailFlags = MailFlags(rawValue: 8)
    /// This flag is only ever read from a server: a reader's T is no order to delete.
    public static let deleted: MailFlags = MailFlags(rawValue: 16)

    private static let spellings: [(flag: MailFlags, letter: Character, word: String)] = [
        (.draft, "D", "\\DRAFT"), (.flagged, "F", "\\FLAGGED"), (.answered, "R", "\\ANSWERED"), (.seen, "S", "\\SEEN"),
        (.deleted, "T", "\\DELETED"),
    ]

    public let rawValue: Int

    public init(rawValue: Int) { self.rawValue = rawValue }

    /// Reads the flags from the end of a file's name.
    public init(letters: String) {
        self = Self.spellings.reduce([]) { letters.contains($1.letter) && $1.flag != .deleted ? $0.union($1.flag) : $0 }
    }

    /// - Parameter words: in upper case.
    public init(words: [String]) {
        self = Self.spellings.reduce([]) { words.contains($1.word) ? $0.union($1.flag) : $0 }
    }

    public var letters: String { String(Self.spellings.filter { contains($0.flag) }.map(\.letter)) }
    public var words: [String] { Self.spellings.filter { contains($0.flag) }.map(\.word) }
}
