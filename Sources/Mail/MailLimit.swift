import Octets

/// Bounds on what GMime is given, each far above what real mail needs. Mail past one is still stored and can still
/// be opened; only its structure is not looked into.
public enum MailLimit {
    public static let headerSize: Int = 1 << 20
    /// What is held of a mail to find its parts, which leaves out the middle of each long one.
    public static let structureSize: Int = 64 << 20
    /// Text that is searched for armor is held whole.
    public static let armorSize: Int = structureSize

    /// Any of these may be a boundary, and so cost a part.
    static let dashLines = 10_000
    /// Text that is HTML or not UTF-8 goes to the parser whole.
    static let convertedSize = 32 << 20
    static let hint = "'mayfly open --raw' gives its exact bytes, for another program"

    /// GMime looks for the end of each encoded word, to the end of the field if need be.
    static func isCheapToDecode(_ value: Bytes) -> Bool {
        let starts = sequence(first: 0) { value[...].find("=?".bytes, from: $0).map { $0 + 2 } }
        let wordCount = starts.count { _ in true } - 1
        return wordCount * value.count <= 4 << 20
    }

    static func exceeded(_ limit: String) -> Failure {
        Failure(
            .pastLimit, "the message is past the limit of \(limit)",
            hint: hint)
    }
}
