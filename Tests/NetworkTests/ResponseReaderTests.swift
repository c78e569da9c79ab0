import Support

@testable import Network

@Suite struct ResponseReaderTests {
    func responses(_ text: Bytes, chunkSize: Int = 7) throws -> [Response] {
        let reader = ResponseReader(Blob(text).source(chunkSize: chunkSize)) { Buffer() }
        var all: [Response] = []
        while all.last?.tag != "m1" { all.append(try reader.next()) }
        return all
    }

    @Test(arguments: [1, 7, 4096]) func whatServersReallySayIsRead(chunkSize: Int) throws {
        let text = """
            * OK [UIDNEXT 7] an "odd (line {3}
            * XUNKNOWN ((a) {3}
            )(" b
            * 2 FETCH (FLAGS (\\seen 50%) X-GM-LABELS (\\Inbox "a \\"b\\"") BODY[HEADER.FIELDS (MESSAGE-ID)] NIL BODY[] {5}
            a)
            ( uid 9)
            * LIST () NIL [Gmail]/Sent
            m1 no [overquota] full

            """
        let all = try responses(text.bytes.replacing("\n", "\r\n"), chunkSize: chunkSize)
        #expect(all.map(\.kind) == ["OK", "XUNKNOWN", "FETCH", "LIST", "NO"])
        #expect(all[0].code == ["UIDNEXT", "7"])
        let items = all[2].items
        #expect(items["UID"]?.number == 9)
        #expect(items["FLAGS"]?.list?.map(\.keyword) == ["\\SEEN", "50%"])
        #expect(items["X-GM-LABELS"]?.list?.map { $0.bytes?.text } == ["\\Inbox", "a \"b\""])
        #expect(items["BODY[HEADER.FIELDS (MESSAGE-ID)]"]?.keyword == "NIL")
        #expect(items["BODY[]"]?.bytes?.text == "a)\r\n(")
        #expect(all[3].values.last?.bytes?.text == "[Gmail]/Sent")
        #expect(all[4].code == ["OVERQUOTA"])
    }

    @Test(arguments: [
        ("HTTP/1.1 400 Bad\r\n", "not IMAP"), ("* 1 FETCH (BODY[] {9}\r\nshort", "too soon"),
        ("* 1 FETCH (BODY[] {2000000000}\r\n", "1 GiB"),
        ("* A " + String(repeating: "(", count: 33) + "\r\n", "nested"),
        ("* A " + String(repeating: "x", count: 1 << 20), "too long"),
        ("* A " + String(repeating: "{0}\r\n", count: 300), "too long"),
    ])
    func eachLimitIsNamed(text: String, reason: String) {
        let fault = #expect(throws: MalformedAnswer.self) { try responses(text.bytes, chunkSize: 4096) }
        #expect(fault?.reason.contains(reason) == true)
    }

    @Test(arguments: [
        ("a\n.b\r\n..\n", "a\r\n..b\r\n...\r\n"), (".", "..\r\n"), ("a\r.\rb\r", "a\r\n..\r\nb\r\n"), ("", ""),
    ])
    func noMailCanEndItselfEarly(mail: String, wire: String) throws {
        #expect(try Blob(mail.bytes).source(chunkSize: 1).withCRLF(doublingDots: true).readAll(limit: 99) == wire.bytes)
    }
}
