import Keys
import Mail
import Maildir
import Model
import Octets
import Policy
import Settings

/// Seals ordinary mail to the archive key.
public struct Archiver: Sendable {
    public let key: ArchiveKey
    public let settings: Settings

    public init(key: ArchiveKey, settings: Settings) { (self.key, self.settings) = (key, settings) }

    /// Seals mail that came.
    public func write(_ message: Message, as status: Status, marks: ArchiveMarks = [], to output: any ByteSink) throws {
        let header = MailOrText.startsLikeMail(message.header) ? message.header : HeaderBlock([])
        try write(message, showing: header, as: status, marks: marks, to: output)
    }

    private func write(
        _ message: Message, showing header: HeaderBlock, as status: Status, marks: ArchiveMarks, to output: any ByteSink
    )
        throws
    {
        let readable = OuterHeader.forArchive(header, keeping: settings.outerHeaders)
        let synced = marks.contains(.seenByProvider) ? "\(Carrier.syncedField): yes\n" : ""
        try Carrier.write(fields: "\(Carrier.statusField): \(status.rawValue)\n\(synced)".bytes + readable, to: output)
        {
            try key.seal(message.bytes, marks: marks, to: $0)
        }
    }

    /// A sealed copy of what the user wrote or saved, written and ready to commit.
    /// - Parameter hidesSubject: whatever the settings say, for one that came encrypted.

    public func stage(
        _ message: Message, in maildir: Maildir, _ placement: Delivery.Placement, marks: ArchiveMarks,
        hidesSubject: Bool = false
    )
        throws -> Delivery
    {
        let delivery = try Delivery(to: maildir, placement)
        let typed = MailOrText.startsLikeMail(message.header) ? message.header.soundFields : []
        let fields = typed.filter { !Self.isProse($0) && !(hidesSubject && $0.name == "subject") }
        let header = OuterHeader.ofOwn(HeaderBlock(fields: fields))
        try write(message, showing: header, as: .archived, marks: marks, to: delivery)
        try delivery.finishWriting()
        return delivery
    }

    /// Whether a line has only the name of a field that people choose to keep readable.
    private static func isProse(_ field: HeaderBlock.Field) -> Bool {
        if field.name.hasPrefix("list-") { return !field.raw.contains(UInt8(ascii: "<")) }
        return ["message-id", "in-reply-to", "references"].contains(field.name) && !HeaderTrust.isTechnical(field)
    }
}
