import Policy
import Support

@Suite struct MboxTests {
    static let bodyLines = [
        "", "", "Hello.", "From now on", ">From afar", ">>From afar", "From a@example.org Fri Dec 25 10:00:00 2026",
        "Subject: inner", "PIN: 4711", "Content-Length: 3",
    ]

    /// The messages as a reader gets them.
    func read(_ file: Bytes) throws -> [String] {
        try Mbox.split(Blob(file)).map { message in
            file[message.range].lines.flatMap { message.isQuoted ? Mbox.unquoted($0) : $0 }.text
        }
    }

    func generate(_ random: inout Seeded) -> (file: Bytes, messages: [String]) {
        var file = ""
        var messages: [String] = []
        for number in 0...random.below(4) {
            let lines = (0..<random.below(8)).map { _ in Self.bodyLines[random.below(Self.bodyLines.count)] + "\n" }
            let body = lines.joined()
            let isCounted = random.below(2) == 0
            let header = "Subject: \(number)\n" + (isCounted ? "Content-Length: \(body.utf8.count)\n\n" : "\n")
            let quoted = lines.map { $0.drop { $0 == ">" }.hasPrefix("From ") ? ">" + $0 : $0 }.joined()
            file += "From a\n" + header + (isCounted ? body : quoted) + "\n"
            messages.append(header + body)
        }
        return (file.bytes, messages)
    }

    @Test(
        arguments: [
            ("", []),
            ("To: a\n\nx\n\nFrom b\nTo: c\n", ["To: a\n\nx\n\nFrom b\nTo: c\n"]),
            ("From a\nTo: a\n\nx\n\nFrom now on\nPIN: 1\n", ["To: a\n\nx\n\nFrom now on\nPIN: 1\n"]),
            ("From a\nTo: a\n\nx\nFrom b\nTo: b\n\ny", ["To: a\n\nx\n", "To: b\n\ny"]),
            ("From a\r\nTo: a\r\n\r\nx\r\n\r\nFrom b\r\nTo: b\r\n", ["To: a\r\n\r\nx\r\n", "To: b\r\n"]),
            ("From a\nContent-Length: 1\n\nxyz\n\nFrom b\nTo: b\n", ["Content-Length: 1\n\nxyz\n", "To: b\n"]),
            ("From a\nContent-Length: -9\n\nx\n", ["Content-Length: -9\n\nx\n"]),
            ("From a\nContent-Length: \(Int.max)\n\nx\n", ["Content-Length: \(Int.max)\n\nx\n"]),
        ] as [(String, [String])])
    func split(file: String, expected: [String]) throws { #expect(try read(file.bytes) == expected) }

    @Test func aSeparatorIsNotFoundInsideALongLine() throws {
        let message = "To: a\n\n" + String(repeating: "x", count: streamChunkSize) + "From b\nTo: b\n"
        #expect(try read("From a\n\(message)".bytes) == [message])
    }

    @Test func whatWasWrittenIsReadBack() throws {
        var random = Seeded(21)
        for _ in 0..<500 {
            let (file, messages) = generate(&random)
            #expect(try read(file) == messages)
        }
    }

    @Test func afterAnyMutationOnlySeparatorsAreLeftOut() throws {
        var random = Seeded(22)
        for _ in 0..<(isLongRun ? 50_000 : 1000) {
            var file = generate(&random).file
            for _ in 0...random.below(4) {
                let start = random.below(file.count)
                let insertion = ["\n", "\r", "9", "From ", ":", " "][random.below(6)]
                file.replaceSubrange(start..<min(start + random.below(6), file.count), with: insertion.bytes)
            }
            let ranges = try Mbox.split(Blob(file)).map(\.range)
            for (start, end) in zip([0] + ranges.map(\.upperBound), ranges.map(\.lowerBound) + [file.count]) {
                try #require(start <= end)
                let leftOut = file[start..<end].lines.map(\.trimmed).filter { !$0.isEmpty }
                #expect(leftOut.count <= 1)
                #expect(leftOut.allSatisfy { $0.starts(with: "From".utf8) })
            }
        }
    }
}
