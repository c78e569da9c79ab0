import Keys
import Mail
import Model
import Octets
import Platform
import Policy

/// Mail or text about to be sealed.
public struct Draft {
    /// The header, without the fields that recipients must not see. Text has none.
    public private(set) var header = HeaderBlock([])
    /// The header as it was typed, for the recipients; of text, the fields at its start if they can be relied on.
    private(set) var typedHeader = HeaderBlock([])
    public var options: SealOptions
    private(set) var isText = true
    /// A Subject line among the fields that text starts with.
    private(set) var leadingSubject: HeaderBlock.Field?
    /// What stands in for a Message-ID that it lacks, the same in every copy, so that answers find the sent one.
    var spareID: String

    /// All of the input, or its start if `more` follows.
    private let bytes: Blob
    private let more: (any ByteSource)?
    private var brokenLine: Int?

    init(_ input: Message, options: SealOptions = SealOptions(), followedBy more: (any ByteSource)? = nil) throws {
        // An editor's byte order mark would hide the first field, and that may be Bcc.
        let isMarked = try input.bytes.prefix(Chunk.utf8Mark.count) == Chunk.utf8Mark[...]
        let message = isMarked ? try Message(input.bytes.slice(from: Chunk.utf8Mark.count)) : input
        let start = try message.bytes.prefix(message.header.end + streamChunkSize)
        self.more = more
        spareID = try OuterHeader.freshMessageID()
        switch MailOrText.outgoing(message.header, start: start) {
        case .mail:
            try message.header.requireWhole()
            let asked = message.header.fields(SealOptions.field.lowercased()).map(\.text).joined(separator: " ")
            self.options = try options.over(try SealOptions(parsing: asked))
            bytes = message.bytes
            isText = false
            typedHeader = message.header
            header = message.header.without(MailOrText.privateFields)
        case .text(let addressing):
            self.options = try options.over(SealOptions())
            bytes = input.bytes
            leadingSubject = message.header.soundFields.first { $0.name == "subject" }
            if addressing == .leadingFields { typedHeader = HeaderBlock(fields: Array(message.header.soundFields)) }
            if case .doubtful(let line) = addressing { brokenLine = line }
        case .hidesPrivateField(let name, let line):
            throw Self.malformed(at: line, "so its \(name) field would be sent as text")
        case .savedAsUTF16:
            throw Failure(.badInput, "the draft is saved as UTF-16; nothing was sent", hint: "save it as UTF-8")
        }
    }

    /// Reads no further than the header, so that the rest can stream.
    init(_ input: File, options: SealOptions) throws {
        let source = BufferedSource(input)
        var start = Bytes(try source.read(streamChunkSize))
        let holdsHeader = !HeaderBlock(parsing: start[...], isWhole: false).isCutShort
        if !holdsHeader { start += try source.read(MailLimit.headerSize) }
        try self.init(try Message(Blob(start)), options: options, followedBy: source)
    }

    /// Any bytes, sealed exactly as they are.
    init(raw input: File, options: SealOptions) throws {
        self.options = try options.over(SealOptions())
        bytes = Blob([])
        more = input
        spareID = ""
    }

    /// Returns those whom the draft itself names.
    func addressees() throws -> Addressees {
        if let brokenLine { throw Self.malformed(at: brokenLine, "so it is not certain whom it is for") }
        return Addressees(header: typedHeader)
    }

    /// The bytes that recipients get. For a draft from a pipe, this or `body` works once.
    public func content() -> any ByteSource {
        guard !isText else { return rest(from: 0) }
        let head = Bytes(header.mboxLine) + header.fields.flatMap(\.raw)
        return Producer(joining: [Blob(head).source(), rest(from: header.end)])
    }

    public func body() -> any ByteSource { rest(from: header.bodyOffset) }

    /// The same draft as SMTP can carry it, which has no place for an mbox line.
    func withoutMboxLine() throws -> Draft {
        guard !header.mboxLine.isEmpty else { return self }
        return try Draft(try Message(bytes.slice(from: header.mboxLine.count)), options: options, followedBy: more)
    }

    /// The fields outside the envelope, or for text in the clear.
    func outerFields(naming recipients: [Recipient], by route: Recipient.Route, sender: () throws -> Address?) throws
        -> Bytes
    {
        // A copy for one recipient tells nobody else of them.
        let named = recipients.filter { !$0.isBlind || recipients.count == 1 }.compactMap(\.mailbox)
        let shown = isText ? header : typedHeader
        // Other mailers answer the ID outside, and mayfly the one inside.
        let own = route == .pgp ? OuterHeader.ownIDs("message-id", in: shown).first : nil
        let id = try own ?? (shown.has("message-id") ? OuterHeader.freshMessageID() : spareID)
        let fields = try OuterHeader.forLetter(
            shown, messageID: id, sender: sender, recipients: named.map { Address(address: $0.address) })
        return route == .pgp ? fields + OuterHeader.threadFields(of: shown) : fields
    }

    /// All that was typed, private fields included.
    public func original() -> any ByteSource { rest(from: 0) }

    /// The same draft under another Subject.
    func withSubject(_ subject: String) throws -> Draft {
        let fields = try Composer.field("Subject", subject) + typedHeader.without(["subject"]).fields.flatMap(\.raw)
        let changed = try Spool.holding(Producer(joining: [Blob(fields).source(), rest(from: header.end)]).copy)
        var draft = try Draft(try Message(changed), options: options)
        draft.spareID = spareID
        return draft
    }

    /// The same for each try at sending one mail, though a mail reader makes its Date and its boundaries anew.
    func digest() throws -> Bytes {
        let id = typedHeader.value("message-id") ?? typedHeader.value("date") ?? []
        let leaves =
            try isText ? [bytes.source()] : Message(bytes).structureOrBytes().root.leaves.map { try $0.source() }
        let digest = try Digest()
        try digest.write(id + (typedHeader.value("subject") ?? []))
        for leaf in leaves { try leaf.copy(to: digest) }
        return try digest.finish()
    }

    private func rest(from offset: Int) -> any ByteSource {
        Producer(joining: [bytes.slice(from: offset).source()] + (more.map { [$0] } ?? []))
    }

    public static func malformed(at line: Int, _ consequence: String) -> Failure {
        Failure(
            .badInput, "line \(line) breaks the draft's header, \(consequence); nothing was sent",
            hint: "start with the header, write each field as 'Name: value', and leave an empty line before the text")
    }
}
