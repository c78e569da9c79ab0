import Support

@Suite struct Base64Tests {
    @Test func agreesWithFoundationAtEveryLengthAndSplit() throws {
        var random = Seeded(1)
        for length in Array(0...200) + [65_535, 65_536, 65_537] {
            let bytes = random.bytes(length)
            #expect(Base64.encode(bytes) == Data(bytes).base64EncodedString())
            let (lines, cut) = (Buffer(), random.below(length + 1))
            let writer = Base64Writer(to: lines)
            try writer.write(bytes[..<cut])
            try writer.write(bytes[cut...])
            try writer.finish()
            #expect(lines.bytes.text.lines.allSatisfy { $0.count <= 76 })
            var decoder = Base64Decoder()
            let split = random.below(lines.bytes.count + 1)
            let decoded = decoder.decode(lines.bytes[..<split]) + decoder.decode(lines.bytes[split...])
            #expect(decoded == bytes)
            #expect(!decoder.sawForeignText)
        }
    }

    @Test(arguments: [
        ("QUJD\r\n  REVG \n", false), ("QUJD\nSent from my phone\n", true), ("QQ==\nfooter\n", true),
        ("QUJD\n-- \n", true),
    ])
    func noticesForeignText(text: String, isForeign: Bool) {
        var decoder = Base64Decoder()
        _ = decoder.decode(text.chunk)
        #expect(decoder.sawForeignText == isForeign)
    }
}
