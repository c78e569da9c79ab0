// Compiled as one module with the sources that it tests; see `run`.
import Glibc

/// What each target does with an input. Throwing is fine; a trap, a hang or a memory error is a finding.
enum Target: String, CaseIterable {
    case envelope, records, armor, header, packets, texts, backup, addresses, drafts, mbox, frames, answers
    case calendar, winmail, rtf, smime, words, openpgp, entries, queries, replies
    case hybrid, recipientInfos, cards, folders, imap, dump

    func run(_ input: Bytes) throws {
        switch self {
        case .imap: try Self.readResponses(input)
        case .dump: _ = try Tags(notmuchDump: input[...])
        case .recipientInfos: try Self.readRecipientInfo(input)
        case .cards: try Self.readCards(input)
        case .folders: Self.readFolderName(input.text)
        case .envelope, .hybrid: _ = try Fixed.shared.reader.open(Blob(input).source(chunkSize: 999), keeping: 1000)
        case .records: try Self.readRecords(input)
        case .armor: try Self.readArmor(input)
        case .header: try Self.readMail(input)
        case .packets: try Self.readPackets(input)
        case .texts: try Self.readTexts(input)
        case .backup: try Self.readBackup(input)
        case .addresses: Self.readAddresses(input)
        case .drafts: try Self.readDraft(input)
        case .mbox: _ = try Mbox.split(Blob(input))
        case .frames: try Self.readFrame(input)
        case .answers: try Self.readAnswers(input)
        case .calendar: try Self.unwrap(input, as: "text/calendar")
        case .winmail: try Self.readWinmail(input)
        case .rtf: _ = RTFReader(input)
        case .smime: try Self.unwrap(input, as: "application/pkcs7-mime")
        case .words: try Self.readWords(input)
        case .openpgp: try Self.findOpenPGP(input)
        case .entries: try Self.readFormatAnswers(input)
        case .queries: try Self.readQuery(input)
        case .replies: Self.readReplyFields(input)
        }
    }

    /// A valid input to start from.
    func seed() throws -> Bytes {
        let fixed = Fixed.shared
        switch self {
        case .envelope: return fixed.letter
        case .hybrid: return try fixed.sealed(to: fixed.hybridKey.publicKey(), card: fixed.card())
        case .recipientInfos: return try Self.recipientInfoSeed()
        case .cards: return try fixed.card().armored.bytes
        case .dump: return "#notmuch-dump\n+inbox +to%20do -- id:\"a\"\"b@c\"\n -- id:d@e\n".bytes
        case .imap:
            return
                "* 1 FETCH (UID 2 FLAGS (\\Seen) BODY[] {3}\r\nabc)\r\n* LIST () \"/\" \"a\\\"b\"\r\na1 OK [COPYUID 1 2:3 4:5] done\r\n"
                .bytes
        case .folders: return "Entw&APw-rfe/R&-D".bytes
        case .records:
            return [1, 1, 0, 0, 0, 17] + Bytes(zeros: 17) + [3, 0, 0, 0, 1, 65, 4, 0, 0, 0, 0, 5, 0, 0, 0, 64]
                + Bytes(zeros: 64)
        case .armor: return "> -----BEGIN A B-----\n> Comment: x\n>\n> QUJDRA==\n> =abcd\n> -----END A B-----\n".bytes
        case .header:
            let parts =
                "--b\nContent-Type: text/html; charset=koi8-r\n\n<p>&#65;\n--b\nContent-Type: message/rfc822; name=\"=?a?b?QQ==?=\"\n\n"
                + "Content-Type: text/plain; format=flowed\nContent-Transfer-Encoding: quoted-printable\n\na=20\n> b\n--b--\n"
            return "From a\nFrom: A <a@b>\nBcc: x,\n y\nContent-Type: multipart/signed; boundary=b\n\n\(parts)".bytes
        case .packets:
            let body = [4, 0, 0, 0, 1, 19, 8, 0x2A, 0x86, 0x48, 0xCE, 0x3D, 3, 1, 7, 2, 3] + fixed.key.publicKey.point
            let signature = Packet(tag: 2, body: [4, 0x18, 19, 8, 0, 11, 10, 20, 0, 0, 0, 0, 0, 1, 0, 0, 65, 0, 0])
            let secret = try SecretKeyBlock.make(
                from: KeyBlock(Packet(tag: 6, body: body[...]).encoded), keys: [fixed.key])
            return Packet(tag: 6, body: body[...]).encoded + signature.encoded + secret.reveal(0..<secret.count)
        case .texts: return try SealedText(PlainText("5€"), key: Secret.random()).characters.bytes
        case .addresses: return "T: \"A, \\b\" <@r:a.b@é.c>, d(e)@[f];, =?a?q?g,?= <h@i>, j".bytes
        case .drafts:
            return "From a@b Tue Mar  3 10:15:00 2026\nTo: a@b\nDate: 3 Mar 2026 10:15 +0000\nx\nBcc: c\n\n> d\n".bytes
        case .mbox: return "From a\nTo: b\nContent-Length: 2\n\nc\n\nFrom d\nSubject: e\n\n>From f\n".bytes
        case .frames:
            let signature = PGPMIME.signatureArmor.beginLine + "\nQUJD\n=abcd\n" + PGPMIME.signatureArmor.endLine
            return "Content-Type: multipart/signed; boundary=b\n\n--b\n\na\n--b\n\n\(signature)--b--\n".bytes
        case .answers:
            let entity = try Self.answered.outline.bytes
            GMime.start()
            return try MIMEParser.parts(of: entity).wireBytes
        case .calendar: return Self.calendarSeed
        case .winmail: return Self.winmailSeed
        case .rtf: return Self.rtfSeed
        case .smime: return Self.smimeSeed
        case .words: return Self.wordsSeed
        case .openpgp: return Self.armoredSeed
        case .queries: return Self.querySeed
        case .replies: return Self.fieldSeed
        case .entries: return CalendarReader.entries(in: Self.calendarSeed.text).wireBytes
        case .backup:
            let part = CheckedKey.Part(
                fingerprint: "F", created: 1, expires: 2, isRevoked: false, canEncrypt: true, point: [4],
                readsEnvelopes: true)
            var contact = Contact(
                key: CheckedKey(block: [1], primary: part, subkeys: [part], name: "N", addresses: ["a"]), name: "N",
                addresses: ["a"])
            var identity = Identity(
                fingerprint: Bytes(zeros: 20).hex, signingKey: fixed.key, archiveKey: fixed.key, subkeys: [fixed.key])
            contact.cards = try identity.drawSeed(for: fixed.key).map { [$0] } ?? []
            let contents = try Backup(
                identity: identity, contacts: [contact], groups: [Group(name: "g", fingerprints: ["F"])]
            ).encoded()
            return contents.reveal(0..<contents.count)
        }
    }

    /// Past the tags, as a sender who has our public key can get.
    private static func readRecords(_ input: Bytes) throws {
        let fixed = Fixed.shared
        let header = try Header(reading: BufferedSource(Blob(fixed.letter).source()))
        let recipientInfo = try RecipientInfo.decode(Secret(Bytes(zeros: RecipientInfo.size(in: .classical))))
            .recipientInfo
        let signer =
            input.first == 0 ? nil : PayloadReader.Signer(recipientInfo: recipientInfo, key: fixed.key.publicKey)
        var reader = try PayloadReader(Blob(input).slice(from: 1).source(chunkSize: 7), header: header, signer: signer)
        _ = try reader.read { _ in }
    }

    private static func readFolderName(_ spelled: String) {
        let name = ModifiedUTF7.decode(spelled)
        precondition(name == spelled || ModifiedUTF7.encode(name) == spelled)
        let path = FolderPath.path(for: spelled.split(separator: "\t").map(String.init))
        precondition(path.utf8.count < 255 && !path.utf8.dropFirst().contains(UInt8(ascii: "/")))
        _ = FolderPath.steps(of: spelled)
    }

    private static func readResponses(_ input: Bytes) throws {
        let reader = ResponseReader(Blob(input).source(chunkSize: 5)) { Buffer() }
        while true { _ = try reader.next().items.values.map { ($0.number, $0.bytes, $0.keyword) } }
    }

    private static func readArmor(_ input: Bytes) throws {
        let text = input[...].asSavedText
        var end = text.startIndex
        for block in Armor("A B").blocks(in: text) {
            precondition(block.range.lowerBound >= end && block.range.upperBound <= text.endIndex)
            end = block.range.upperBound
        }
        precondition(Base64.decode(Base64.encode(input).chunk) == input)
    }

    private static func readMail(_ input: Bytes) throws {
        let message = try Message(Blob(input))
        let whole = try message.header.stripping([], from: message.bytes, keepingMboxLine: true).readAll(limit: .max)
        precondition(whole == input)
        _ = (
            message.header.entries("from"), message.header.shown("from"),
            message.header.fields.map(\.addressLikeWords), message.header.date, message.header.messageIDs("references"),
            OuterHeader.forArchive(message.header, keeping: ["*"])
        )
        let fault = Parser.noticingFault { try? read(try message.structure()) }.fault
        precondition(fault == nil, "an honest answer was refused")
    }

    private static func read(_ root: Part) throws {
        _ = try root.firstPartAsSent()
        let layout = try Layout(root, isExhaustive: true)
        var names = AttachmentNames()
        for part in layout.attachments { _ = (names.name(for: part), try part.bytes()) }
        for text in layout.texts { _ = try text.string().safeText.wrapped(to: 3) }
    }

    /// The mail that `readAnswers` is told about.
    private static var answered: (body: Blob, outline: Outline) {
        get throws {
            let message = try Message(Blob(try Target.header.seed()))
            let header = "Content-Type: multipart/signed; boundary=b\n\n".bytes
            return (message.body, try Outline(header: header, body: message.body))
        }
    }

    /// What a parser that has been taken over could say, to each kind of request.
    private static func readAnswers(_ input: Bytes) throws {
        _ = (try? HTMLPage(wireBytes: input[...]), try? QRPicture(wireBytes: input[...]))
        _ = (try? Seconds?(wireBytes: input[...]), try? String?(wireBytes: input[...]))

        let table = try PartTable(wireBytes: input[...])
        let (body, outline) = try answered
        guard PartTableCheck.passes(table, size: outline.bytes.count) else { return }
        _ = CoverageCheck.passes(table, entity: outline.bytes[...])
        let root = try PartTree.root(of: body, outline: outline, checked: table)
        precondition(root.leaves.map(\.encodedSize).reduce(0, +) <= body.count)
        try read(root)
    }

    private static func readAddresses(_ input: Bytes) {
        _ = AddressEntry.received(input).map(\.typed)
        // What is checked must be what is sent: a mailbox that we write reads back as itself.
        for mailbox in AddressEntry.typed(input).compactMap(\.mailbox) {
            for written in [mailbox.typed, mailbox.encoded] {
                precondition(AddressEntry.typed(written.bytes).map(\.mailbox?.address) == [mailbox.address])
            }
        }
    }

    private static func readDraft(_ input: Bytes) throws {
        let header = HeaderBlock(input)
        _ = MailOrText.outgoing(header, start: input[...])
        let outer = try OuterHeader.forLetter(header, messageID: "<1@example.org>", sender: { nil }, recipients: [])
        precondition(HeaderBlock(outer).isWellFormed)
        var quotation = Quotation()
        quotation.text = input.text
        precondition(
            input.text.chunk.allSatisfy { $0.isSpace || ">|".utf8.contains($0) }
                || Disclosure.held(of: quotation, subject: "", text: input.text).text)
    }

    private static func readFrame(_ input: Bytes) throws {
        let message = try Message(Blob(input))
        _ = try SignedFrame.text("a\n".chunk).isAll(of: message)
        if let entity = try message.structure().firstPartAsSent() {
            _ = try SignedFrame.entity(entity).isAll(of: message)
        }
    }

    private static func readPackets(_ input: Bytes) throws {
        for case .success(let block) in KeyBlock.split(input) {
            for packet in block.packets {
                _ = (packet.issuer, packet.envelopeFormats, packet.signingPoint, try packet.fingerprint())
            }
            _ = try block.keeping(subkey: "").armored()
        }
        _ = try SecretKeyBlock.keys(in: Secret(input))
    }

    private static func readTexts(_ input: Bytes) throws {
        let key = try Secret(Bytes(zeros: 32))
        _ = try? SealedText(pasted: input.text).open(key: key)
        _ = try? Texts(store: MemoryStore(), identity: Fixed.shared.key, contact: Fixed.shared.key.publicKey.point)
            .complete(with: input.text)
        let opened = try SealedText(pasted: SealedText(PlainText(input.text), key: key).characters).open(key: key)
        precondition(opened != nil)
    }

    private static func readBackup(_ input: Bytes) throws {
        // Both the file, with the cost kept low, and what is inside it.
        if input.count > 8, input[8] <= 4 || input[8] > Scrypt.maximumLogN {
            _ = try? Backup.open("mayfly backup".bytes + [1] + input) { try Secret("a".bytes) }
        }
        _ = try Backup(decoding: Secret(input))
    }
}

/// In place of Mail's own: the parser in this process, where the sanitizer sees it.
final class WorkerLink: ParserLink, @unchecked Sendable {
    private let answer: (Bytes) throws -> Bytes

    init(_ program: HelperProgram = .parser) throws {
        answer = program == .parser ? Responder().answer : FormatResponder.answer
    }

    func exchange(_ request: Bytes) throws -> Bytes { try answer(request) }
}

final class MemoryStore: RecordStore, @unchecked Sendable {
    private var records: [RecordKey: Secret] = [:]

    func read(_ key: RecordKey) -> Secret? { records[key] }
    func write(_ value: any SecretPiece, at key: RecordKey) throws { records[key] = try Secret(value) }
    func remove(_ key: RecordKey) { records[key] = nil }
    func setVersion(_ suite: Suite) {}
    func removeGroup(_ group: Bytes) { records = records.filter { $0.key.group != group } }
    func transaction<Result>(_ body: () throws -> Result) rethrows -> Result { try body() }
}

/// One identity, the same in every run, and a letter to it.
struct Fixed {
    static let shared: Fixed = {
        do { return try Fixed() } catch { fatalError("\(error)") }
    }()

    let key: PrivateKey
    let reader: EnvelopeReader
    let hybridKey: HybridPrivateKey
    let tickets: Tickets
    private(set) var letter = Bytes()

    private init() throws {
        key = try require(try PrivateKey(scalar: Secret(Bytes(repeating: 7, count: 32))))
        hybridKey = try HybridPrivateKey(seed: try key.scalar())
        tickets = Tickets(store: MemoryStore(), ownID: key.publicKey.point)
        reader = try EnvelopeReader(letterKeys: [key, hybridKey], archiveKeys: [key], tickets: tickets)
        letter = try sealed(to: key.publicKey, card: nil)
    }

    func card() throws -> KeyCard { try KeyCard(for: key.publicKey, hybridKey: hybridKey.publicKey(), signedBy: key) }

    func sealed(to recipient: any KEMPublicKey, card: KeyCard?) throws -> Bytes {
        let (addressees, output) = (try tickets.use(for: [(key.publicKey.point, recipient)], burns: true), Buffer())
        try EnvelopeWriter(
            letterFrom: key, to: addressees, terms: Terms(sent: 1, burns: true), keyBlock: [1], card: card,
            output: output
        ).finish()
        return output.bytes
    }
}

let target: Target? = Environment["FUZZ_TARGET"].flatMap(Target.init)

@_cdecl("LLVMFuzzerInitialize")
public func initialize(_: UnsafeRawPointer, _: UnsafeRawPointer) -> Int32 {
    guard let target, let path = Environment["FUZZ_SEED"],
        (try? Files.write(target.seed(), to: path, replacing: true)) != nil
    else { exit(64) }
    return 0
}

@_cdecl("LLVMFuzzerTestOneInput")
public func testOneInput(_ start: UnsafePointer<UInt8>, _ count: Int) -> Int32 {
    try? target?.run(Bytes(UnsafeBufferPointer(start: start, count: count)))
    return 0
}
