import Support

@Suite struct RecipientTests {
    let circle: Circle
    var bob: User { circle.bob }
    var carol: User { circle.carol }
    let secret = "Content-Type: text/plain\n\nThe PIN is 4711.\n"

    init() throws {
        circle = try Circle()
        try bob.configure("allow-clear = root, @example.org, @lists.example\nsent = ~/Maildir/.Sent\n")
    }

    func addressesSent() throws -> [String] {
        try bob.takeSent().flatMap { $0.arguments.drop { $0 != "--" }.dropFirst() }
    }

    @Test func decryptedTextGoesNowhereNewWithoutAConfirmationThatNamesThem() throws {
        let (unsigned, signed) = (
            try carol.pgpMIME(secret, to: bob.address, signed: false), try carol.pgpMIME(secret, to: bob.address)
        )
        let mallory = circle.mallory.address
        let cases: [(mail: Bytes, options: [String], named: String)] = [
            ("Reply-To: all@lists.example\n".bytes + unsigned, [], "in the clear to all@lists.example"),
            (unsigned, [], carol.address), ("Cc: \(mallory)\n".bytes + signed, ["--all"], mallory),
            (
                try circle.pasted("The PIN is 4711.\n", fields: "Cc: \(mallory)\n", options: "--keep"), ["--all"],
                mallory
            ),
        ]
        for (mail, options, named) in cases {
            let refusal = try bob.attempt(["reply", bob.receive(mail)] + options, input: "Yes.\n".bytes)
            #expect(refusal.status == 64)
            #expect(refusal.errors.contains(named))
            #expect(try bob.attempt("write", "--resume").status == 64)
            #expect(try addressesSent() == [])
            #expect(try bob.run("write", "--resume", "--yes").errors.contains(named))
            #expect(try !bob.takeSent().contains { $0.mail.text.contains("X-Mayfly-Excerpt") })
        }
        try bob.run("reply", bob.receive("Cc: \(mallory)\n".bytes + signed), input: "Yes.\n".bytes)
        try bob.run("reply", "--no-quote", bob.receive(unsigned), input: "Yes.\n".bytes)
        try bob.run("reply", bob.receive("Reply-To: all@lists.example\n".bytes + ordinary()), input: "Yes.\n".bytes)
        #expect(try addressesSent() == [carol.address, carol.address, "all@lists.example"])
    }

    @Test func theSubjectOfALetterIsAskedAboutToo() throws {
        try bob.configure("allow-clear = @lists.example\nouter-subject = yes\n")
        let draft = circle.alice.draft(to: bob, subject: "PIN 4711", fields: "Cc: all@lists.example\n")
        let path = try bob.receive(circle.alice.run("seal", "--keep", "--to", "bob", input: draft).bytes)
        let refusal = try bob.attempt("reply", "--all", "--no-quote", path, input: "Yes.\n".bytes)
        #expect(refusal.errors.contains("a Subject that came encrypted in the clear to all@lists.example"))
        let kept = try #require(files(under: "\(bob.maildir)/.Drafts").first)
        #expect(try bob.attempt("reply", "--all", kept, input: "Yes.\n".bytes).status == 64)
        #expect(try bob.shell("mayfly open --stdout \"$1\" | mayfly sendmail -t", kept).status == 64)
        #expect(files(under: bob.home, holding: "PIN 4711") == [])
        #expect(try addressesSent() == [])
    }

    @Test func aQuotationWithoutItsMarksStillMustBurn() throws {
        let path = try bob.receive(circle.alice.letter(to: bob, "The door code is 4711."))
        bob.environment["EDITOR"] = "sed -i -e 's/^> //' -e 's/^Cc:.*/Cc: \(carol.address)/'"
        #expect(try bob.attempt("reply", "--edit", path).status == 67)
    }

    @Test func aSenderCannotPickFromTheAddressBook() throws {
        try bob.run("group", "set", "family", "alice", "mallory")
        let path = try bob.receive("From: x@example.org\nCc: family, Carol\n\nHello.\n".bytes)
        try bob.run("reply", "--all", path, input: "Yes.\n".bytes)
        #expect(try addressesSent() == ["x@example.org"])
    }

    @Test func aKeyThatCallsItselfRootDoesNotGetRootsMail() throws {
        let impostor = try User("root")
        try bob.run("contact", "import", input: impostor.run("key", "export").bytes)
        try bob.run("sendmail", "root", input: "To: root\nSubject: cron\n\nDone.\n".bytes)
        #expect(try addressesSent() == ["root"])
        try bob.configure("")
        #expect(try bob.attempt("sendmail", "root", input: "Done.\n".bytes).status == 67)
    }

    @Test func aKeyThatHoldsAnothersAsASubkeyCannotReadTheirMail() throws {
        let thief = try User("Thief", .none)
        let own = try thief.makeGPGKey()
        let dave = try User("Dave", .none)
        let theirs = try dave.makeGPGKey()
        // GnuPG wants the secret to bind a key, though a binding needs only the public half.
        try thief.gpg("--import", input: dave.gpg("--export-secret-keys").bytes)
        let listing = try dave.gpg("--with-colons", "--list-keys", "--with-keygrip").text.lines
        let created = try #require(listing.first { $0.hasPrefix("pub") }).components(separatedBy: ":")[5]
        let grip = try #require(listing.first { $0.hasPrefix("grp") }).components(separatedBy: ":")[9]
        try thief.gpg(
            "--faked-system-time", "\(created)!", "--ignore-time-conflict", "--expert", "--command-fd", "0",
            "--edit-key", own,
            input: "addkey\n13\n\(grip)\nS\nA\nQ\n0\nsave\n".bytes)
        try #require(try thief.gpg("--with-colons", "--list-keys", own).text.contains(theirs))
        try dave.gpg("--import", input: bob.run("key", "export").bytes)
        try bob.run("contact", "import", input: dave.gpgKey())
        try bob.run("contact", "import", "--yes", input: thief.gpgKey(own))
        try bob.run("sendmail", "-t", input: bob.draft(to: thief, fields: "Bcc: \(dave.address)\n"))
        #expect(try dave.gpg("-d", input: bob.takeSent()[1].mail).text.contains("Noon"))
    }

    @Test func aBrokenHeaderInTheEditorSendsNothingAndKeepsTheDraft() throws {
        bob.environment["EDITOR"] = "sed -i 's/^Cc:.*/oops\\nBcc: \(carol.address)/'"
        let refusal = try bob.attempt("write", "alice", "--edit")
        #expect(refusal.status == 65)
        #expect(refusal.errors.contains("--resume"))
        #expect(try addressesSent() == [])
    }

    @Test func textRightUnderTheEditorsHeaderIsSent() throws {
        bob.environment["EDITOR"] = "sed -i 's/^Cc:.*/Date: tomorrow at five/'"
        try bob.run("write", "Lee, Alice <\(circle.alice.address)>", "--edit")
        #expect(try circle.alice.run("view", input: bob.takeSent()[0].mail).text.contains("\nDate: tomorrow at five"))
    }

    @Test func theEditorNeverPaintsOnADisk() throws {
        let path = try bob.receive(circle.alice.letter(to: bob))
        _ = try bob.shell("EDITOR='sh -c \"cat \\$0; cat \\$0 >&2\"' mayfly reply --edit \"$1\" >log 2>&1", path)
        #expect(try contents("\(bob.home)/log").text.contains("nothing was sent"))
        #expect(files(under: bob.home, holding: "Noon") == [])
    }

    @Test func anAddressKeepsTheLetterCaseThatItWasGiven() throws {
        try bob.run("contact", "edit", "alice", "--remove-email", circle.alice.address, "--email", "AliceK@example.org")
        try bob.run("write", "alice", input: "Yes.\n".bytes)
        #expect(try addressesSent() == ["AliceK@example.org"])
        #expect(try bob.run("contact", "show", "alice", "--json").json.addresses.strings == ["alicek@example.org"])
    }
}
