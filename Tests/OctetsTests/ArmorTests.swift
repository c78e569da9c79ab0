import Support

@Suite struct ArmorTests {
    static let manglings: [String: @Sendable (String) -> String] = [
        "clean": { $0 },
        "crlf": { $0.replacing("\n", with: "\r\n") },
        "bare cr": { $0.replacing("\n", with: "\r") },
        "quoted": { $0.lines.map { "> > " + $0 }.joined(separator: "\n") },
        "indented": { $0.lines.map { "\t  " + $0 + "  " }.joined(separator: "\n") },
        "no-break spaces": { $0.replacing(" ", with: "\u{A0}").replacing("\n", with: "\u{A0}\n") },
        "one line": { $0.replacing("\n", with: " ") },
        "doubled newlines": { $0.replacing("\n", with: "\n\n") },
        "chat": { "Émile: here it is " + $0 + "Bob: thanks" },
        "dash-escaped": { $0.replacing("-----BEGIN", with: "- -----BEGIN").replacing("-----END", with: "- -----END") },
        "wrapped marker": { $0.replacing("TEST BLOCK", with: "TEST\nBLOCK") },
        "no end line": { $0.replacing("-----END TEST BLOCK-----", with: "Best wishes, Ann") },
    ]

    @Test(arguments: manglings.keys.sorted(), [150, 151, 152])
    func readsBlocksAsPeoplePasteThem(mangling: String, length: Int) throws {
        var random = Seeded(length)
        let (armor, bytes) = (Armor("TEST BLOCK"), random.bytes(length))
        let lines = bytes.batches(of: 48).map { Base64.encode($0) + "\n" }.joined()
        let block =
            armor.beginLine + "Comment: made by https://example.org/ some tool\n\n" + lines + "=abcd\n" + armor.endLine
        let pasted = Self.manglings[mangling]?(block) ?? ""
        #expect(armor.blocks(in: (pasted + "\n" + pasted).chunk).map(\.bytes) == [bytes, bytes])
    }

    @Test(arguments: [String.Encoding.utf16BigEndian, .utf16LittleEndian])
    func savedTextIsUTF8(encoding: String.Encoding) throws {
        let text = "-----BEGIN é-----\n"
        #expect(Bytes(try #require(("\u{FEFF}" + text).data(using: encoding)))[...].asSavedText.text == text)
        #expect(("\u{FEFF}" + text).chunk.asSavedText == text.chunk)
    }
}
