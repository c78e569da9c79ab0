import Support

@testable import Inbox

@Suite struct DrawnLinesTests {
    @Test func everyRowOfEverySegmentMustBeDrawnInOneLayoutOfItsLine() {
        var drawn = DrawnLines(segments: 2)
        drawn.layOut(segment: 0, as: [[Row("a")], [Row("")], [Row("b"), Row("c")]])
        for row in [0, 3] { drawn.note(row: row) }
        drawn.layOut(segment: 1, as: [[Row("d")]])
        drawn.note(row: 0)
        #expect(!drawn.isEverything)
        drawn.layOut(segment: 0, as: [[Row("a")], [Row("")], [Row("b c")]])
        #expect(!drawn.isEverything)
        drawn.note(row: 2)
        #expect(drawn.isEverything)
    }
}
