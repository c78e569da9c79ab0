import Model
import Octets
import Platform

/// The header fields that stay readable on the outside of sealed mail.
public enum OuterHeader {
    /// What a carrier's header may hold, so that it stays far below the limit on a header that can be opened.
    static let maximumSize = MailLimit.headerSize / 4

    /// The addresses in the draft's From, To and Cc, a Date, and this Message-ID.
    /// Nothing is copied as it stands, since a line that only looks like one of these may be the user's text.
    /// - Parameters:
    ///   - sender: for a draft with no address in From.
    ///   - recipients: for a draft that names nobody, or names someone without an address.
    public static func forLetter(
        _ draft: HeaderBlock, messageID: String, sender: () throws -> Address?, recipients: [Address]
    ) throws
        -> Bytes
    {
        let named = ["to", "cc"].flatMap { entries($0, in: draft) }
        var from = mailboxes("from", in: draft)
        var to = mailboxes("to", in: draft)
        let cc = mailboxes("cc", in: draft)
        if from.isEmpty, let sender = try sender() { from = [sender] }
        if named.isEmpty ? !draft.has("bcc") : named.contains(where: { $0.mailbox == nil }) {
            let present = Set((to + cc).map(\.address))
            to += recipients.filter { !present.contains($0.address) }
        }
        let made = "Date: \(date(in: draft) ?? date(Clock.now))\nMessage-ID: \(messageID)\n"
        return fitting([field("From", from), field("To", to), field("Cc", cc)]) + made.utf8
    }

    /// Returns In-Reply-To and References, by which mailers thread PGP/MIME before they decrypt it.
    public static func threadFields(of draft: HeaderBlock) -> Bytes {
        fitting(["In-Reply-To", "References"].map { MessageIDList.field($0, ownIDs($0.lowercased(), in: draft)) })
    }

    /// Returns the IDs of a field that holds nothing else, and so is no line of the user's text.
    public static func ownIDs(_ name: String, in draft: HeaderBlock) -> [String] {
        guard let field = draft.soundFields.first(where: { $0.name == name }) else { return [] }
        let ids = HeaderBlock(fields: [field]).messageIDs(name)
        let isGap = { (byte: UInt8) in byte.isSpace || byte == UInt8(ascii: ",") }
        return field.value.filter { !isGap($0) } == ids.joined().utf8.filter { !isGap($0) } ? ids : []
    }

    /// The header of mail that the user wrote, with no more in From, To, Cc and Date than a letter's carrier shows.
    public static func ofOwn(_ mail: HeaderBlock) -> HeaderBlock {
        let lists = ["From", "To", "Cc"].flatMap { field($0, mailboxes($0.lowercased(), in: mail)) }
        let date = date(in: mail).map { "Date: \($0)\n".bytes } ?? []
        let others = mail.without(["from", "to", "cc", "date"]).soundFields.flatMap(\.normalized)
        return HeaderBlock(lists + date + others)
    }

    private static func entries(_ name: String, in draft: HeaderBlock) -> [AddressEntry] {
        draft.soundFields.filter { $0.name == name }.flatMap { AddressEntry.typed($0.value) }
    }

    private static func mailboxes(_ name: String, in draft: HeaderBlock) -> [Address] {
        entries(name, in: draft).compactMap(\.mailbox)
    }

    private static func field(_ name: String, _ mailboxes: [Address]) -> Bytes {
        mailboxes.isEmpty ? [] : "\(name): \(mailboxes.map(\.encoded).joined(separator: ",\n "))\n".bytes
    }

    private static func date(in draft: HeaderBlock) -> String? {
        draft.value("date").flatMap { DateWords.areDate($0.split(whereSeparator: \.isSpace)[...]) ? $0.text : nil }
    }

    /// The fields of ordinary mail that match `patterns`: names in lower case, each perhaps ending in "*".
    public static func forArchive(_ mail: HeaderBlock, keeping patterns: [String]) -> Bytes {
        let chosen = mail.soundFields.filter { field in
            // These would describe the carrier wrongly, or let a sender speak for us or for the mail reader.
            let describesContent = field.name.hasPrefix("content-") || field.name == "mime-version"
            return !describesContent && !field.isForgeable && matches(field.name, patterns)
        }
        return fitting(chosen.map(\.normalized))
    }

    /// Whether the header of a carrier tells more of its mail than `patterns` allow.
    public static func reveals(_ carrier: HeaderBlock, beyond patterns: [String]) -> Bool {
        let showsSender = carrier.mboxLine != MboxLine.withoutSender(carrier.mboxLine) && !matches("from", patterns)
        return showsSender || !carrier.fields.allSatisfy { mayShow($0, keeping: patterns) }
    }

    /// Whether a carrier may have the field: `patterns` name it, or it tells only of the carrier itself.
    public static func mayShow(_ field: HeaderBlock.Field, keeping patterns: [String]) -> Bool {
        if matches(field.name, patterns) || field.isForgeable || carrierFields.contains(field.name) { return true }
        return field.name == "subject"
            ? field.value == Carrier.subject.bytes : field.name == "message-id" && isMadeHere(field.value.text)
    }

    /// The "From " line to put before a carrier, in place of the one that its mail came with.
    public static func mboxLine(for mail: HeaderBlock, keeping patterns: [String]) -> Chunk {
        let line = MboxLine.outer(for: mail.mboxLine)
        return matches("from", patterns) ? line : MboxLine.withoutSender(line)
    }

    /// Mail readers add the last two to the files that they save.
    private static let carrierFields: Set<String> = [
        "mime-version", "content-type", "content-transfer-encoding", "content-disposition", "content-length", "lines",
    ]

    private static func matches(_ name: String, _ patterns: [String]) -> Bool {
        patterns.contains {
            $0.utf8.last == UInt8(ascii: "*") ? name.utf8.starts(with: $0.utf8.dropLast()) : name == $0
        }
    }

    /// The fields, less those for which there is no room. The envelope holds them all.
    private static func fitting(_ fields: [Bytes]) -> Bytes {
        fields.reduce(into: Bytes()) { header, field in
            if header.count + field.count <= maximumSize { header += field }
        }
    }

    /// Formats a date in UTC, which does not tell where the sender is.
    public static func date(_ time: Seconds) -> String { Clock.format(time, "%a, %d %b %Y %H:%M:%S +0000", utc: true) }

    private static let idEnding = "@mayfly.invalid>"

    public static func freshMessageID() throws -> String { "<\(try Bytes.random(16).hex)\(idEnding)" }

    /// Makes an ID for mail in the clear, which spam filters hold against an ID of no real domain.
    public static func freshMessageID(from sender: Address) throws -> String {
        "<\(try Bytes.random(16).hex)@\(sender.address.split(separator: "@").last ?? "")>"
    }

    /// Whether a message ID is of the kind that mayfly makes.
    public static func isMadeHere(_ id: String) -> Bool { id.hasSuffix(idEnding) }
}
