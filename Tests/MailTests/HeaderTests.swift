import Model
import Support

@testable import Mail

@Suite struct HeaderTests {
    @Test func anMboxLineIsNoField() {
        let header = HeaderBlock(
            "From ann@example.org  Tue Mar  3 10:15:00 2026\nFrom : ann@example.org\n\nFrom here\n".bytes)
        #expect(header.mboxLine.text.hasSuffix("2026\n"))
        #expect(header.fields.map(\.name) == ["from"])
    }

    @Test func strippingTakesEverySpellingAndNothingElse() throws {
        let mail = Blob("A: 1\r\nBCC : x,\r\n y\r\njunk\r\nbcc:z\r\nB: 2\r\n\r\nBcc: body\r\n".bytes)
        #expect(
            try HeaderBlock(mail).stripping(["bcc"], from: mail).readAll(limit: .max)?.text
                == "A: 1\r\njunk\r\nB: 2\r\n\r\nBcc: body\r\n")
    }

    @Test func strippingNothingChangesNothing() throws {
        var random = Seeded(6)
        for _ in 0..<2000 {
            let mail = Blob(
                (0..<random.below(12)).flatMap { _ in
                    ["From ", "A:", " ", "\n", "\r\n", "\r", "b", "\0"][random.below(8)].bytes
                })
            #expect(
                try HeaderBlock(mail).stripping([], from: mail, keepingMboxLine: true).readAll(limit: .max)
                    == Bytes(mail.read()))
        }
    }

    @Test func anArchiveShowsOnlyChosenFieldsAndNoBodyText() {
        let mail =
            "From: a\rX-Mayfly-Status: verified\nSubject: s\nList-Id: l\nStatus: O\nContent-Type: x/y\nbody line\nTo: in the body\n\n"
        #expect(
            OuterHeader.forArchive(HeaderBlock(mail.bytes), keeping: ["from", "to", "list-*"]).text
                == "From: aX-Mayfly-Status: verified\nList-Id: l\n")
        #expect(
            HeaderBlock(OuterHeader.forArchive(HeaderBlock(mail.bytes), keeping: ["*"])).fields.map(\.name) == [
                "from", "subject", "list-id",
            ])
    }

    @Test func neighbouringPaddedWordsLoseNothing() throws {
        // "é" is split between the first two.
        let words = "=?utf-8?B?YcM=?= =?utf-8?b?qWI=?=\n =?utf-8?B?Yw==?="
        let message = try Message(
            Blob("Subject: \(words)\nFrom: \(words) <a@b>\nContent-Type: a/b; name=\"\(words)\"\n\n".bytes))
        #expect(
            try [
                message.header.shown("subject"), message.header.entries("from").first?.mailbox?.name,
                message.structure().fileName,
            ] == ["aébc", "aébc", "aébc"])
    }
}
