import Keys
import Support

@Suite struct SpoolTests {
    @Test func anyStretchReadsBackAndTheFileHoldsNoPlaintext() throws {
        let scratch = try Scratch()
        let spool = Spool(near: scratch.disk)
        let mail = String(repeating: "a line of plaintext\n", count: 150_000).bytes
        try Blob(mail).source(chunkSize: 50_001).copy(to: spool)
        var random = Seeded(8)
        for start in (0..<200).map({ _ in random.below(mail.count) }) + [0, 65_536, mail.count - 1, mail.count] {
            let length = random.below(150_000)
            #expect(try spool.blob.slice(from: start).prefix(length) == mail[start...].prefix(length))
        }
        let open = try Files.list("/proc/self/fd").map { "/proc/self/fd/\($0)" }
        let file = try #require(
            open.first {
                (try? FileManager.default.destinationOfSymbolicLink(atPath: $0))?.hasPrefix(scratch.disk) == true
            })
        let stored = try withExtendedLifetime(spool) { try contents(file) }
        #expect(stored.count > 2 << 20)
        #expect(stored[...].find("plaintext".bytes) == nil)
    }
}
