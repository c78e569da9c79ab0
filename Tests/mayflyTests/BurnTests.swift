import Support

@Suite struct BurnTests {
    let alice: User
    let bob: User

    init() throws { (alice, bob) = try User.pair(ticketed: true) }

    @Test(arguments: [
        ("mayfly view \"$1\" | { sleep 0.3; }", "verified"), ("mayfly view \"$1\" | { sleep 0.3; cat; }", "spent"),
        ("mayfly view \"$1\" | dd bs=1 count=9", "verified"), ("mayfly view \"$1\" >/dev/null", "verified"),
        ("mayfly view --with true \"$1\"", "verified"), ("mayfly view --with 'ls {}' \"$1\"", "verified"),
        ("mayfly view --with 'cat {}/message.txt; false' \"$1\"", "verified"),
        ("mayfly view --with 'cat {}/message.txt' \"$1\"", "spent"),
    ])
    func onlyWhatWasTakenFromThePipeBurns(script: String, status: String) throws {
        try bob.configure("confirm-burn = no\n")
        let letter = try alice.letter(to: bob)
        _ = try bob.shell(script, bob.receive(letter))
        #expect(try bob.status(of: letter) == status)
    }

    @Test func aWiderWindowSkipsNothing() throws {
        let paragraphs = (1...30).map { "Paragraph \($0): " + String(repeating: "word ", count: 60) + "\n" }
        try alice.run("write", "bob", input: paragraphs.joined().bytes)
        let letter = try #require(alice.takeSent().only).mail
        let terminal = try Tmux(bob, "mayfly view --veil=line \(try bob.receive(letter))")
        try terminal.wait(for: "Word/line")
        try terminal.control("resize-window", "-x", "80", "-y", "24")
        try terminal.control("send-keys", "-N", "80", "Space")
        try terminal.press("V")
        let read = try terminal.wait(for: "Attachments").lines.filter { $0.hasPrefix("Paragraph") }
        try terminal.control("resize-window", "-x", "400", "-y", "12")
        try terminal.wait(for: try #require(read.first).trimmed + " word word")
        try terminal.press("q")
        try terminal.wait(for: "not all of its text")
    }

    @Test func anAttachmentThatWasNotShownKeepsTheLetter() throws {
        try alice.run("write", "bob", "--attach", put([0, 1], at: "\(alice.home)/key.bin"), input: "Here.\n".bytes)
        let letter = try alice.takeSent()[0].mail
        #expect(try bob.run("view", "--yes", input: letter).errors.contains("1 attachment of it was not opened"))
        #expect(try bob.status(of: letter) == "verified")
        try bob.run("view", "--yes", "--with", "cat {}/message.txt", input: letter)
        #expect(try bob.status(of: letter) == "verified")
        try bob.run("view", "--yes", "--with", "cat {}/message.txt {}/attachments/*", input: letter)
        #expect(try bob.status(of: letter) == "spent")
    }

    @Test func whatReadersLeaveOutIsShownBeforeItBurns() throws {
        let parts = [
            "Content-Description: word6\n\nSee the HTML.", "Content-Type: text/html\n\n<p>word1</p>",
            "Content-Type: text/html\n\n<a href='word7'>See</a>",
        ]
        let alternatives = multipart(parts, type: "alternative") + "word2\n".bytes
        let draft =
            "Place: word3\nReferences: word8\n\(String(repeating: "Subject: x\n", count: 10))Subject: word4\n".bytes
            + alternatives
        let letter = try alice.run("seal", "--to", "bob", input: draft).bytes.replacing("Sealed message", "word5")
        let shown = try bob.run("view", "--yes", bob.receive(letter)).text
        #expect((1...8).filter { !shown.contains("word\($0)") } == [])
        #expect(bob.mailFiles == [])
    }

    @Test func theInboxBurnsOnlyWhatWasPagedThroughAndNeverWithKeep() throws {
        let letter = try alice.letter(to: bob, (1...90).map { "line \($0)" }.joined(separator: "\n"))
        try bob.receive(letter)
        let terminal = try Tmux(bob, "mayfly view --yes; mayfly view --keep; mayfly view --yes")
        func read(by keys: [String], expecting note: String) throws {
            try terminal.wait(for: "1 message")
            try terminal.press("Enter")
            try terminal.wait(for: "line 1")
            for key in keys { try terminal.press(key) }
            try terminal.wait(for: "line 90")
            try terminal.press("q")
            try terminal.wait(for: note)
        }
        try read(by: ["G"], expecting: "kept, since not all of its text was shown")
        try read(by: ["/", "e", "Space", "9", "0", "Enter"], expecting: "kept, since not all of its text was shown")
        try terminal.press("q")
        try read(by: Array(repeating: "Space", count: 5), expecting: "kept")
        #expect(try bob.status(of: letter) == "verified")
        try terminal.press("q")
        try read(by: Array(repeating: "Space", count: 5), expecting: "burned")
    }

    @Test(arguments: [[], ["--keep", "--expire", "1d"]])
    func noOtherPagerGetsALetterThatBurnsOrExpires(options: [String]) throws {
        let path = try bob.receive(alice.run(["seal"] + options, input: alice.draft(to: bob)).bytes)
        try Tmux(bob, "PAGER=true mayfly view \(path)").wait(for: "Attachments")
    }

    @Test func afterAnotherProgramEnterKeeps() throws {
        let letter = try alice.letter(to: bob)
        let view = "mayfly view --with 'head -1 {}/message.txt' \(try bob.receive(letter))"
        let terminal = try Tmux(
            bob,
            "\(view); mayfly verify \(bob.maildir)/cur/*; mayfly view --with 'cat {}/message.txt' \(bob.maildir)/cur/*")
        try terminal.wait(for: "[b/K/r]")
        try terminal.press("Enter")
        try terminal.wait(for: "Noon at the bridge.")
        #expect(try bob.status(of: letter) == "verified")
        #expect(try eventually { try terminal.screen().lines.count { $0.contains("[b/K/r]") } == 2 })
        try terminal.type("b")
        try terminal.wait(for: "burned")
    }

    @Test func anOutgoingBridgeKeepsNoCopyOfALetterThatBurns() throws {
        try put(bob.draft(to: alice, subject: "burns"), at: "\(bob.maildir)/new/1")
        try put(bob.draft(to: alice, subject: "kept", fields: "X-Mayfly: keep\n"), at: "\(bob.maildir)/new/2")
        #expect(try bob.run("bridge", "--outgoing", "--move", bob.maildir, "Queue").errors.contains("no sent copy"))
        #expect(try bob.listing().map(\.subject.string) == ["kept"])
    }

    @Test func aPictureThatMayHaveMoreFramesIsNotShownByDrawingIt() throws {
        let gif =
            "Content-Type: image/gif; name=a.gif\nContent-Transfer-Encoding: base64\n\nR0lGODdhAQABAIAAAP8AAAAAACwAAAAAAQABAAACAkQBADs="
        let path = try bob.receive(alice.run("seal", "--to", "bob", input: multipart(["\nLook.", gif])).bytes)
        let terminal = try Tmux(bob, "mayfly view --yes \(path)")
        try terminal.wait(for: "Look.")
        try terminal.press("Space", "Space", "q")
        try terminal.wait(for: "the letter is kept")
    }
}
