import Support

@Suite struct InboxTests {
    let alice: User
    let bob: User

    init() throws {
        (alice, bob) = try User.pair(ticketed: true)
        try bob.receive(ordinary(subject: "漢字 order", fields: "Message-ID: <1@example.net>\n"))
        try bob.receive(ordinary("It is late.", subject: "Re: order", fields: "In-Reply-To: <1@example.net>\n"))
    }

    @Test func readingReplyingAndBurningLeaveNothingBehind() throws {
        let terminal = try Tmux(bob, "EDITOR='sed -i \\$aYes.' mayfly view")
        try terminal.wait(for: "2 messages")
        let letter = try alice.letter(to: bob)
        try bob.receive(letter)
        #expect(
            try terminal.wait(for: "Plans").lines[1].words.prefix(5).filter {
                ["N*", "verified", "Alice"].contains($0)
            }.count == 3)
        try terminal.press("=", "Enter")
        try terminal.wait(for: "Noon at the bridge.")
        try terminal.press("q")
        for (question, key) in [
            ("Burn, keep or reply?", "r"), ("burning  Alice", "y"), ("Burn, keep or reply?", "Enter"),
        ] {
            try terminal.wait(for: question)
            try terminal.press(key)
        }
        try terminal.wait(for: "burned")

        try terminal.press("q")
        #expect(try terminal.wait(for: "ended with 0").trimmed == "ended with 0")
        #expect(try bob.status(of: letter) == "spent")
        #expect(bob.views.isEmpty)
        #expect(try alice.opened(bob.takeSent()[0].mail).text.contains("Yes."))
    }

    @Test func mailThatComesAfterTheFirstListingAndBeforeTheWatchingAppears() throws {
        let lateWatching = "-e trace=inotify_init1 -e inject=inotify_init1:delay_enter=2s:when=1"
        let terminal = try Tmux(bob, "strace -f -o /dev/null \(lateWatching) mayfly view")
        // The index is made by the listing.
        #expect(try eventually { try bob.shell("find . -name 'index-*.db' -size +1").text != "" })
        try bob.receive(ordinary(subject: "In between"))
        try terminal.wait(for: "In between")
    }

    @Test func conversationsSearchHelpShredAndResizing() throws {
        try put([0xFF, 0, 27] + "[2J".bytes, at: "\(bob.maildir)/cur/1000000000.broken:2,")
        let terminal = try Tmux(bob, "mayfly view")
        try terminal.wait(for: "└─>Re: order")
        try terminal.press("v")
        #expect(try !terminal.wait(for: "(2) 漢字 order").contains("Re:"))
        try terminal.press("Enter")
        try terminal.wait(for: "└─>Re: order")
        try terminal.press("o")
        #expect(try !terminal.wait(for: "no threads").contains("└"))

        for (columns, rows) in [(9, 3), (200, 60)] {
            try terminal.control("resize-window", "-x", "\(columns)", "-y", "\(rows)")
        }
        try terminal.wait(for: "shop@example.net")
        try terminal.press("*", "Enter")
        try terminal.wait(for: "ordinary mail, not sealed")
        try terminal.press("q", "?")
        try terminal.wait(for: "threads, or none")
        try terminal.press("q", "/")
        try terminal.type("LATE")
        #expect(try !terminal.wait(for: "1 with 'LATE'").contains("漢字"))
        try terminal.press("D")
        try terminal.wait(for: "[y/N]")
        try terminal.press("y")
        try terminal.wait(for: "shredded 1 message")
        #expect(bob.mailFiles.count == 2)
    }

    @Test func aFoldedConversationThatStartsWithSentMailShowsIt() throws {
        for (folder, subject, field) in [("Sent", "Ask", "Message-ID"), ("Work", "Answer", "In-Reply-To")] {
            let mail = ordinary(subject: subject, fields: "\(field): <2@example.net>\n")
            try bob.run("deliver", "\(bob.maildir)/.\(folder)", input: mail)
        }
        try bob.run("index")
        let terminal = try Tmux(bob, "mayfly view")
        try terminal.wait(for: "2 messages")
        try terminal.press("V", "c")
        try terminal.type("Work")
        try terminal.wait(for: "(2) Ask")
    }

    @Test func aStrangerCanBeAcceptedAndBlocked() throws {
        let carol = try User("Carol")
        try carol.run("contact", "import", input: bob.run("key", "export").bytes)
        try bob.receive(carol.letter(to: bob))
        let terminal = try Tmux(bob, "mayfly view")
        for (shown, key) in [("stranger", "a"), ("verified", "B"), ("Block Carol", "y")] {
            try terminal.wait(for: shown)
            try terminal.press(key)
        }
        #expect(try eventually { try !terminal.screen().contains("Plans") })
        #expect(try bob.listing("--blocked").first?.status.string == "blocked")
    }

    @Test(arguments: ["idle", "lock", "signal"])
    func itClosesItsViewAndBurnsNothing(cause: String) throws {
        let letter = try alice.letter(to: bob)
        try bob.receive(letter)
        if cause == "idle" { try bob.configure("idle = 4s\n") }
        let terminal = try Tmux(bob, "before=$(stty -g); mayfly view --yes; test $before = $(stty -g)")
        try terminal.wait(for: "Plans")
        try terminal.press("Enter")
        try terminal.wait(for: "Noon")
        if cause == "lock" { try bob.run("lock") }
        if cause == "signal" { kill(try terminal.child(), SIGTERM) }
        let screen = try terminal.wait(for: cause == "idle" ? "is idle" : "ended with 0")
        #expect(!screen.contains("Noon"))
        #expect(!screen.contains("Plans"))
        #expect(files(under: bob.viewRoot).isEmpty)
        #expect(try bob.status(of: letter) == "verified")
        #expect(try bob.listing("--unread").count == 3)
    }

    @Test func theVeilShowsOneFragment() throws {
        let terminal = try Tmux(bob, "mayfly view --veil=word \(bob.receive("first second\nthird\n".bytes))")
        try terminal.wait(for: "ordinary")
        try #require(
            try eventually {
                try terminal.press("Space")
                Clock.sleep(milliseconds: 30)
                let screen = try terminal.screen()
                #expect(["first", "second", "third"].count(where: screen.contains) <= 1)
                return screen.contains("third")
            })
    }

    @Test func picturesAreDrawnAndSavingNeedsAgreement() throws {
        try bob.run("key", "export", "--qr", "picture.png")
        let picture = try contents("\(bob.home)/picture.png")
        let path = try bob.receive(
            multipart([
                "Content-Type: image/png; name=saved.png\nContent-Transfer-Encoding: base64\n\n"
                    + Base64.encode(picture)
            ]))
        try bob.configure("opener = cp -t \(bob.scratch.memory)\nconfine-writable = \(bob.scratch.memory)\n")
        let terminal = try Tmux(bob, "mayfly view \(path)")
        #expect(try terminal.wait(for: "saved.png").unicodeScalars.count { (0x2580...0x259F).contains($0.value) } > 50)
        try terminal.press("v", "Enter")
        #expect(eventually { (try? contents("\(bob.scratch.memory)/saved.png")) == picture })
        for answer in ["n", "y"] {
            #expect(!Files.exists("\(bob.home)/saved.png"))
            try terminal.press("s", "Enter")
            try terminal.wait(for: "[y/N]")
            try terminal.press(answer)
            #expect(try eventually { try !terminal.screen().contains("[y/N]") })
        }
        #expect(try contents("\(bob.home)/saved.png") == picture)
    }
}
