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
        #expect(bob.mailFiles[0].hasSuffix(":2,P"))
    }

    @Test(arguments: [[], ["--as-attachment"], ["--edit"]])
    func aBurnLetterGoesOnlyWhereItBurns(options: [String]) throws {
        let path = try bob.receive(
            try alice.run("seal", "--to", "bob", input: multipart(["\nThe code.", attached])).bytes)
        // Only the attachment is left.
        bob.environment["EDITOR"] = "sed -i '/^Subject/s/ .*/ Hello/; /^X-Mayfly/d; /^$/q'"
        #expect(try bob.attempt(["forward", path, "kim@example.net", "--clear", "--yes"] + options).status == 67)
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
}
