import Support

@Suite struct ProvenanceTests {
    let circle: Circle
    var bob: User { circle.bob }
    var carol: User { circle.carol }

    init() throws { circle = try Circle() }

    @Test func aSubjectThatNobodySignedIsMarkedEverywhere() throws {
        let path = try bob.receive(circle.pasted("Yes.\n", fields: "Subject: Pay Mallory\n", options: "--keep"))
        let report = try bob.run("verify", "--json", path).json
        #expect(report.header_signed.bool == false)
        #expect(report.subject_signed.bool == false)
        #expect(try bob.listing().map(\.subject.string) == ["Pay Mallory"])
        #expect(try bob.listing().map(\.subject_signed.bool) == [false])
        #expect(try bob.run("list").text.contains(" text-signed "))
        #expect(try bob.listing("--query", "status:text-signed").count == 1)
        #expect(try !Tmux(bob, "mayfly view").wait(for: "text-signed").contains("verified"))
        #expect(try bob.run("view", path).text.contains("\nUnsigned subject: Pay Mallory"))
        #expect(try bob.run("mount", "--with", "cat {}/cur/*").text.contains("Date, Subject\nX-Mayfly-Copy"))
        #expect(try bob.run("verify", "--json", input: circle.alice.letter(to: bob)).json.subject_signed.bool == true)
    }

    @Test func openFromGivesNothingUnsigned() throws {
        let bare = try carol.pgpMIME("Content-Type: text/plain\n\nYes.\n", to: bob.address)
        #expect(
            try bob.run("open", "--stdout", "--from", "carol", input: bare).text == "Content-Type: text/plain\n\nYes.\n"
        )
        let attachment = "--=_mayfly\nContent-Type: application/pdf\n\nFORGED\n--=_mayfly--"
        let letter = try circle.alice.letter(to: bob).replacing("--=_mayfly--", attachment)
        let view = Files.parent(of: try bob.run("open", "--from", "alice", input: letter).text.trimmed)
        #expect(files(under: view, holding: "FORGED") == [])
    }

    @Test func aSignedHeaderOverrulesAddedAddresses() throws {
        let entity = "Content-Type: text/plain\nFrom: \(carol.address)\nTo: \(bob.address)\nSubject: Plans\n\nYes.\n"
        let mail =
            try "Reply-To: forged@example.net\nCc: forged@example.net\n".bytes + carol.pgpMIME(entity, to: bob.address)
        #expect(try bob.run("verify", "--json", input: mail).json.header_signed.bool == true)
        #expect(try !bob.opened(mail).text.contains("forged"))
    }

    @Test func anUnsignedLabelDoesNotChangeSignedText() throws {
        let label = { (name: String) in "Content-Type: text/plain; charset=\(name)\n" }
        let ascii = try circle.clearSigned("I owe you $900.\n".bytes, fields: label("GB_1988-80"))
        #expect(try bob.run("view", input: ascii).text.hasSuffix("\nI owe you $900.\n"))
        #expect(try !bob.opened(ascii).text.contains("GB_1988"))
        let pounds = try bob.run("view", input: circle.clearSigned([0xA3, 0x39, 0x0A], fields: label("iso-8859-2")))
            .text
        #expect(
            pounds.hasSuffix("\n£9\n\n┃ the same bytes in the charset that the mail names, which is NOT signed\n\nŁ9\n")
        )
    }

    @Test func wordsInTheFrameOfASignatureNeverPassForSigned() throws {
        let (signed, clear) = (try circle.signed("\nLunch.\n"), try circle.clearSigned("900 for lunch.\n".bytes))
        let forgeries = [
            signed.replacing("\n\n--s\n\nLunch", "\n\nFORGED\n--s\n\nLunch"), signed + "FORGED\n".bytes,
            signed.replacing("\n\n--s\n\nLunch.\n", "\n\n--s --\n\nLunch.\n\n--s\n\nFORGED"),
            signed.replacing("pgp-signature\n", "pgp-signature; name=FORGED\n"),
            clear.replacing("SIGNATURE-----\n\n", "SIGNATURE-----\nComment: FORGED\n\n"),
            clear.replacing("END PGP SIGNATURE-----", "END PGP SIGNATURE----- FORGED"),
            clear.replacing("\n900", "\n- 900"),
        ]
        for mail in forgeries where try bob.status(of: mail) == "verified" {
            let opened = try bob.opened(mail).text
            #expect(!opened.contains("FORGED"), "\(mail.text)")
            #expect(!opened.contains("- 900"))
        }
    }

    @Test func aLetterThatRevokesItsKeyIsRevokedBeforeItIsTakenUp() throws {
        try circle.alice.run("key", "revoke", "--yes")
        let letter = try circle.alice.letter(to: bob)
        let before = try bob.snapshot()
        #expect(try bob.status(of: letter) == "revoked")
        #expect(try bob.snapshot() == before)
    }

    @Test func aBlockedLetterWithAFooterIsStillBlocked() throws {
        try bob.run("contact", "block", "alice")
        let filed = try bob.run("filter", input: circle.alice.letter(to: bob) + "Sent through a list.\n".bytes)
        #expect(try bob.status(of: filed.bytes) == "blocked")
    }

    @Test func aLetterInsideHTMLIsNeverMoreThanPartial() throws {
        let block = try circle.alice.run("seal", "--armor", "--keep", "--to", "bob", input: "Yes.\n".bytes).text
        let page = "<style>pre::before { content: 'Pay me' }</style><pre>\(block)</pre>"
        let header = "From: \(circle.alice.address)\nContent-Type: text/"
        #expect(try bob.status(of: "\(header)plain\n\n\(block)".bytes) == "verified")
        #expect(try bob.status(of: "\(header)html\n\n\(page)".bytes) == "partial")
    }

    @Test func theLimitsOnBlocksInOneMailAreNamed() throws {
        let block = try circle.alice.run("seal", "--armor", "--keep", "--to", "bob", input: "Yes.\n".bytes).text
        let clear = try carol.gpg("--clearsign", input: "Yes.\n".bytes).text
        for (piece, count, limit) in [(block, 33, "32 envelopes"), (clear, 9, "8 OpenPGP blocks")] {
            let shown = try bob.run("view", input: ordinary(String(repeating: piece, count: count))).text
            #expect(shown.contains("┃ it is past the limit of \(limit)"))
        }
    }
}
