/// The targets for what is wrapped inside a mail.
extension Target {
    static let calendarSeed: Bytes = """
        BEGIN:VCALENDAR
        METHOD:REQUEST
        BEGIN:VTIMEZONE
        TZID:A
        BEGIN:STANDARD
        DTSTART:20101031T030000
        TZOFFSETFROM:+0200
        TZOFFSETTO:+0100
        RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10
        END:STANDARD
        END:VTIMEZONE
        BEGIN:VEVENT
        SUMMARY:a\\,b
        DTSTART;TZID=A:20270112T090000
        DURATION:P1DT2H
        RRULE:FREQ=MONTHLY;BYDAY=2MO;BYMONTH=1;BYSETPOS=-2;UNTIL=20280101
        EXDATE;TZID=Tokyo Standard Time:20270113T090000
        RDATE;VALUE=DATE:20270114
        ATTENDEE;CN=B;PARTSTAT=ACCEPTED:mailto:b@c
        END:VEVENT
        END:VCALENDAR

        """.bytes

    static let rtfSeed: Bytes =
        #"{\rtf1\ansicpg932\fromhtml1{\fonttbl{\f1\fcharset204 A;}}{\*\htmltag1 <p>}\htmlrtf0\uc2\u-1ab\f1\'e9\bin1 }}"#
        .bytes

    /// A name, then a message's properties: its class, and compressed RTF.
    static let winmailSeed: Bytes =
        [1, 0x10, 0x80, 1, 0, 1, 0, 0, 0, 65, 65, 0, 1, 3, 0x90, 6, 0, 64, 0, 0, 0, 2, 0, 0, 0]
        + [30, 0, 0x1A, 0, 1, 0, 0, 0, 8, 0, 0, 0] + "a.mtgreq".bytes
        + [2, 1, 9, 0x10, 1, 0, 0, 0, 28, 0, 0, 0, 24, 0, 0, 0, 13, 0, 0, 0] + "LZFu".bytes
        + [0, 0, 0, 0, 1, 0, 3, 32, 65, 66, 67, 68, 69, 70, 0, 71, 0, 0]

    /// Signed data with no signer, in BER.
    static let smimeSeed: Bytes =
        Bytes(
            hex: "308006092a864886f70d010702a08030800201013100308006092a864886f70d010701a08024800402"
                + "0a610000000000003100000000000000") ?? []

    static let wordsSeed: Bytes = "=?iso-2022-jp?B?GyRCLSE=?= =?x-euc-jp*a?q?=AD=A1_?= b*=windows-1251''%80".bytes

    static let armoredSeed: Bytes = """
        Content-Type: multipart/alternative; boundary=b

        --b

        -----BEGIN PGP SIGNED MESSAGE-----

        - a
        -----BEGIN PGP SIGNATURE-----
        -----END PGP SIGNATURE-----
        --b
        Content-Type: text/html

        a
        --b
        Content-Type: a/b; name=c.asc

        -----BEGIN PGP MESSAGE-----
        Charset: koi8-r

        hQEMAwAAAAAAAAAAAQ==
        -----END PGP MESSAGE-----
        --b--

        """.bytes

    static func unwrap(_ input: Bytes, as mediaType: String) throws {
        let part = Part(mediaType: mediaType, content: .leaf(Blob(input), .identity))
        let layout = try Layout(part, unwrapper: Unwrapper())
        precondition(layout.attachments.last?.encodedSize == input.count, "the file itself was lost")
        for text in layout.texts { _ = try text.string() }
    }

    /// With its checksums mended, which would stop nearly every input.
    static func readWinmail(_ input: Bytes) throws {
        var stream = input
        var start = 0
        while start + 9 <= stream.count {
            let end = start + 9 + Int(stream[(start + 5)...].littleEndian(UInt32.self))
            guard end + 2 <= stream.count else { break }
            let checksum = stream[(start + 9)..<end].reduce(UInt16(0)) { $0 &+ UInt16($1) }
            stream.replaceSubrange(end..<end + 2, with: checksum.bigEndianBytes.reversed())
            start = end + 2
        }
        try unwrap(WinmailContents.signature + [1, 0] + stream, as: "application/ms-tnef")
    }

    static func readWords(_ input: Bytes) throws {
        _ = EncodedWords.decode(input)
        _ = try HTMLParser.page(of: input)
        for label in ["iso-2022-jp", "euc-jp", "big5", "gbk", input.prefix(20).text] {
            _ = try BodyText(Part(text: input, charset: label)).string()
        }
    }

    static func findOpenPGP(_ input: Bytes) throws {
        _ = try PGPItem.find(in: try Message(Blob(input)).structure()) { _ in true }
        let file = try Part(file: Blob(input), named: input.prefix(20).text).asEntity()
        let contents = try file.structure().bytes()
        precondition(contents == input[...])
    }

    /// What a worker that has been taken over could say.
    static func readFormatAnswers(_ input: Bytes) throws {
        _ = (try? EntryList(wireBytes: input[...]))?.findings(showingTimes: true)
        _ = try (try? WinmailContents(wireBytes: input[...]))?.findings(showingTimes: true)
        _ = try SMIMEContents(wireBytes: input[...]).findings(fileName: nil)
    }
}
