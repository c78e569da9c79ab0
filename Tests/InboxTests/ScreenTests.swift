import Support

@testable import Inbox

@Suite struct ScreenTests {
    @Test func theVeilShowsOneFragmentAtATime() {
        let rows =
            [Row("one two"), Row(), Row("three")]
            + (1...3).map { Row(spans: [("strip\($0)", .plain)], isPicture: true) }
        var veil = Veil(.word)
        let frames = (0..<6).map { _ in
            defer { veil.step(forward: true, in: rows) }
            return rows.indices.map { veil.reveal($0, in: rows).text }.joined()
        }
        #expect(frames == ["one", "    two", "three", "strip1strip2", "strip2strip3", "strip3"])
    }

    @Test func aPictureKeepsItsColoursAndNoEscapes() {
        let row = Picture.row("\u{1B}[?25l\u{1B}[38;5;196;48;5;17m▄▄\u{1B}[0m \u{1B}[2J")
        #expect(row.text == "▄▄ ")
        #expect(row.spans.map(\.look.foreground) == [196, -1])
        #expect(row.spans[0].look.background == 17)
    }
}
