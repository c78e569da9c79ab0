import Keys
import Mail
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Policy

/// A message being written.
public struct Composition {
    public var fields: [(name: String, value: String)] = []
    public var text = ""
    public var attachments: [OutgoingAttachment] = []
    /// The labels of the attachments that the user has added, and that a forward has not taken over.
    var ownFiles: Set<String> = []
    public var options = SealOptions()
    var quotation: Quotation?
    public var clear = ClearConsent()
    /// It may go with no words of the user's own.
    public internal(set) var isForward = false
    /// The kept draft that this one takes the place of.
    var resumed: MailFile?
    /// The folder of the mail that it answers. Where no account decides, its draft and its copy stay in that mailbox.
    var neighbour: Maildir?
    /// The draft's file is locked, so that no other mayfly takes up the same draft.
    var claim: File?
    /// `needsMending` is set when the editor's file could not be read. `text` is then that whole file, header and all.
    var needsMending = false
    /// Whether the last attachment is a `SealedQuotation`.
    var endsWithSealedQuotation = false
    /// The mail as those in `options.served` have it.
    var partlySent: Sent?

    struct Sent: Equatable {
        let messageID: String
        let subject: String
        let text: String
        let attachmentSizes: [Int]
    }

    /// These words of the X-Mayfly field stand only in kept drafts, and `sendmail` refuses them.
    static let clearWord = "clear"
    private static let forwardWord = "forward"
    static let sealedApartWord = "sealed-apart"
    static let partlySentWord = "partly-sent"

    /// Takes a copy, since the file may be in a view that is wiped before the mail is sent.
    public mutating func attach(_ path: String) throws {
        let contents = try Spool.holding(try File(reading: path).copy)
        let file = OutgoingAttachment(name: Files.name(of: path), contents: contents)
        attachments.append(file)
        ownFiles.insert(file.label)
    }

    /// Asking for what only a letter can do takes back the `--clear` of a kept draft.
    public mutating func apply(_ asked: SealOptions) throws {
        options = try asked.over(options)
        if asked.burns == true || asked.lifetimeSeconds != nil || asked.requiresTicket || asked.isPostQuantum != nil {
            clear.isForAll = false
        }
    }

    public mutating func sendInClear() { clear.isForAll = true }
    public mutating func setSubject(_ subject: String) { set("Subject", to: subject) }

    public static func words(in value: String) -> [String] { value.lowercased().split(separator: ";").flatMap(\.words) }

    /// Takes the value of an X-Mayfly field.
    mutating func readOptions(_ value: String) throws {
        let words = Self.words(in: value)
        options = try SealOptions(
            parsing: words.filter {
                ![Self.clearWord, Self.forwardWord, Self.sealedApartWord, Self.partlySentWord].contains($0)
            }.joined(
                separator: " "))
        clear.isForAll = words.contains(Self.clearWord)
    }

    /// The values of every field of this name, which is in lower case.
    public func values(_ name: String) -> [String] { fields.filter { $0.name.lowercased() == name }.map(\.value) }

    /// Takes the place of any field of this name.
    mutating func set(_ name: String, to value: String) {
        let isSame = { (field: (name: String, value: String)) in field.name.lowercased() == name.lowercased() }
        let place = fields.firstIndex(where: isSame) ?? fields.firstIndex { $0.name == "Subject" } ?? fields.count
        fields.removeAll(where: isSame)
        fields.insert((name, value), at: place)
    }

    var addressees: Addressees { Addressees { values($0).map(\.bytes) } }

    public var author: Address? { values("from").first.flatMap { AddressEntry.typed($0.bytes).first?.mailbox } }

    /// Puts text from standard input above any quotation.
    public mutating func setBody(_ bytes: Bytes) throws {
        let body = try bytes[...].savedText(named: "the text")
        text = body + (body.isEmpty || body.utf8.last == ASCII.lineFeed ? "" : "\n") + text
    }

    public var hasAttachments: Bool { !attachments.isEmpty }

    public var subject: String { values("subject").joined(separator: " ") }

    public var held: Disclosure.Held {
        quotation.map { Disclosure.held(of: $0, subject: subject, text: text, hasFiles: hasAttachments) }
            ?? Disclosure.Held(text: false, subject: false)
    }

    public var quoted: HeldQuotation? { quotation.map { HeldQuotation(quotation: $0, held: held) } }

    func asSent(under messageID: String) -> Sent {
        Sent(messageID: messageID, subject: subject, text: text, attachmentSizes: attachments.map(\.contents.count))
    }

    /// The ID that it went to some under, if it has not changed since.
    var earlierID: String? { partlySent.flatMap { $0 == asSent(under: $0.messageID) ? $0.messageID : nil } }

    /// Returns the draft without all that it holds of its quotation.
    func redacted() -> Composition {
        guard let quotation else { return self }
        var rest = self
        rest.quotation = nil
        rest.setSubject(Disclosure.redacted(subject: subject, of: quotation))
        rest.text = Disclosure.redacted(text: text, of: quotation)
        if needsMending {
            let lines = rest.text.lines.map {
                $0.lowercased().hasPrefix("subject") ? Disclosure.redacted(subject: $0, of: quotation) : $0
            }
            rest.text = lines.joined(separator: "\n")
        }
        if quotation.isForward { rest.attachments.removeAll { !ownFiles.contains($0.label) } }
        return rest
    }

    /// The whole mail, with the options in its X-Mayfly field.
    /// - Parameter isKept: whether it is to be taken up again, and not sent.
    public func message(isKept: Bool = false) throws -> Blob {
        let own = [
            (Self.clearWord, clear.isForAll), (Self.forwardWord, quotation?.isForward == true),
            (Self.sealedApartWord, endsWithSealedQuotation), (Self.partlySentWord, earlierID != nil),
        ].filter(\.1).map(\.0)
        let id = isKept ? earlierID.map { [("Message-ID", $0)] } ?? [] : []
        let all = fields + id + [(SealOptions.field, (options.words + (isKept ? own : [])).joined(separator: ", "))]
        return try Spool.holding { output in
            try Composer.write(
                fields: all, text: Blob(text.bytes), attachments: attachments, isForSigning: options.signs, to: output)
        }
    }
}

extension OutgoingAttachment {
    /// Tells it from the other files of one draft.
    public var label: String { "\(contents.count) \(name)" }
}
