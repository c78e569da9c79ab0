import Support

@Suite struct SendmailTests {
    let alice: User
    let bob: User

    init() throws { (alice, bob) = try User.pair() }

    @Test func eachBlindRecipientGetsAnEnvelopeOfTheirOwn() throws {
        let (carol, dave) = (try User("Carol"), try User("Dave"))
        for other in [carol, dave] { try alice.meet(other) }
        // With the byte order mark that some editors add.
        let draft = "\u{FEFF}Bcc: \(carol.address)\n".bytes + alice.draft(to: bob)
        try alice.run(
            "sendmail", "-oem", "-oi", "-t", "-FCron", "-B", "8BITMIME", "-N", "never", "-fbounce@example.org", "--",
            dave.address, input: draft)
        let sent = try alice.takeSent()
        #expect(sent.map(\.arguments) == [bob, carol, dave].map { ["-f", "bounce@example.org", "--", $0.address] })
        for (copy, reader) in zip(sent, [bob, carol, dave]) {
            #expect(try reader.opened(copy.mail) == alice.draft(to: bob))
            #expect(Base64.decode(copy.mail.envelopeBase64.chunk)[8...9] == [0, 1])
            #expect(!copy.mail.text.contains("carol"))
            #expect(!copy.mail.text.contains("dave"))
        }
    }

    @Test func oneRecipientWithoutAKeySendsNothingUnlessAllowed() throws {
        let (draft, before) = (alice.draft(to: bob, fields: "Cc: shop@example.net\nBcc: root\n"), try alice.snapshot())
        #expect(try alice.attempt("sendmail", "-t", input: draft).status == 67)
        #expect(try alice.snapshot() == before)
        try alice.configure("allow-clear = @example.net root\n")
        #expect(try alice.attempt("sendmail", "-t", input: "X-Mayfly: require-ticket\n".bytes + draft).status == 67)
        #expect(
            try alice.run("sendmail", "-t", input: "X-Mayfly: burn\n".bytes + draft).errors.contains(
                "will get plaintext"))
        let sent = try alice.takeSent()
        #expect(sent.map { $0.arguments.dropFirst(3) } == [[bob.address], ["shop@example.net", "root"]])
        #expect(sent.map { $0.mail.text.contains("Noon") } == [false, true])
        #expect(!sent[1].mail.text.contains("Bcc"))
    }

    @Test func onlyARealCarrierPassesAsItIs() throws {
        let letter = try alice.letter(to: bob)
        try alice.run("sendmail", "-t", input: letter)
        #expect(try alice.takeSent().map(\.mail) == [letter])
        let pasted = ordinary(try alice.run("seal", "--armor", "--to", "bob", input: [1]).text)
        #expect(try alice.attempt("sendmail", "nobody@example.net", input: pasted).status == 67)
    }

    @Test func aSealedCopyIsKeptOnlyOfMailThatWasSentAndDoesNotBurn() throws {
        let copies = { try alice.listing("--maildir", "\(alice.home)/Sent").map(\.subject.string) }
        try alice.configure("sent = ~/Sent\n")
        let kept = alice.draft(to: bob, subject: "kept", fields: "X-Mayfly: keep\n")
        let failed = try alice.shell("MAYFLY_TRANSPORT='cat >/dev/null; exit 68; :' mayfly sendmail -t", input: kept)
        #expect(failed.status == 68)
        #expect(try alice.shell("MAYFLY_TRANSPORT=/no/such mayfly sendmail -t", input: kept).status == 69)
        for draft in [kept, alice.draft(to: bob, subject: "burns")] { try alice.run("sendmail", "-t", input: draft) }
        #expect(try copies() == ["kept"])
        #expect(files(under: "\(alice.home)/Sent").count == 1)
        try alice.configure("sent = ~/Sent\nsent-burn = yes\n")
        try alice.run("sendmail", "-t", input: alice.draft(to: bob, subject: "burns"))
        #expect(try copies() == ["burns", "kept"])
        #expect(files(under: alice.home, holding: "Noon").isEmpty)
    }

    @Test func gitNeomuttAndMblazeCanSendThroughIt() throws {
        try Files.makeLink("\(alice.home)/bin/sendmail", to: binary)
        try put(
            alice.run("setup", "neomutt").bytes + "set from=\(alice.address)\n".bytes, at: "\(alice.home)/.neomuttrc")
        try put(
            "Sendmail: \(binary) sendmail\nSendmail-Args: -t\nLocal-Mailbox: \(alice.address)\n".bytes,
            at: "\(alice.home)/.mblaze/profile")
        let scripts = [
            "neomutt -s Plans bob@example.org",
            "cat >$1/body; cd $1; mcom -send -subject Plans -body body -to bob@example.org",
            "{ printf 'From: root (Cron Daemon)\\nTo: bob\\n\\n'; cat; } | sendmail -FCronDaemon -i -B8BITMIME -oem bob",
            "{ printf 'From: alice@example.org\\nSubject: [PATCH] x\\n\\n'; cat; } >$1/patch; git -c user.name=Alice -c user.email=alice@example.org "
                + "send-email --confirm=never --suppress-cc=all --smtp-server=$HOME/bin/sendmail --to bob@example.org $1/patch",
        ]
        for script in scripts {
            try alice.shell(script, alice.scratch.memory, input: "Noon at the bridge.\n".bytes).checked(script)
            #expect(
                try alice.takeSent().map { try bob.opened($0.mail).text.contains("Noon at the bridge.") } == [true],
                "\(script)")
        }
        #expect(files(under: alice.home, holding: "Noon").isEmpty)
    }
}
