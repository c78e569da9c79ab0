import Support

/// A working week in the inbox, in one terminal.
@Suite struct WeekTests {
    let alice: User
    let bob: User
    let terminal: Tmux

    init() throws {
        (alice, bob) = try User.pair(ticketed: true)
        try put("cat \"$HOME/words\" >>\"$1\"", at: "\(bob.home)/editor")
        try put("Thank you.\n", at: "\(bob.home)/words")
        try bob.configure(
            "sent = ~/Maildir/.Sent\neditor = sh ~/editor\nopener = echo >\(bob.scratch.memory)/opened\nconfine-writable = \(bob.scratch.memory)\n"
        )
        for number in 1...3 {
            try bob.run("deliver", "\(bob.maildir)/.Junk", input: ordinary(subject: "Prize \(number)"))
            try bob.receive(ordinary(subject: "Newsletter \(number)"))
        }
        let long =
            (1...60).map { "Line \($0)." }.joined(separator: "\n") + "\nTrack it (https://example.net/track?n=1)."
        try bob.receive(
            ordinary(long, fields: "Message-ID: <order@example.net>\nX-Mailer: Till 2\nX-Mayfly-Status: verified\n"))
        terminal = try Tmux(bob, "mayfly view")
    }

    /// Waits for each text, and then presses the keys after it.
    func play(_ steps: (shown: String, keys: String)...) throws {
        for (shown, keys) in steps {
            try terminal.wait(for: shown)
            for key in keys.split(separator: " ") { try terminal.press(String(key)) }
        }
    }

    func subjects(in folder: String) throws -> [String] {
        try bob.listing("--folder", folder).compactMap(\.subject.string)
    }

    @Test func aWeekNeedsNoOtherMailProgram() throws {
        try readTheShopsMail()
        try answerTheShop()
        try fileTheNewsletters()
        try forwardAndPostpone()
        try emptyTheJunk()
        try terminal.press("q")
        try terminal.wait(for: "ended with 0")
        #expect(bob.views.isEmpty)
        #expect(files(under: bob.maildir, holding: "Thank you") == [])
    }

    func readTheShopsMail() throws {
        #expect(try !terminal.wait(for: "INBOX  [4 messages, 4 unread]").contains("Prize"))
        try play(
            ("Your order", "%"), ("'%' does nothing", "Enter"), ("Line 1.", "K"),
            ("the first message", "/ TRACK Enter"), ("Track it", "h"))
        #expect(try !terminal.wait(for: "X-Mailer: Till 2").contains("verified"))
        try play(("X-Mailer", "h U"), ("1 link", "Enter"))
        #expect(
            eventually { (try? contents("\(bob.scratch.memory)/opened").text) == "https://example.net/track?n=1\n" })
        try play(("1 link", "q J"), ("Subject: Newsletter 3", "q"), ("2 unread", "N"), ("3 unread", "= F"), ("!", ""))
        #expect(try bob.listing("--query", "is:flagged is:read").map(\.subject.string) == ["Your order"])
    }

    func answerTheShop() throws {
        try play(
            ("INBOX", "r"), ("Write in the clear?", "y"), ("clear    Shop <shop@example.net>", "y"),
            ("└─>Re: Your order", ""))
        #expect(try terminal.screen().contains("To Shop"))
        let sent = try bob.takeOneSent().mail.text
        let id = try #require(sent.firstMatch(of: /Message-ID: (.*)/)).1
        try bob.receive(ordinary(subject: "Shipped", fields: "In-Reply-To: \(id)\n"))
        try terminal.wait(for: "  └─>Shipped")
    }

    func fileTheNewsletters() throws {
        try play(
            ("Shipped", "T subject:newsletter Enter"), ("3 tagged", "l subject:2 Enter"), ("1 tagged", "l C-u Enter"),
            ("3 tagged", "\\; s News Enter"), ("Make the folder News?", "y"),
            ("moved 3 messages to News", ""))
        #expect(try subjects(in: "News").count == 3)
        try play(
            ("moved 3", "u"), ("undone for 3", "d"), ("moved 1 message to Trash", "G A"),
            ("to Archive", "G s n Tab Enter"), ("to News", ""))
        #expect(
            try ["Trash", "Archive", "News"].map(subjects) == [["Newsletter 3"], ["Newsletter 1"], ["Newsletter 2"]])
    }

    func forwardAndPostpone() throws {
        try play(
            ("to News", "= f al Tab"), ("Forward to: Alice <alice@example.org>", "Enter"), ("burning  Alice", "y"),
            ("]\nsent", ""))
        #expect(try alice.opened(bob.takeOneSent().mail).text.contains("Line 60."))
        try play(
            ("INBOX", "m shopp Enter"), ("no key for shopp", "BSpace Tab Enter"), ("Write in the clear?", "y"),
            ("Subject:", "Wicks Enter"), ("Not sent yet", "p"), ("the draft is kept", ""))
        #expect(try subjects(in: "Drafts") == ["Wicks"])
        try play(
            ("is kept", "R"), ("Write in the clear?", "y"), ("Not sent yet", "a ~/wor Tab Enter"),
            ("Attach   words", "y"), ("]\nsent", ""))
        #expect(try bob.takeOneSent().mail.text.contains("filename=words"))
        #expect(try subjects(in: "Drafts") == [])
        try bob.run("write", "alice", "--postpone", input: "Never mind.".bytes)
        try play(("INBOX", "R"), ("Not sent yet", "d"), ("Discard the draft?", "y"), ("it was discarded", ""))
        #expect(try subjects(in: "Drafts") == [])
    }

    func emptyTheJunk() throws {
        try play(
            ("INBOX", "c ju Tab Enter"), ("Junk  [3 messages", "t t \\; D"), ("Shred 2 tagged messages for good?", "y"),
            ("Junk  [1 message", "y"), ("7 folders", "= Enter"), ("INBOX  [2", "/ prize Enter"),
            ("1 more in Trash and Junk", "/ C-u folder:Junk Space prize Enter"), ("all folders  [1 ", ""))
        #expect(try subjects(in: "Junk") == ["Prize 1"])
    }
}
