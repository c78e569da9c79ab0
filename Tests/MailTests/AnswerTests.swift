import Model
import Support
import WorkerProtocol

@testable import Mail

/// What a parser that has been taken over could say.
@Suite struct AnswerTests {
    static func row(_ depth: Int, _ content: PartRow.Content, header: Int? = nil, name: String? = nil) -> PartRow {
        var row = PartRow(depth: depth, mediaType: "a/b", content: content)
        row.headerOffset = header
        row.fileName = name
        return row
    }

    static func leaf(_ range: Range<Int>, depth: Int = 1) -> PartRow { row(depth, .leaf(range, .identity)) }
    static func container(_ depth: Int, stray: String = "") -> PartRow { row(depth, .multipart(strayText: stray)) }

    @Test func aTableMustBeOneTreeInsideTheEntity() {
        let root = Self.container(0)
        let message = Self.row(1, .message(headerOffset: 5))
        let passes = { PartTableCheck.passes(PartTable(rows: $0), size: 100) }
        #expect(passes([root, message, Self.leaf(10..<20, depth: 2), Self.leaf(20..<100)]))
        let lies: [String: [PartRow]] = [
            "past the end": [root, Self.leaf(0..<101)],
            "before the start": [root, Self.leaf(-1..<5)],
            "overlapping": [root, Self.leaf(0..<50), Self.leaf(49..<60)],
            "a header in a body": [root, Self.leaf(0..<50), Self.row(1, .empty, header: 10)],
            "a message past the end": [Self.row(0, .message(headerOffset: .max)), Self.leaf(0..<0)],
            "no root": [Self.leaf(0..<1)],
            "two roots": [root, root],
            "a level left out": [root, Self.leaf(0..<1, depth: 2)],
            "a negative depth": [root, Self.leaf(0..<1, depth: .min)],
            "inside a leaf": [root, Self.leaf(0..<1), Self.leaf(1..<2, depth: 2)],
            "a message with no body": [root, message, Self.leaf(10..<20)],
            "a last message with no body": [root, message],
            "a message with two": [root, message, Self.leaf(10..<20, depth: 2), Self.leaf(20..<30, depth: 2)],
            "too deep": (0...PartTable.deepest + 2).map { Self.container($0) },
            "too much stray text": [Self.container(0, stray: String(repeating: "x", count: 401))],
            "a long name": [Self.row(0, .empty, name: String(repeating: "x", count: 1 << 17))],
        ]
        for (name, rows) in lies { #expect(!passes(rows), "\(name)") }
    }

    @Test func aTableMustNotHideText() throws {
        let entity = "Content-Type: multipart/mixed; boundary=b\n\n--b\n\none\n--b\n\ntwo\n--b--\n".chunk
        let honest = try Parser.shared.ask(Requests.parts, Bytes(entity)).rows
        let passes = { CoverageCheck.passes(PartTable(rows: $0), entity: entity) }
        guard case .leaf(let last, _) = honest[2].content else { throw MalformedWire() }
        #expect(passes(honest))
        #expect(!passes([honest[0], honest[1]]))
        #expect(!passes([honest[0], honest[2]]))
        #expect(!passes([honest[0], honest[1], Self.row(1, .leaf(last, .uuencode))]))
    }

    @Test func honestTablesOfBrokenMailPass() throws {
        let lines = [
            "--b\n", "--b\n", "--b--\n", "--c\n", "--c--\n", "\n", "\n", "\r\n", " \n", "word\n", "a: b\n", "\0\n",
            "--b",
            "Content-Type: multipart/digest; boundary=c\n", "Content-Type: message/rfc822\n", "From a\n", "\u{E9}\n",
            "Content-Type: multipart/mixed\n", "Content-Transfer-Encoding: base64\n", "Subject: s\n", ":\n",
        ]
        var random = Seeded(42)
        var undecoded = 0
        for _ in cases(1500) {
            let type = random.pick(["multipart/mixed; boundary=b", "message/rfc822"])
            let body = random.text(of: lines, most: 14)
            let message = try Message(Blob("Content-Type: \(type)\n\n\(body)".bytes))
            let (parsed, fault) = try Parser.noticingFault { try message.structureOrBytes() }
            if parsed.limit != nil { undecoded += 1 }
            #expect(fault == nil, "\(type) \(body.debugDescription)")
        }
        #expect(undecoded < cases(1500).count / 20)
    }

    @Test func damagedAnswersThrow() throws {
        let table = PartTable(rows: [Self.container(0), Self.leaf(1..<2)]).wireBytes
        let cutShort = table.indices.map { table[..<$0] }
        let backwards = 1.wireBytes + 0.wireBytes + "".wireBytes + [1] + 2.wireBytes + 1.wireBytes + Bytes(zeros: 10)
        let tooMany = PartTable(rows: Array(repeating: Self.row(0, .empty), count: PartTable.mostRows + 1)).wireBytes
        for answer in cutShort + [table + [0], (-1).wireBytes, backwards, tooMany].map({ $0[...] }) {
            #expect(throws: MalformedWire.self) { try PartTable(wireBytes: answer) }
        }
        let ragged = QRPicture(rows: [[0, 0], [0]], png: []).wireBytes
        #expect(throws: MalformedWire.self) { try QRPicture(wireBytes: ragged[...]) }
    }

    @Test func textComesBackWithoutLongRunsOfAccents() throws {
        let run = "a" + String(repeating: "\u{301}", count: 300)
        #expect(try String(wireBytes: run.wireBytes[...]).unicodeScalars.contains("\u{34F}"))
    }

    @Test func anyTextCanBeComposed() throws {
        let long = String(repeating: "x", count: 1000)
        let pieces = ["é", "ж", "🙂", " ", "word", ",", "\"", "\\", "<a@b>", "=?", "?=", "(", ":", ".", "_", "\u{301}"]
        var random = Seeded(43)
        for _ in cases(150) {
            let name = random.text(of: pieces, most: 40) + "é"
            let address = Address(name: name.trimmed, address: "a@b")
            let written = HeaderBlock("To: \(address.encoded)\n\n".bytes)
            #expect(written.entries("to") == [.mailbox(address)])
            let words = EncodedWords.encode(name).bytes
            #expect(try EncodedWords.decode(words) == Parser.shared.ask(Requests.decodedText, words))
            let field = random.pick(["Subject", "References", "X-Note", "Sender", "Resent-To", "Content-Language"])
            let value = random.text(of: pieces + [long], most: 8)
            let text = random.text(of: pieces + [long, "\n", "\r\n", "\r", "\0", "\t", "From ", "="], most: 12)
            let file = OutgoingAttachment(name: random.text(of: pieces + [long], most: 6), contents: Blob([]))
            #expect(throws: Never.self, "\(field): \([value, text, file.name])") {
                try Composer.write(fields: [(field, value)], text: Blob(text.bytes), attachments: [file], to: Buffer())
            }
        }
    }

    @Test(arguments: ["Bücher.example", "bu\u{308}cher.example", "пример.рф", "例え.テスト", "faß.de", "a-é-1.b.ελ"])
    func aDomainGetsItsASCIIForm(domain: String) {
        #expect(Address.normalized("a@" + domain)?.hasPrefix("a@xn--") == true)
    }
}
