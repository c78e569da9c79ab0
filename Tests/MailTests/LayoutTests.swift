import Model
import Support

@testable import Mail

@Suite struct LayoutTests {
    @Test(
        arguments: [
            ("café".bytes, nil, "café"),
            ([0x8C, 0x63, 0xB9, 0xE6], "ks_c_5601-1987", "똠방"), ("plain".bytes, "x-nonsense", "plain"),

            ([0xF0, 0xD2, 0xC9], "KOI8-R", "При"), ([0x61, 0xFF, 0x62], "euc-jp", "a\u{FFFD}b"),
            ([0xF9], "windows-1255", "ש"),
        ] as [(Bytes, String?, String)])
    func charsets(bytes: Bytes, label: String?, text: String) throws {
        #expect(try BodyText(Part(text: bytes, charset: label)).string().safeText == text)
    }

    @Test func flowedParagraphsAreJoinedWithinTheirQuoteDepth() {
        var (keeping, deleting) = (Flow(deletesSpace: false), Flow(deletesSpace: true))
        let quoted =
            keeping.join("one \ntwo\n> three \n".chunk) + keeping.join("> four \n>> five\n From\n-- \nsig\n".chunk)
        #expect(quoted.text == "one two\n> three four \n>> five\nFrom\n-- \nsig\n")
        #expect(deleting.join("on \r\ne\r\n".chunk).text == "one\n")
    }

    @Test(
        arguments: [(nil, "é".bytes), ("euc-jp", [0xA4, 0xA2]), ("utf-16le", [0x3D, 0xD8, 0x00, 0xDE])]
            as [(String?, Bytes)])
    func noCharacterIsSplitInLargeText(label: String?, character: Bytes) throws {
        var run = character
        while run.count < 1 << 20 { run += run }
        let bytes = (label == "utf-16le" ? [0x61, 0] : [0x61]) + run + run.prefix(200_000)
        let pieces = try BodyText(Part(text: bytes, charset: label)).source()
        while let piece = try pieces.next() { try #require(!piece.text.contains("\u{FFFD}")) }
    }

    @Test func attachmentNamesAreSafeAndDistinct() {
        var names = AttachmentNames()
        let given = [
            "bill 3/2026.pdf", "scan.png", "scan.png", "scan-2.png", "../../.ssh", "-rf", "a\u{202E}fdp.exe\n", nil,
            "..", String(repeating: "ж", count: 150) + ".txt",
        ]
        let made = given.map { name in
            var part = Part(text: [])
            part.fileName = name
            return names.name(for: part)
        }
        #expect(
            made.dropLast() == [
                "bill 3_2026.pdf", "scan.png", "scan-2.png", "scan-2-2.png", "_.._.ssh", "rf", "afdp.exe",
                "attachment.txt", "attachment-2.txt",
            ])
        #expect(made[9] == String(repeating: "ж", count: 100) + ".txt")
    }

    @Test func composedMailReadsBack() throws {
        let file = OutgoingAttachment(name: "résumé.txt", contents: Blob([0, 255, 13, 10, 10]))
        let fields = [("To", "Zoë <z@example.org>"), ("Subject", "Grüße\nBcc: x@example.org")]
        let output = Buffer()
        try Composer.write(fields: fields, text: Blob("tschüss\n".bytes), attachments: [file], to: output)
        let message = try Message(output.blob)
        let layout = try Layout(message.structure())
        #expect(message.header.shown("subject") == "Grüße Bcc: x@example.org")
        #expect(!message.header.has("bcc"))
        #expect(message.header.entries("to") == [.mailbox(Address(name: "Zoë", address: "z@example.org"))])
        #expect(message.header.fields.allSatisfy { $0.raw.allSatisfy { $0 < 0x80 } })
        #expect(try layout.string() == "tschüss\n")
        #expect(layout.attachments.map(\.fileName) == [file.name])
        #expect(try layout.attachments[0].bytes() == file.contents.read())
    }
}
