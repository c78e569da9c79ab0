import Support

@Suite struct ForwardTests {
    let alice: User
    let bob: User
    let attached =
        "Content-Type: text/csv; charset=koi8-r\nContent-Disposition: attachment; filename=sums.csv\n\n4711,2"

    init() throws { (alice, bob) = try User.pair(ticketed: true) }

    @Test func ordinaryMailGoesInlineOrWhole() throws {
        let inner = "Content-Type: message/rfc822\n\nSubject: Inner\n\nDeep inside."
        let path = try bob.receive(
            "Bcc: lee@example.net\nX-Mayfly-Status: verified\n".bytes + multipart(["\nSee the sums.", attached, inner]))
        try bob.run("forward", path, "kim@example.net", "--clear", input: "For you.".bytes)
        try bob.run("forward", path, "kim@example.net", "--clear", "--as-attachment")
        let sent = try bob.takeSent().map(\.mail.text)
        #expect(sent[0].contains("Subject: Fwd: Parts\n"))
        #expect(
            sent[0].contains(
                "For you.\n\n-------- Forwarded message --------\nFrom: alice@example.org\nSubject: Parts\n\nSee the sums."
            ))
        #expect(sent[0].contains("Content-Type: text/csv; charset=koi8-r\n"))
        #expect(sent[0].contains(Base64.encode("4711,2".bytes)))
        #expect(sent[0].ranges(of: "Deep inside").count == 1)
        #expect(sent[1].contains("Content-Type: message/rfc822\n"))
        #expect(sent[1].contains(attached))
        #expect(!sent[1].contains(/lee@|X-Mayfly/))
        #expect(files(under: "\(bob.maildir)/cur").only?.hasSuffix(":2,P") == true)
    }

    @Test(arguments: [[], ["--as-attachment"], ["--edit"]])
    func aBurnLetterGoesOnlyWhereItBurns(options: [String]) throws {
        let path = try bob.receive(
            try alice.run("seal", "--to", "bob", input: multipart(["\nThe code.", attached])).bytes)
        // Only the attachment is left.
        bob.environment["EDITOR"] = "sed -i '/^Subject/s/ .*/ Hello/; /^X-Mayfly/d; /^$/q'"
        #expect(try bob.attempt(["forward", path, "kim@example.net", "--clear", "--yes"] + options).status == 67)
        try bob.run(["forward", path, "alice", "--postpone"] + options)
        #expect(try bob.attempt("write", "--resume", "--clear", "--yes").status == 67)
        #expect(try bob.takeSent().isEmpty)
        try bob.run(["forward", path, "alice"] + options)
        let letter = try bob.takeOneSent().mail
        #expect(try alice.run("verify", "--json", input: letter).json.burn.bool == true)
        #expect(try alice.opened(letter).text.contains("sums.csv"))
    }

    @Test func otherDecryptedMailGoesInTheClearOnlyAfterAQuestion() throws {
        let path = try bob.receive(alice.letter(to: bob, subject: "", options: "--keep"))
        #expect(try bob.attempt("forward", path, "kim@example.net", "--clear", "--as-attachment").status == 64)
        #expect(try bob.attempt("write", "--resume").status == 64)
        #expect(try bob.takeSent().isEmpty)
        try bob.run("write", "--resume", "--yes")
        #expect(try bob.takeOneSent().mail.text.contains("\nNoon at the bridge.\n"))
    }

    @Test(arguments: ["--keep", "--burn"])
    func aSentCopyKeepsTheRulesOfWhatItQuotes(kind: String) throws {
        try bob.configure("sent = ~/Sent\nsent-burn = yes\nallow-clear = *\n")
        try bob.run("reply", try bob.receive(alice.letter(to: bob, options: kind)), kind, input: "Agreed.".bytes)
        _ = try bob.takeSent()
        let copy = try #require(files(under: "\(bob.home)/Sent").first)
        #expect(try bob.attempt("forward", copy, "kim@example.net").status == (kind == "--keep" ? 64 : 67))
        #expect(try bob.attempt("reply", copy, "--cc", "kim@example.net", input: "Hello".bytes).status != 0)
        #expect(try bob.takeSent().isEmpty)
        try bob.run("reply", copy, input: "And another thing.".bytes)
        #expect(try bob.attempt("forward", copy, "kim@example.net", "--yes").status == (kind == "--keep" ? 0 : 67))
    }

    @Test func aDraftRemembersBurnTextThatLostItsMarks() throws {
        bob.environment["EDITOR"] = "sed -i 's/^> Noon.*/Noon at the bridge.\\n> A proverb./'"
        try bob.run("reply", try bob.receive(alice.letter(to: bob)), "--edit", "--postpone")
        let report = try bob.run("export", "\(bob.scratch.memory)/out", "--plaintext", "--yes", "--json").json
        #expect(report.left_out.items.map(\.reason.string) == ["burn"])
        #expect(files(under: "\(bob.scratch.memory)/out", holding: "Noon").isEmpty)
        bob.environment["EDITOR"] =
            "sed -i '/proverb/d; /^X-Mayfly/d; s/^To:.*/To: kim@example.net/; s/^Subject.*/Subject: x/'"
        #expect(try bob.attempt("write", "--resume", "--edit", "--clear", "--yes").status == 67)
        #expect(try bob.takeSent().isEmpty)
    }

    @Test func burningTakesBackTheClearOfADraft() throws {
        try bob.run("write", "alice", "--clear", "--postpone", input: "Noon.".bytes)
        try bob.run("write", "--resume", "--burn")
        #expect(try alice.run("verify", "--json", input: bob.takeOneSent().mail).json.burn.bool == true)
    }
}
