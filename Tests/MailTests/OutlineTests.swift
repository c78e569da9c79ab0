import Model
import Support
import WorkerProtocol

@testable import Mail

/// A carrier, which mayfly reads itself, and an outline, from which it has cut the long bodies, read as the whole
/// would.
@Suite struct OutlineTests {
    var random = Seeded(40)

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
}
