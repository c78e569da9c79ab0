/// What an archive notes, inside its envelope, of the mail that it holds.
public struct ArchiveMarks: OptionSet, Sendable {
    public let rawValue: UInt8

    public init(rawValue: UInt8) { self.rawValue = rawValue }

    /// It is, or may quote, a letter that burns or expires, or other mail that the index may not hold.
    public static let ephemeral: ArchiveMarks = ArchiveMarks(rawValue: 1)

    /// It is the sent copy of mail that nobody got in the clear.
    public static let sentEncrypted: ArchiveMarks = ArchiveMarks(rawValue: 2)

    /// The provider has had exactly this mail in the clear, so `sync` may give it back.
    public static let seenByProvider: ArchiveMarks = ArchiveMarks(rawValue: 4)
}
