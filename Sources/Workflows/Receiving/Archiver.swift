import Crypto
import Envelope
import Keys
import Mail
import Maildir
import Model
import Octets
import Policy
import Settings

/// Seals ordinary mail to the archive key.
struct Archiver {
    let key: PublicKey
    let settings: Settings

    /// Mail that came.
    func write(_ message: Message, as status: Status, to output: any ByteSink) throws {
        let header = MailOrText.startsLikeMail(message.header) ? message.header : HeaderBlock([])
        try write(message, showing: header, as: status, to: output)
    }

    private func write(_ message: Message, showing header: HeaderBlock, as status: Status, to output: any ByteSink)
        throws
    {
        let readable = OuterHeader.forArchive(header, keeping: settings.outerHeaders)
        try Carrier.write(fields: "\(Carrier.statusField): \(status.rawValue)\n".bytes + readable, to: output) { sink in
            let envelope = try EnvelopeWriter(archiveTo: key, output: sink)
            try message.bytes.copy(to: envelope)
            try envelope.finish()
        }
    }

    /// A sealed copy of what the user wrote or saved, written and ready to commit.
    /// - Parameter hidesSubject: whatever the settings say, for one that came encrypted.
    func stage(_ message: Message, in maildir: Maildir, _ placement: Delivery.Placement, hidesSubject: Bool = false)
        throws -> Delivery
    {
        let delivery = try Delivery(to: maildir, placement)
        let typed = MailOrText.startsLikeMail(message.header) ? message.header.soundFields : []
        let fields = typed.filter { !Self.isProse($0) && !(hidesSubject && $0.name == "subject") }
        let header = OuterHeader.ofOwn(HeaderBlock(fields: fields))
        try write(message, showing: header, as: .archived, to: delivery)
        try delivery.finishWriting()
        return delivery
    }

    /// Whether a line has only the name of a field that stays readable by default.
    private static func isProse(_ field: HeaderBlock.Field) -> Bool {
        if field.name.hasPrefix("list-") { return !field.raw.contains(UInt8(ascii: "<")) }
        return ["message-id", "in-reply-to", "references"].contains(field.name) && !HeaderTrust.isTechnical(field)
    }
}

extension Session {
    var archiver: Archiver { Archiver(key: identity.archiveKey.publicKey, settings: settings) }
}

/// The archive key's public half as a file for a server: armor around `version u8 = 1 ‖ point`.
public enum ArchiveKeyFile {
    private static let armor = Armor("MAYFLY ARCHIVE KEY")
    private static let version: UInt8 = 1

    public static func text(of account: Account) throws -> String {
        let bytes = [version] + (try account.lockedVault().archiveKey().point)
        return armor.beginLine + bytes.batches(of: 48).map { Base64.encode($0) + "\n" }.joined() + armor.endLine
    }

    static func key(in file: Bytes, path: String) throws -> PublicKey {
        guard let bytes = armor.blocks(in: file[...].asSavedText).first?.bytes, bytes.first == version,
            let key = try PublicKey(point: Bytes(bytes.dropFirst()))
        else {
            throw Failure(.badInput, "\(path) holds no archive key", hint: "make it with 'mayfly key export --archive'")
        }
        return key
    }
}
