import Keys
import Mail
import Maildir
import Model
import Octets

/// Ties a mounted reader's copy to the file that it was made from, with nothing to remember. Only someone who has that
/// file can make one, so no sender can pass a mail off as another.
public struct CopyToken {
    public static let field = "X-Mayfly-Copy"
    private static let checkSize = 16

    public let inode: UInt64
    /// The marks that an edited copy gets.
    public let marks: ArchiveMarks
    private let check: Bytes

    /// A blank token, of the same length as any other.
    public static var blank: String { CopyToken(inode: 0, marks: [], check: Bytes(zeros: checkSize)).text }

    private init(inode: UInt64, marks: ArchiveMarks, check: Bytes) {
        self.inode = inode
        self.marks = marks
        self.check = check
    }

    public init(for copy: Message, of original: Blob, inode: UInt64, marks: ArchiveMarks) throws {
        self.init(inode: inode, marks: marks, check: try Self.check(copy, original))
    }

    public init?(in header: HeaderBlock) {
        let pieces = (header.value(Self.field.lowercased())?.text ?? "").split(separator: "-").map {
            Bytes(hex: $0) ?? []
        }
        guard pieces.map(\.count) == [8, 1, Self.checkSize] else { return nil }
        let marks = ArchiveMarks(rawValue: pieces[1][0]).subtracting(.seenByProvider)
        self.init(inode: pieces[0].reduce(0) { $0 << 8 | UInt64($1) }, marks: marks, check: pieces[2])
    }

    public var text: String { [inode.bigEndianBytes, [marks.rawValue], check].map(\.hex).joined(separator: "-") }

    /// Whether the copy is still what was made from this file, but for what readers change unasked.
    public func ties(_ copy: Message, to original: Blob) throws -> Bool { try Self.check(copy, original) == check }

    /// Returns nil if the copy has been edited, or its original has gone.
    public func findOriginal(of copy: Message, in maildir: Maildir) throws -> MailFile? {
        let listing = try MaildirListing(maildir) { $0.inode == inode }
        let files = listing.entries.compactMap { try? MailFile($0) }
        return try files.first { try ties(copy, to: $0.bytes) }
    }

    private static func check(_ copy: Message, _ original: Blob) throws -> Bytes {
        let digest = try Digest()
        try digest.write(try copy.copyDigest())
        try original.copy(to: digest)
        return Bytes(try digest.finish().prefix(checkSize))
    }
}
