import Support

/// Ordinary mail of kinds that other programs are known to get wrong.
@Suite struct OtherMailersTests {
    static func event(_ lines: String, zone: String = "") -> Bytes {
        ordinary(
            "BEGIN:VCALENDAR\n\(zone)BEGIN:VEVENT\n\(lines)\nEND:VEVENT\nEND:VCALENDAR",
            fields: "Content-Type: text/calendar\n")
    }

    static func file(_ parameters: String) -> Bytes {
        multipart(["Content-Type: application/pdf\nContent-Disposition: attachment; \(parameters)\n\n%PDF"])
    }

    static let summerTime =
        "BEGIN:VTIMEZONE\nTZID:GMT\nBEGIN:DAYLIGHT\nDTSTART:19500326T010000\nTZOFFSETFROM:+0000\nTZOFFSETTO:+0100\nEND:DAYLIGHT\nEND:VTIMEZONE\n"
    static let footer = String(repeating: "This is meant for its addressee only. ", count: 20)

    let bob: User

    init() throws { bob = try User("Bob") }

    @Test func eachShowsWhatItSays() throws {
        let version6 = Base64.encode([0xC1, 4, 6, 0, 25, 0, 0xD2, 4, 2, 9, 2, 6])
        let cases: [(mail: Bytes, shown: String)] = [
            (multipart(["Content-Type: message/global-headers\n\nSubject: Grüße"]), "Subject: Grüße"),
            (
                multipart(
                    ["\n\(Self.footer)", "Content-Type: text/html\n\n481516 \(Self.footer)"], type: "alternative"),
                "attachment.html"
            ),
            (ordinary("<img src=x.png>", fields: "Content-Type: text/html\n"), "only pictures"),
            (Self.file("filename=\"Geb_hr.pdf\"; filename*=UTF-8''Geb%C3%BChr.pdf"), "Gebühr.pdf"),
            (Self.file("filename*0=\"=?UTF-8?Q?Geb=C3\"; filename*1=\"=BChr.pdf?=\""), "Gebühr.pdf"),
            (Self.event("CONFERENCE;VALUE=URI:https://meet.example.org/7"), "Join: https://meet.example.org/7"),
            (Self.event("RECURRENCE-ID;RANGE=THISANDFUTURE:20270701T180000Z"), "all later ones"),
            (Self.event("RRULE:FREQ=WEEKLY;COUNT=3;UNTIL=20270801T000000Z"), "every week, until Sun 2027-08-01"),
            (Self.event("DTSTART;TZID=GMT:20270701T140000", zone: Self.summerTime), "13:00 UTC"),
        ]
        for (mail, shown) in cases { #expect(try bob.run("view", input: mail).text.contains(shown), "\(shown)") }
        #expect(
            try bob.status(of: ordinary("-----BEGIN PGP MESSAGE-----\n\n\(version6)\n-----END PGP MESSAGE-----"))
                == "unsupported")
    }

    @Test func aSearchFindsWhatAReaderWouldType() throws {
        try bob.receive("From: a@xn--bcher-kva.example\n\nOpen 10–12.\n\n> the new pressure\n> valve\n".bytes)
        for words in ["bücher.example", "10-12", "pressure valve"] {
            #expect(try bob.run("search", words, "--json").json.items.count == 1, "\(words)")
        }
    }

    @Test(arguments: [0, 60]) func aFileThatIsPutRightInPlaceIsSearched(length: Int) throws {
        let path = try bob.receive(ordinary("Marzipan."))
        try bob.shell(
            "cp \"$1\" whole; truncate -s $2 \"$1\"; mayfly index; mayfly index; cat whole >\"$1\"", path, "\(length)"
        ).checked()
        #expect(try bob.run("search", "marzipan", "--json").json.items.count == 1)
    }

    @Test(arguments: [("Subject: Roof", 1), ("Subject: Not the roof", 2)])
    func onlyATrueCopyOfTheProtectedSubjectIsLeftOut(line: String, count: Int) throws {
        try bob.gpg("--import", input: try bob.run("key", "export").bytes)
        let entity = "Subject: Roof\nContent-Type: text/plain; hp-legacy-display=1\n\n\(line)\n\nSlates.\n"
        let shown = try bob.run("view", input: try bob.pgpMIME(entity, to: bob.address, signed: false)).text
        #expect(shown.lines.count { $0.hasPrefix("Subject:") } == count)
        #expect(shown.contains("Slates."))
    }

    @Test func aFlowedParagraphIsQuotedInLines() throws {
        let flowed = ordinary(
            String(repeating: "The slates come on Tuesday \n", count: 9) + "at eight.",
            fields: "Content-Type: text/plain; format=flowed\n")
        try bob.run("reply", try bob.receive(flowed), "--clear", input: "Good.\n".bytes)
        let quoted = try bob.takeOneSent().mail.text.lines.filter { $0.hasPrefix(">") }
        #expect(quoted.count == 4)
        #expect(quoted.allSatisfy { $0.count <= 78 })
    }

    @Test func anotherMailersDraftGoesWithoutItsPrivateFields() throws {
        let path = try bob.receive(
            ordinary(fields: "FCC: imap://login@example.org/Sent\nIn-Reply-To: <1@example.net>\n"))
        try bob.shell("mv \"$1\" Maildir/cur/1:2,D", path).checked()
        try bob.run("write", "--resume", "Maildir/cur/1:2,D", "--clear")
        let sent = try bob.takeOneSent().mail.text
        #expect(sent.contains("In-Reply-To: <1@example.net>"))
        #expect(!sent.contains("login"))
    }

    @Test func aMoveKeepsDovecotsKeywords() throws {
        let path = try bob.receive(ordinary())
        try put("0 Paid\n", at: "\(bob.maildir)/dovecot-keywords")
        let list = try put("0 $Junk\n", at: "\(bob.maildir)/.Archive/dovecot-keywords")
        try bob.shell("mv \"$1\" Maildir/cur/1:2,Sa; mayfly move Maildir/cur/1:2,Sa Archive", path).checked()
        #expect(Files.exists("\(bob.maildir)/.Archive/cur/1:2,Sb"))
        #expect(try contents(list).text == "0 $Junk\n1 Paid\n")
    }

    @Test func doctorFindsAnOldIndexOfNotmuch() throws {
        try bob.receive(ordinary())
        try put("", at: "\(bob.maildir)/.notmuch/xapian/iamglass")
        #expect(try bob.attempt("doctor").text.contains("notmuch's index"))
    }
}
