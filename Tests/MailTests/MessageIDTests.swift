import Model
import Support

@testable import Mail

@Suite struct MessageIDTests {
    @Test(arguments: [
        ("<a@x> <b@x>", ["<a@x>", "<b@x>"]), ("<a@x>,<b@x>;<c@x>", ["<a@x>", "<b@x>", "<c@x>"]),
        ("<1$2$@zed@x>", ["<1$2$@zed@x>"]), ("<no-domain>", ["<no-domain>"]), ("<a b@[1.2.3.4]>", ["<a b@[1.2.3.4]>"]),
        ("<long\r\n\tid@x>", ["<longid@x>"]), ("<<a@x>>", ["<a@x>"]), ("<a@x <b@x>", ["<a@x>", "<b@x>"]),
        ("a@x, b@x", ["<a@x>", "<b@x>"]), ("12345", ["<12345>"]), ("your mail of Monday", []), ("<>", []),
        ("<a@x> (Zed <zed@x>'s message)", ["<a@x>"]), ("<a(1)@x>", ["<a(1)@x>"]),
        ("=?utf-8?q?=3Ca=40?=\n =?utf-8?q?x=3E_=3Cb=40x=3E?=", ["<a@x>", "<b@x>"]),
    ])
    func oddIDsAreKeptWhole(value: String, ids: [String]) {
        #expect(HeaderBlock("References: \(value)\n\n".bytes).messageIDs("references") == ids)
    }

    @Test func whateverIsReadMakesOneFieldThatReadsTheSame() {
        var random = Seeded(5)
        let pieces = ["<", ">", "a", "@", " ", "\n ", "\r", "(", ")", ",", "\u{1B}", "é", "Bcc:", "\u{2028}"]
        for _ in 0..<3000 {
            let ids = MessageIDList.read(random.text(of: pieces, most: 12).chunk)
            let header = HeaderBlock(MessageIDList.field("References", ids) + [10])
            #expect(header.fields.count == min(ids.count, 1))
            #expect(header.messageIDs("references") == ids)
        }
    }
}
