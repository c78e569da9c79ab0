import Support

@testable import Inbox

@Suite struct LineEditorTests {
    /// A capital is that letter with Ctrl, > is Tab, and the result has | for the cursor.
    @Test(arguments: [
        ("acBb", "ab|c"), ("one twoW", "one |"), ("one two  WW", "|"), ("abBUx", "x|b"), ("abAK", "|"), ("abADE", "b|"),
        ("BFDW", "|"), ("PP", "old|"), ("PPPN", "new|"), ("k>", "kim|"), ("k>>", "kit|"), ("k>>>", "kim|"),
        ("k>,", "kim,|"), ("x>", "x|"),
    ])
    func theKeysAreReadlines(keys: String, result: String) {
        var line = LineEditor(history: ["old", "new"])
        for key in keys {
            line.take(key == ">" ? .tab : key.isUppercase ? .control(Character(key.lowercased())) : .character(key)) {
                typed in
                ["kim", "kit"].filter { $0.hasPrefix(typed) }
            }
        }
        #expect(String(line.characters[..<line.cursor] + "|" + line.characters[line.cursor...]) == result)
    }

    @Test func theCursorStaysInSight() {
        let window = LineEditor("abcdefgh").window(width: 4)
        #expect(window.text == "fgh")
        #expect(window.column == 3)
    }
}
