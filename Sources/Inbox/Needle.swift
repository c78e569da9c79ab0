/// What is looked for in the pager, in any letter case.
struct Needle {
    let text: String
    private let wanted: [String]

    init(_ text: String) {
        self.text = text
        wanted = text.map { $0.lowercased() }
    }

    /// The offset, in characters, of the first place where it stands.
    func offset(in line: String) -> Int? { ranges(in: Array(line)).first?.lowerBound }

    func highlighting(_ row: Row) -> Row {
        guard !row.isPicture, let look = row.spans.first?.look else { return row }
        let characters = Array(row.text)
        var marked = look
        marked.isReversed = true
        var spans: [(text: String, look: Row.Look)] = []
        var done = 0
        for range in ranges(in: characters) {
            spans += [(String(characters[done..<range.lowerBound]), look), (String(characters[range]), marked)]
            done = range.upperBound
        }
        return Row(spans: spans + [(String(characters[done...]), look)])
    }

    private func ranges(in characters: [Character]) -> [Range<Int>] {
        wanted.isEmpty ? [] : characters.map { $0.lowercased() }.ranges(of: wanted)
    }
}
