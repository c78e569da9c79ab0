import Support

@Suite struct SystemTextTests {
    @Test func anyBytesComeBackAsTheyWere() {
        let pieces: [Bytes] =
            ["a", "é", "\u{FFFD}", "\u{10FEFC}", "😀"].map(\.bytes) + [[0xFC], [0xF4], [0x8F], [0xC3]]
        var random = Seeded(5)
        for _ in 0..<2000 {
            let bytes = (0..<random.below(8)).flatMap { _ in pieces[random.below(pieces.count)] }
            #expect(String(systemBytes: bytes).systemBytes == bytes)
        }
    }

    @Test func unicodeStaysAsItIs() {
        #expect(String(systemBytes: "Entwürfe \u{FFFD} 😀".bytes) == "Entwürfe \u{FFFD} 😀")
    }

    @Test func aNameThatIsNotUTF8ReachesTheSystemAndReturns() throws {
        let scratch = try Scratch()
        let name = String(systemBytes: [0x61, 0xFC])
        try Files.makeFolder("\(scratch.disk)/\(name)")
        #expect(try Files.list(scratch.disk) == [name])
        #expect(try execute(["ls", "-d", name], environment: [:], folder: scratch.disk).bytes == [0x61, 0xFC, 0x0A])
    }
}
