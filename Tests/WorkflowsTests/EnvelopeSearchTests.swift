import Mail
import Support

@testable import Workflows

@Suite struct EnvelopeSearchTests {
    static let memory = 1 << 20

    var random = Seeded(44)

    mutating func pick<Element>(_ choices: [Element]) -> Element { choices[random.below(choices.count)] }

    /// An envelope's start in one of its guises, or else mere words.
    mutating func content() -> Bytes {
        let envelope = "mayfly".bytes + [1] + random.bytes(20)
        let armor = pick(["", "a", "> ab\n"]) + Carrier.armor.beginLine + Base64.encode(envelope) + "\n"
        let wide: Bytes = armor.bytes.flatMap { [$0, 0] }
        return pick([envelope, Base64.encode(envelope).bytes, armor.bytes, wide, [0] + wide.dropLast(), "words".bytes])
    }

    mutating func encoded(_ bytes: Bytes) -> (name: String, body: Bytes) {
        switch random.below(4) {
        case 0:
            // Each run is padded, which starts the next one afresh.
            let runs = bytes.batches(of: pick([1, 2, 3, 57])).map { Base64.encode($0) }
            return (
                pick(["base64", "BASE64", "base64 (a)", "\n base64"]), runs.joined(separator: pick(["\n", " "])).bytes
            )
        case 1:
            let escapes = bytes.map { "=" + [$0].hex + pick(["", "=\n"]) }
            return (
                pick(["quoted-printable", "Quoted-Printable", "=?utf-8?q?quoted-printable?="]), escapes.joined().bytes
            )
        case 2:
            // One byte to a line.
            var lines = Bytes()
            for byte in bytes { lines += [1, byte >> 2, (byte & 3) << 4, 0, 0].map { $0 + ASCII.space } + "\n".bytes }
            return ("x-uuencode", "begin 644 a\n".bytes + lines)
        default: return ("8bit", bytes)
        }
    }

    mutating func entity(depth: Int) -> Bytes {
        if depth < 2, random.below(3) > depth {
            var mail = "Content-Type: multipart/mixed; boundary=b\(depth)\n\n--b\(depth)".bytes
            for _ in 0...random.below(2) { mail += "\n".bytes + entity(depth: depth + 1) + "\n--b\(depth)".bytes }
            return mail + "--\n".bytes
        }
        let (name, body) = encoded(content())
        let field = pick(["Content-Transfer-Encoding: ", "content-transfer-encoding:", "Content-Transfer-Encoding : "])
        let others = [
            "", "", "", "Content-Type: text/html\n", "junk\n", " \n", "--x: y\n", "Content-Transfer-Encoding: 7bit\n",
        ]
        return "\(pick(others))\(field)\(name)\n\(pick(others))\(pick(["\n", "\n", "\r\n", ""]))".bytes + body
    }

    @Test mutating func deliveryPassesOverNoEnvelopeThatParsingFinds() throws {
        var found = 0
        for _ in 0..<(isLongRun ? 30_000 : 800) {
            let mail = "From: a@b\n".bytes + entity(depth: 0)
            let message = try Message(Blob(mail))
            let parsed = try EnvelopeSearch(parsing: message, memory: Self.memory).envelopes.count
            let delivered = try EnvelopeSearch(message, memory: Self.memory).envelopes.count
            #expect(delivered == parsed, "\(mail.text.debugDescription)")
            found += parsed
        }
        #expect(found > 200)
    }

    @Test func theRestOfAMailThatWasPassedOverStillHasItsParts() throws {
        let message = try Message(Blob(multipart(["\none", "\ntwo"])))
        #expect(try EnvelopeSearch(message, memory: Self.memory).rest?.children.count == 2)
    }
}
