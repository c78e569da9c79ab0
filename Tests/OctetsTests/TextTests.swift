import Support

@Suite struct TextTests {
    @Test(arguments: ["plain@example.org", "", "a b", "it's", "a'\u{301}$HOME'\u{301}", "`id`\n$(id)"])
    func aQuotedWordIsTheSameWordToTheShell(word: String) throws {
        let outcome = try execute(Subprocess.shell("printf %s \(word.shellQuoted)"), environment: ["HOME": "expanded"])
        #expect(outcome.bytes == word.bytes)
    }

    @Test func onlyAnAbsurdRunOfAccentsIsBroken() {
        let run = String(repeating: "\u{301}\u{323}", count: 64)
        #expect("a\(run)b\(run)".bytes.text.bytes == "a\(run)b\(run)".bytes)
        let broken = "a\(run)\u{34F}\(run)\u{34F}\u{301}b".bytes
        #expect("a\(run)\(run)\u{301}b".bytes.text.bytes == broken)
        #expect("a\(run)\u{200E}\(run)\u{301}b".safeLine.bytes == broken)
        #expect(broken.text.bytes == broken)
    }

    @Test func nothingThatATerminalObeysSurvives() {
        let hostile = "a\u{1B}[31mb\u{9D}c\rd\ne\u{202E}f\u{2066}g\u{7}\u{0}\t."
        #expect(hostile.safeLine == "a\u{FFFD}[31mb\u{FFFD}c d efg\u{FFFD}\u{FFFD} .")
        #expect(hostile.safeText == "a\u{FFFD}[31mb\u{FFFD}c\nd\nefg\u{FFFD}\u{FFFD}\t.")
        #expect("one\r\ntwo".safeText == "one\ntwo")
    }

    @Test func wrappedRowsFitAndLoseNoWord() {
        ThisProcess.useUnicodeWidths()
        var random = Seeded(2)
        for _ in 0..<200 {
            let line = (0..<random.below(80)).map { _ in ["a", "b", " ", "漢", "\t"][random.below(5)] }.joined()
            let width = 2 + random.below(20)
            let rows = line.wrapped(to: width)
            #expect(rows.allSatisfy { $0.cellWidth <= width })
            #expect(rows.joined().filter { !$0.isWhitespace } == line.filter { !$0.isWhitespace })
            #expect(line.safeLine.fitted(to: width).cellWidth == width)
        }
    }

    @Test(arguments: [
        ("7d", 604_800), ("90s", 90), ("8H", 28_800), ("7", nil), ("0d", nil), ("-1d", nil), ("99999999999w", nil),
        ("", nil),
    ])
    func spans(text: String, seconds: Int?) { #expect(Clock.parseSpan(text) == seconds) }

    @Test func quotedTextStaysOneWord() throws {
        let text = "it's $(a) `b` \"c\"\n*"
        #expect(try execute(Subprocess.shell("printf %s " + text.shellQuoted), environment: [:]).text == text)
    }
}
