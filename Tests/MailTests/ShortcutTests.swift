import Model
import ParserProtocol
import Support

@testable import Mail

/// Whatever Mail reads without the parser, it reads as GMime does.
@Suite struct ShortcutTests {
    var random = Seeded(40)

    /// All that a reader can learn of a tree.
    func description(_ part: Part) throws -> String {
        let label = "\(part.mediaType) \(part.fileName ?? "") \(part.isAttachment)"
        guard case .leaf = part.content else { return "\(label) \(try part.children.map(description))" }
        return "\(label) \(try part.bytes().hex)"
    }

    @Test mutating func plainText() throws {
        let types = ["text/plain", "TEXT/Plain", "text /plain", "te xt/plain", "\"text/plain\"", "text/html"]
        let parameters = ["", ";charset=utf-8", "; charset=\"US-ASCII\"", ";\n\tcharset=UTF-8", "; format=flowed"]
        let others = [
            "Content-Transfer-Encoding: 8BIT\n", "Content-Transfer-Encoding: base64\n", "Content-Type: a/b\n",
        ]
        var taken = 0
        for _ in cases(300) {
            let type = random.pick(["", "Content-Type: \(random.pick(types))\(random.pick(parameters))\n"])
            let fields = type + random.text(of: others + ["Content-Disposition: attachment\n"], most: 2)
            let message = try Message(Blob("From: a@b\n\(fields)\n".bytes + random.bytes(6) + "é".utf8))
            guard let quick = message.plainText() else { continue }
            let parsed = try message.parsedStructure()
            #expect(try description(quick) == description(parsed), "\(fields)")
            #expect(try BodyText(quick).string() == BodyText(parsed).string(), "\(fields)")
            taken += 1
        }
        #expect(taken > 20)
    }

    @Test func anUnknownCharsetIsGuessed() {
        #expect(
            ["caf=C3=A9", "caf=E9"].map { EncodedWords.decode("=?x-unknown?q?\($0)?=".bytes) } == ["café", "café"])
        #expect(Charset.decode("café".chunk, label: "x-unknown") == "café")
    }

    /// It differs on purpose in the type alone.
    @Test mutating func aTypeOfMereWordsHidesNoStructure() throws {
        let words = ["text", "multipart", "message", " ", "(a)", "boundary=b", "name=x", "\"", ","]
        for _ in cases(200) {
            let type = random.text(of: words, most: 4)
            let message = try Message(Blob("From: a@b\nContent-Type: \(type)\n\n--b\n\nword\n--b--\n".bytes))
            try #require(message.namesNoType)
            #expect(try message.structure().bytes() == message.parsedStructure().bytes(), "\(type)")
        }
    }

    @Test mutating func textWithAnHTMLAlternative() throws {
        func facts(_ part: Part) throws -> [String] {
            let rests = try [part.tail, part.headerStart].map { try $0?.read().text ?? "none" }
            let labels = ["\(part.parameters.sorted { $0.key < $1.key })", part.enclosingBoundary ?? ""]
            return try [description(part)] + rests + labels + part.children.flatMap(facts)
        }
        let edits = [
            "\n", "\n", " ", "\t", "\r", "\0", "--", "--b=1\n", "\"", ";", ":", "=", "=?", "(", "a", "From ", "é",
        ]
        let usual = """
            From: a@b\nContent-Type: multipart/alternative;\n boundary="b=1"\n
            --b=1\nContent-Type: text/plain; charset="UTF-8"\n\nOne\n
            --b=1\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n<p>=41\n--b=1--\n
            """
        var taken = 0
        for _ in cases(3000) {
            var mail = usual.bytes
            for _ in 0..<random.below(3) {
                let place = random.below(mail.count)
                mail.replaceSubrange(place..<place + random.below(2), with: random.text(of: edits, most: 2).utf8)
            }
            let message = try Message(Blob(mail))
            guard let quick = try OrdinaryAlternatives.structure(of: message) else { continue }
            #expect(try facts(quick) == facts(try message.parsedStructure()), "\(mail.text.debugDescription)")
            taken += 1
        }
        #expect(taken > 1000)
    }

    @Test mutating func anUntouchedCarrier() throws {
        let edits = ["\n", "--", "--=_mayfly\n", "--=_mayfly--\n", " ", "\r", "word", "\n--=_mayfly\n\nword\n"]
        var taken = 0
        for _ in cases(300) {
            let output = Buffer()
            let envelope = random.bytes(random.below(200))
            try Carrier.write(fields: "From: a@b\n".bytes, to: output) { try $0.write(envelope) }
            var mail = output.bytes
            mail.insert(contentsOf: random.text(of: edits, most: 2).utf8, at: mail.count - random.below(60))
            let message = try Message(Blob(mail))
            guard let quick = try Carrier.structure(ofUntouched: message) else { continue }
            let parsed = try message.parsedStructure()
            guard case .multipart(let parts, let strayText) = parsed.content else { throw MalformedWire() }
            try #require(parts.count == 2, "\(mail.text)")
            #expect(strayText == "")
            #expect(try Carrier.isNoteOrBlank(parts[0]))
            // Where only the last line ends in CRLF, GMime takes a digit for the CR of the line before.
            guard !mail.suffix(4).contains(ASCII.carriageReturn) else { continue }
            #expect(try quick.children[0].bytes() == parts[1].bytes(), "\(mail.text.debugDescription)")
            taken += 1
        }
        #expect(taken > 50)
    }

    mutating func entity(depth: Int) -> String {
        switch depth < 3 ? random.below(4) : 3 {
        case 0: return "Content-Type: message/rfc822\n\nSubject: s\n" + entity(depth: depth + 1)
        case 1: return container(depth: depth + 1)
        default:
            let size = random.pick([0, 10, 65_450 + random.below(120), 140_000])
            let line = random.pick(["x", "words and - dashes\n", "\n"])
            let text = String(repeating: line, count: size / line.utf8.count)
            return "Content-Type: text/plain\n\n" + text + random.pick(["", "\n-- \nsignature", "\n--b\n" + text])
        }
    }

    mutating func container(depth: Int) -> String {
        let parts = (0...random.below(3)).map { _ in "--b\(depth)\n\(entity(depth: depth))\n" }
        let closing = random.pick(["--b\(depth)--\n", "--b\(depth)-- \nepilogue\n", ""])
        return "Content-Type: multipart/mixed; boundary=b\(depth)\n\n" + parts.joined() + closing
    }

    @Test mutating func anOutlineHasThePartsOfTheWhole() throws {
        for _ in cases(15) {
            let mail = container(depth: 0).chunk.withLineEnds(random.pick(["\n", "\r\n"]).bytes)
            let whole = try Parser.shared.ask(Requests.parts, mail).rows.compactMap { row -> Chunk? in
                if case .leaf(let range, _) = row.content { mail[range] } else { nil }
            }
            let outlined = try Message(Blob(mail)).structure().leaves.filter(\.isText).map { try $0.bytes() }
            #expect(outlined.map(\.count) == whole.map(\.count))
            #expect(outlined.map(\.text).hashValue == whole.map(\.text).hashValue)
        }
    }

    @Test mutating func dates() throws {
        var taken = 0
        for _ in cases(1500) {
            let two = { (number: Int) in number < 10 ? "0\(number)" : "\(number)" }
            let day = random.pick([String(random.below(33)), two(random.below(32)), "29"])
            let month = random.pick("Jan Feb Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec mar".words)
            let time = [25, 61, 62].map { two(random.below($0)) }.joined(separator: ":")
            let offset = two(random.below(16)) + two(random.pick([0, 0, 30, 45, 59, 60]))
            let zone =
                random.pick(["+" + offset, "-" + offset, "GMT", "EST"]) + random.pick(["", " (CET)", " (EST)", " ()"])
            let weekday = random.pick(["", "Tue, ", "Sun,  "])
            let date = "\(weekday)\(day) \(month) \(1965 + random.below(140)) \(time) \(zone)"
            guard let quick = OrdinaryDate.read(date.chunk) else { continue }
            #expect(try quick == Parser.shared.ask(Requests.date, date.bytes), "\(date)")
            taken += 1
        }
        #expect(taken > 500)
    }

    @Test func anOddDateGoesToTheParser() {
        #expect(HeaderBlock("Date: 1 Jan 70 00:01 EST\n".bytes).date == 5 * 3600 + 60)
    }

    @Test mutating func encodedWords() throws {
        var taken = 0
        for _ in cases(1500) {
            let tokens = (0...random.below(3)).map { _ in
                let text = random.text(of: ["a", "é", "ж", " ", "@", "\n", "=?"], most: 4).bytes
                let escaped = random.text(
                    of: ["a", "_", "=C3=A9", "=e9", "=", "=4", "=85", "=00", "=1B", "(", ","], most: 3)
                let charset = random.pick(["utf-8", "UTF-8", "iso-8859-1", "us-ascii"])
                let words = ["=?\(charset)?B?\(Base64.encode(text))?=", "=?\(charset)?q?\(escaped)?="]
                return random.pick(words + words + ["word", "<a@b>", "?=", "\""]) + random.pick([" ", " ", " \t", ""])
            }
            let value = (random.pick(["", " "]) + tokens.joined()).bytes
            guard let quick = OrdinaryWords.decode(value[...]) else { continue }
            #expect(try quick.bytes == Parser.shared.ask(Requests.decodedText, value).bytes, "\(value.text)")
            taken += 1
        }
        #expect(taken > 200)
    }

    @Test func windows1252() throws {
        let all = Bytes(0...255)
        let converted = try Parser.shared.ask(
            Requests.conversion, TextPiece(charset: "cp1252", bytes: all, isLast: true))
        #expect(Windows1252.decode(all[...]).bytes == converted?.bytes)
    }
}
