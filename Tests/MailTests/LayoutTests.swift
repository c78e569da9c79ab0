import Model
import Support

@testable import Mail

@Suite struct LayoutTests {
    @Test(
        arguments: [
            ([0x63, 0x61, 0x66, 0xE9], nil, "café"), ("café".bytes, "iso-8859-1", "café"),
            ([0x93, 0x61, 0x94], "us-ascii", "“a”"),
            ([0x8C, 0x63, 0xB9, 0xE6], "ks_c_5601-1987", "똠방"), ("plain".bytes, "x-nonsense", "plain"),
            ([0xE9], "utf-8", "é"),
            ([0xF0, 0xD2, 0xC9], "KOI8-R", "При"), ([0x61, 0xFF, 0x62], "euc-jp", "a\u{FFFD}b"),
            ([0xF9], "windows-1255", "ש"),
        ] as [(Bytes, String?, String)])
    func charsets(bytes: Bytes, label: String?, text: String) {
        #expect(Charset.decode(bytes[...], label: label) == text)
    }

    @Test func flowedParagraphsAreJoinedWithinTheirQuoteDepth() {
        var (keeping, deleting) = (Flow(deletesSpace: false), Flow(deletesSpace: true))
        let quoted =
            keeping.join("one \ntwo\n> three \n".chunk) + keeping.join("> four \n>> five\n From\n-- \nsig\n".chunk)
        #expect(quoted.text == "one two\n> three four \n>> five\nFrom\n-- \nsig\n")
        #expect(deleting.join("on \r\ne\r\n".chunk).text == "one\n")
    }

    @Test func htmlKeepsOnlyItsWords() {
        #expect(
            HTML.text("<style>p{}</style><!-- a --><p>Caf&eacute; <b>&amp;</b>\n t&#101;a &x; 1 < 2</P>").trimmed
                == "Café & tea &x; 1 < 2")
    }

    @Test(arguments: [
        ("&alpha;&trade;&thetasym;&nbsp;&hellip;", "α™ϑ …"),
        ("&notit; &bogus; ?a&copy=1 &amp", "&notit; &bogus; ?a&copy=1 &"),
        ("a <a href=\"x>b</a> c", "a b c"), ("<p title='a>one</p><p>two", "one\n\ntwo"),
    ])
    func htmlLosesNoWordToBrokenMarkup(html: String, text: String) { #expect(HTML.text(html) == text) }

    @Test func htmlInPiecesReadsAsItDoesWhole() throws {
        var random = Seeded(13)
        let pieces = [
            "<p>", "</p>", "<!--", "-->", "<style>", "</style>", "&eacute;", "&", "<", ">", "é", "word", " ", "<pre>",
        ]
        for _ in 0..<300 {
            let html = (0..<60).map { _ in pieces[random.below(pieces.count)] }.joined()
            let streamed = HTML.text(streaming: Blob(html.bytes).source(chunkSize: 1 + random.below(50)))
            #expect(try streamed.readAll(limit: .max)?.text == HTML.text(html), "\(html)")
        }
    }

    @Test(
        arguments: [(nil, "é".bytes), ("euc-jp", [0xA4, 0xA2]), ("utf-16le", [0x3D, 0xD8, 0x00, 0xDE])]
            as [(String?, Bytes)])
    func noCharacterIsSplitInLargeText(label: String?, character: Bytes) throws {
        var run = character
        while run.count < 1 << 20 { run += run }
        let bytes = (label == "utf-16le" ? [0x61, 0] : [0x61]) + run + run.prefix(200_000)
        let streamed = try Charset.decoding(label: label) { Blob(bytes).source() }.readAll(limit: .max)
        #expect((streamed == Charset.decode(bytes[...], label: label).bytes) == true)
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
        let file = Enclosure(name: "résumé.txt", contents: Blob([0, 255, 13, 10, 10]))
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
