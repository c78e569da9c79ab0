import Support

@Suite struct SecretTests {
    @Test func isWipedWhenReleased() throws {
        // A size that no other test uses, so that nobody takes the slot meanwhile.
        var secret: Secret? = try Secret(Bytes(repeating: 0xAA, count: 2000))
        let storage = try #require(secret?.withRawBytes { $0.baseAddress })
        #expect(storage.load(fromByteOffset: 1999, as: UInt8.self) == 0xAA)
        secret = nil
        #expect(storage.load(fromByteOffset: 1999, as: UInt8.self) == 0)
    }

    @Test func isLockedAndLeftOutOfCoreDumps() throws {
        let secret = try Secret.random()
        let address = secret.withRawBytes { UInt(bitPattern: $0.baseAddress) }
        let lines = try contents("/proc/self/smaps").text.lines
        let start = try #require(
            lines.firstIndex {
                let bounds = $0.prefix { $0 != " " }.split(separator: "-").compactMap { UInt($0, radix: 16) }
                return bounds.count == 2 && (bounds[0]..<bounds[1]).contains(address)
            })
        let flags = try #require(lines[start...].first { $0.hasPrefix("VmFlags") }).words
        #expect(flags.contains("lo"))
        #expect(flags.contains("dd"))
    }
}
