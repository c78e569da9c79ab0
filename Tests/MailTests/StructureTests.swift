import Model
import Support

@testable import Mail

@Suite struct StructureTests {
    func structure(_ mail: Bytes) throws -> Part { try Message(Blob(mail)).structure() }

    @Test(arguments: ["\n", "\r\n"])
    func partsOfAnySizeComeBackExactly(lineEnd: String) throws {
        var random = Seeded(7)
        let sizes =
            [0, 1, 65_400, 65_480, 65_490, 65_500, 65_536, 131_071, 300_000]
            + (0..<12).map { _ in 65_470 + random.below(90) }
        let bodies = sizes.map { size in String((0..<size).map { $0 % 70 == 69 ? "\n" : $0 % 997 == 0 ? "-" : "x" }) }
        let mail = multipart(bodies.map { "Content-Type: text/plain\n\n\($0)" })[...].withLineEnds(lineEnd.bytes)
        #expect(
            try structure(mail).children.map { try Bytes($0.bytes()) }
                == bodies.map { $0.chunk.withLineEnds(lineEnd.bytes) })
    }

    @Test func thePartsOfALargeMailComeBackExactlyFromAThriftyOutline() throws {
        let line = String(repeating: "x", count: 75) + "\n"
        let attached = "Content-Type: message/rfc822\n\n" + String(repeating: "Received: \(line)", count: 200)
        let sizes = [450_000] + Array(104...110) + Array(repeating: 800, count: 30)
        let parts = sizes.map { "\n" + String(repeating: line, count: $0) } + [attached + "Content-Type: a/b\n\nend"]
        let mail = multipart(parts)
        #expect(try Outline(header: [], body: Blob(mail)).bytes.count < 500_000)
        let leaves = try structure(mail).leaves
        #expect(leaves.map(\.encodedSize) == sizes.map { $0 * line.count } + [3])
        #expect(leaves.last?.mediaType == "a/b")
    }

    @Test func theSignedPartIsTakenAsItWasSent() throws {
        let signed = "Content-Type:\n multipart/mixed; boundary=in\n\n--in\n\ntext\n\n\n--in--\n"
        let inner = multipart(
            [signed, "Content-Type: application/pgp-signature\n\nsig"], type: "signed", boundary: "s"
        ).asEntity
        #expect(try structure(multipart(["\nfirst", inner])).children[1].firstPartAsSent()?.text == signed)
    }

    @Test(
        arguments: [

            ("could start MIME parts", String(repeating: "--b\n\n", count: 10_100)),

            ("MIME depth", "--b\n" + String(repeating: "Content-Type: message/rfc822\n\n", count: 100)),

        ].enumerated().map { Limit(name: $1.0, body: $1.1) })
    func pastALimitTheRefusalNamesIt(limit: Limit) {
        let mail = "Content-Type: multipart/mixed; boundary=b\n\n\(limit.body)".bytes
        #expect(#expect(throws: Failure.self) { try structure(mail) }?.what.contains(limit.name) == true)
    }

    @Test(arguments: [("Content-Type: a/b\nContent-Type: c/d\n", "c/d"), ("Content-Type: text\n", "text/plain")])
    func aHeaderReadsAtTheTopAsItDoesInAPart(fields: String, type: String) throws {
        #expect(try structure("From: a@b\n\(fields)\nword".bytes).mediaType == type)
        #expect(try structure(multipart(["\(fields)\nword"])).children.first?.mediaType == type)
    }

    @Test func anOddDateIsRead() {
        #expect(HeaderBlock("Date: 1 Jan 70 00:01 EST\n".bytes).date == 5 * 3600 + 60)
    }

    struct Limit: CustomTestStringConvertible {
        let name: String
        let body: String
        var testDescription: String { name }
    }
}
