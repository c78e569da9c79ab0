import Model
import Support

@testable import Mail

@Suite struct HeaderTests {
    @Test func anMboxLineIsNoField() {
        let header = HeaderBlock(
            "From ann@example.org  Tue Mar  3 10:15:00 2026\nFrom : ann@example.org\n\nFrom here\n".bytes)
        #expect(header.mboxLine.text.hasSuffix("2026\n") && header.fields.map(\.name) == ["from"])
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
                message.header.shown("subject"), message.header.addresses("from")?[0].name,
                message.structure().fileName,
            ] == ["aébc", "aébc", "aébc"])
    }

    @Test func thePlainAddressShortcutAgreesWithGMime() {
        var random = Seeded(12)
        var taken = 0
        for _ in 0..<20_000 {
            let word = {
                (0...random.below(3)).map { _ in
                    ["a", "Z", "7", "+", "-", "_", ".", " ", "xn--", "@", ","][random.below(random.below(11) + 1)]
                }.joined()
            }
            let text = (random.below(2) == 0 ? "\(word())@\(word())" : "\(word()) <\(word())@\(word())>").bytes
            guard let plain = Address(plain: text[...]) else { continue }
            taken += 1
            #expect(Address.parsed(text) == [plain], "\(text.text)")
        }
        #expect(taken > 5000)
    }

    @Test func addressesComeOutOfGroupsAndDomainsAreASCII() {
        let list = Address.list("Team: \"Doe, J\" <j@example.org>, k@bücher.example;, (note) l@example.org".bytes)
        #expect(list?.map(\.address) == ["j@example.org", "k@xn--bcher-kva.example", "l@example.org"])
        #expect(Address.list(String(repeating: "a:", count: 100_000).bytes) == nil)
        #expect(
            ["A@Example.org", "a", "a b@c", "-f@c", "a@b, c@d", "N <a@b>"].map(Address.normalized) == [
                "a@example.org", nil, nil, nil, nil, nil,
            ])
    }
}
