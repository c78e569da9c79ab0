import Model
import Policy
import Support

@Suite struct MailOrTextTests {
    @Test(
        arguments: [
            ("To: a@b\n\ntext", .mail), ("Subject: x\r\n folded\r\n\r\ntext", .mail), ("To: a@b\nSubject: x\n", .mail),
            ("From: a@b\n\ntext", .mail), ("From a@b  Tue Mar  3 10:15:00 2026\nTo: a@b\n\n", .mail),
            ("", .text(addressing: .none)), ("From now on it is 4711\n", .text(addressing: .none)),
            ("From now on it is 4711\nSubject: x\n\n", .text(addressing: .none)),
            ("From a@b  Tue Mar  3 10:15:00 2026\nit is 4711\n", .text(addressing: .none)),
            ("Date: Friday\nPlace: the bridge\n", .text(addressing: .none)),
            ("From: the desk of Ann\n\nhello", .text(addressing: .none)),
            ("Hi Bob,\nDate: Friday\nSubject: x\n", .text(addressing: .none)),
            ("Hi Bob,\n\nBcc: is how you hide them\n", .text(addressing: .none)),
            ("To: a@b\nSubject: x\nno empty line\n", .text(addressing: .leadingFields)),
            ("To: root\nSubject: x\nmail to a@b failed\n", .text(addressing: .leadingFields)),
            ("Received: 500 EUR\n", .text(addressing: .none)),
            ("To: a@b\nSubject: x\nCc c@d\n\n", .text(addressing: .doubtful(brokenLine: 3))),
            ("To: a@b\nSubject: x\nBcc c@d\n\n", .hidesPrivateField(name: "bcc", brokenLine: 3)),
            ("To: a@b,\nc@d\nSubject: x\n\n", .text(addressing: .doubtful(brokenLine: 2))),
            ("To: a@b\nSubject: x\n y\njunk\nCc: bob\n\n", .text(addressing: .doubtful(brokenLine: 4))),
            ("Hi,\nTo: a@b\n", .text(addressing: .doubtful(brokenLine: 1))),
            ("To: a@b\rCc: c@d\r\rtext", .text(addressing: .doubtful(brokenLine: 1))),
            ("To: a@b\njunk\nBCC : c@d\n\n", .hidesPrivateField(name: "bcc", brokenLine: 2)),
            ("Bcc: c@d\njunk\n", .hidesPrivateField(name: "bcc", brokenLine: 2)),
            ("\nTo: a@b\nBcc: c@d\n\n", .hidesPrivateField(name: "bcc", brokenLine: 1)),
            (" To: a@b\n Bcc: c@d\n\n", .hidesPrivateField(name: "bcc", brokenLine: 1)),
            ("To: a@b\rBcc: c@d\r\rtext", .hidesPrivateField(name: "bcc", brokenLine: 1)),
            ("X-Mayfly: expire=1d\nhello\n", .hidesPrivateField(name: "x-mayfly", brokenLine: 2)),
            ("T\0o\0:\0 \0a\0@\0b\0\n\0\n\0", .savedAsUTF16),
        ] as [(String, MailOrText.Outgoing)])
    func outgoing(input: String, expected: MailOrText.Outgoing) {
        #expect(MailOrText.outgoing(HeaderBlock(input.bytes), start: input.chunk) == expected)
    }

    @Test(arguments: [
        ("From a@b  Tue Mar  3 10:15:00 2026\n", true), ("From MAILER-DAEMON Tue Mar 3 10:15 +0100 2026\r\n", true),
        ("From 0123abcd Mon Sep 17 00:00:00 2001\n", false), ("From a@b Tue Mar  3 10:15:00 2026 use 4711\n", false),
        ("From a@b on\n", false),
    ])
    func onlyAnAddressAndADateAreRepeatedOutside(line: String, isRepeated: Bool) {
        let outer = MboxLine.outer(for: line.chunk)
        #expect((outer.text == line) == isRepeated)
        #expect(MboxLine.isGenuine(outer))
    }
}
