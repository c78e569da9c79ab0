import Octets

/// Bounds on what GMime is given, each far above what real mail needs. Mail past one is still stored and can still
/// be opened; only its structure is not looked into.
public enum MailLimit {
    public static let headerSize: Int = 1 << 20
    /// What is held of a mail to find its parts, which leaves out the middle of each long one.
    public static let structureSize: Int = 64 << 20
    /// Text that is searched for armor is held whole.
    public static let armorSize: Int = structureSize
    static let parts = 2000
    /// Any of these may be a boundary, and so cost a part.
    static let dashLines = 10_000
    static let headerLines = 50_000
    /// GMime parses all of a message's address fields again for each one.
    static let addressFields = 100
    /// Each may open a group, and GMime recurses into groups.
    static let addressColons = 200

    /// GMime is quadratic in the entries of an attached message's address field.
    static let addressFieldSize = 16 << 10

    /// GMime compares each of a Content field's parameters with every other.
    static let contentFieldSize = 16 << 10

    /// GMime looks for the end of each encoded word, to the end of the field if need be.
    static func isCheapToDecode(encodedWords: Int, length: Int) -> Bool { encodedWords * length <= 4 << 20 }

    static func isCheapToDecode(_ value: Bytes) -> Bool {
        isCheapToDecode(encodedWords: encodedWords(in: value[...]), length: value.count)
    }

    static func encodedWords(in text: Chunk) -> Int {
        sequence(first: text.startIndex) { text.find("=?".bytes, from: $0).map { $0 + 2 } }.count { _ in true } - 1
    }

    static func exceeded(_ limit: String) -> Failure {
        Failure(
            .pastLimit, "the message is past the limit of \(limit)",
            hint: "'mayfly open --raw' gives its exact bytes, for another program")
    }
}
