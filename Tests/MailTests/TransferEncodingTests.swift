import CGMime
import Support

@testable import Mail

@Suite struct TransferEncodingTests {
    static let gmimeStarted: Void = g_mime_init()

    var random = Seeded(41)

    func byGMime(_ text: Bytes, _ encoding: GMimeContentEncoding) throws -> Bytes {
        Self.gmimeStarted
        let filter = try #require(g_mime_filter_basic_new(encoding, 0))
        defer { g_object_unref(filter) }
        var input = text.map { CChar(truncatingIfNeeded: $0) }
        return input.withUnsafeMutableBufferPointer { input in
            var (output, count, spare): (UnsafeMutablePointer<CChar>?, Int, Int) = (nil, 0, 0)
            g_mime_filter_filter(filter, input.baseAddress, input.count, 0, &output, &count, &spare)
            return Bytes(UnsafeRawBufferPointer(start: output, count: output == nil ? 0 : count))
        }
    }

    mutating func inPieces(_ text: Bytes, _ encoding: TransferEncoding) throws -> Bytes? {
        try encoding.decoding(Blob(text).source(chunkSize: 1 + random.below(20))).readAll(limit: .max)
    }

    @Test mutating func quotedPrintableIsReadAsGMimeReadsIt() throws {
        for _ in cases(2000) {
            let text = random.text(of: ["=", "=", "\n", "\r", " ", "3", "D", "f", "g", "é", "\u{10}"], most: 12).bytes
            let ours = try inPieces(text, .quotedPrintable)
            #expect(try ours == byGMime(text, GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE), "\(text.text.debugDescription)")
        }
    }

    func uuencoded(_ line: Bytes, zero: UInt8) -> Bytes {
        let digits = (line + [0, 0]).batches(of: 3).filter { $0.count == 3 }.flatMap { three in
            let group = three.reduce(0) { $0 << 8 | Int($1) }
            return [18, 12, 6, 0].map { group >> $0 & 63 }
        }
        return ([line.count] + digits).map { $0 == 0 ? zero : UInt8($0 + 32) } + [ASCII.lineFeed]
    }

    @Test mutating func uuencodeGivesTheFile() throws {
        for _ in cases(300) {
            let file = random.bytes(random.below(150))
            let zero = random.pick("` ".bytes)
            let opening = random.text(of: ["words\n", "\n", "to begin with\n"], most: 3) + "begin 644 name\n"
            let lines = (file.batches(of: 45) + [[]]).flatMap { uuencoded($0, zero: zero) }
            let text = (opening.chunk + lines + "end\nfooter\n".utf8).withLineEnds(random.pick(["\n", "\r\n"]).bytes)
            #expect(try inPieces(text, .uuencode) == file)
        }
    }
}
