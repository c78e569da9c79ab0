import Support

/// What a user of neomutt and git does every day.
@Suite struct HabitTests {
    let bob: User

    init() throws {
        bob = try User("Bob")
        bob.environment["EDITOR"] = "sed -i '$aYes.'"
    }

    @Test func aSeriesGoesOutThroughGitAndComesBackIntoIt() throws {
        let script = """
            set -e; git config --global user.name Bob; git config --global user.email bob@example.org
            git init -q ours; cd ours; git commit -qm Start --allow-empty; git clone -q . ../theirs; git clone -q . ../third
            for n in 1 2 3; do printf 'From Köln %s \\n' $n >>file; git add file; git commit -qm "Step $n" -m 'From here on, more.'; done
            git -c sendemail.sendmailCmd='mayfly sendmail --clear' send-email --confirm=never --suppress-cc=all --to list@example.org -3
            """
        try bob.shell(script).checked()
        let paths = try bob.takeSent().reversed().map { try bob.receive($0.mail) }
        let log = { try bob.shell("git -C \"$1\" log --format='%T %an %B'", $0).checked().text }
        try bob.shell("cd theirs; mayfly open --mbox \"$@\" | git am", paths[2], paths[1], paths[0]).checked()
        #expect(try log("theirs") == log("ours"))

        let terminal = try Tmux(bob, "cd third; mayfly view")
        try terminal.wait(for: "3 messages")
        try terminal.press("T")
        try terminal.type("subject:PATCH")
        try terminal.press("\\;", "|")
        try terminal.type("git am")
        try terminal.wait(for: "press Enter")
        try terminal.press("Enter")
        try terminal.wait(for: "piped 3 messages")
        #expect(try log("third") == log("ours"))
        try terminal.press("C-d")
        try terminal.wait(for: "moved 3 messages to Trash")
    }

    @Test func aLetterIsPipedOnlyIfItLastsAndTheUserAgrees() throws {
        let (alice, bob) = try User.pair()
        try bob.receive(try alice.letter(to: bob, options: "--keep"))
        try bob.receive(try alice.letter(to: bob, subject: "Burns"))
        let terminal = try Tmux(bob, "mayfly view")
        try terminal.wait(for: "2 messages")
        for answer in ["is not piped", "came encrypted"] {
            try terminal.press("|")
            try terminal.type("cat >kept")
            try terminal.wait(for: answer)
            try terminal.press("j")
        }
        try terminal.press("n", "q")
        try terminal.wait(for: "ended with 0")
        #expect(!Files.exists("\(bob.home)/kept"))
    }

    @Test func anInvitationIsAnsweredToItsOrganizer() throws {
        let event =
            "UID:77\nSEQUENCE:2\nSUMMARY:Budget\nDTSTART:20270701T100000Z\nORGANIZER:mailto:ada@example.net\nATTENDEE:mailto:Bob@example.org"
        let calendar = "BEGIN:VCALENDAR\nMETHOD:REQUEST\nBEGIN:VEVENT\n\(event)\nEND:VEVENT\nEND:VCALENDAR"
        let path = try bob.receive(ordinary(calendar, fields: "Content-Type: text/calendar\n"))
        try bob.run("reply", path, "--invitation", "decline", "--clear")
        let (arguments, mail) = try bob.takeOneSent()
        #expect(arguments.last == "ada@example.net")
        #expect(mail.text.contains("text/calendar; charset=utf-8; method=REPLY"))
        #expect(try bob.run("view", input: mail).text.contains("bob@example.org (declined)"))
        #expect(Base64.decode(mail.envelopeBase64.chunk).text.contains("UID:77\r\nSEQUENCE:2\r\n"))

        let terminal = try Tmux(bob, "mayfly view")
        for (question, key) in [("1 message", "I"), ("Answer ada@example.net", "a"), ("Write in the clear?", "y")] {
            try terminal.wait(for: question)
            try terminal.press(key)
        }
        try terminal.wait(for: "sent")
        #expect(try bob.takeOneSent().mail.text.contains("Subject: Accepted: Budget"))
    }

    @Test func plaintextIsAgreedToOnceForAnAddressThatTheBookCompletes() throws {
        try bob.configure(#"address-command = printf 'searching\nkim@example.net\tKim %.3s\thome\n'"#)
        let terminal = try Tmux(bob, "mayfly view")
        try terminal.wait(for: "0 messages")
        try terminal.press("m", "k", "i", "m", "Tab")
        try terminal.wait(for: "Kim kim <kim@example.net>")
        try terminal.press("Enter")
        try terminal.wait(for: "Write in the clear?")
        try terminal.press("a")
        try terminal.wait(for: "Subject:")
        #expect(try bob.run("contact", "clear").text == "kim@example.net\n")
        #expect(files(under: "\(bob.home)/.local", holding: "kim@") == [])

        try bob.run("write", "kim@example.net", input: "Hello.\n".bytes)
        #expect(try bob.takeOneSent().mail.text.contains("Hello."))
        #expect(try bob.attempt("sendmail", "kim@example.net", input: ordinary()).status == 67)
        try bob.run("contact", "clear", "--remove", "kim@example.net")
        #expect(try bob.attempt("write", "kim@example.net", input: "Hello.\n".bytes).status == 67)
    }

    @Test func thatAgreementCoversNoContactAndNoTextThatCameEncrypted() throws {
        let alice = try User("Alice")
        try bob.run("contact", "clear", alice.address, "kim@example.net")
        try bob.meet(alice)
        try bob.run("write", alice.address, input: "Hello.\n".bytes)
        #expect(try !bob.takeOneSent().mail.text.contains("Hello."))
        let path = try bob.receive(try alice.letter(to: bob, options: "--keep"))
        #expect(try bob.attempt("forward", path, "kim@example.net").errors.contains("came encrypted"))
        #expect(try bob.takeSent().isEmpty)
    }

    @Test func aNoteToOneselfBurnsOnlyIfAskedTo() throws {
        for (options, burns) in [([], false), (["--burn"], true)] {
            try bob.run(["write", bob.address] + options, input: "Buy slates.\n".bytes)
            #expect(try bob.run("verify", "--json", input: try bob.takeOneSent().mail).json.burn.bool == burns)
        }
    }

    @Test func aDraftIsPickedAndItsOriginalIsThenAnswered() throws {
        let path = try bob.receive(ordinary(subject: "Keys", fields: "Message-ID: <1@example.net>\n"))
        try bob.run("reply", path, "--clear", "--postpone", input: "Under the mat.\n".bytes)
        try bob.run("write", "kim@example.net", "--subject", "Oars", "--clear", "--postpone", input: "Two.\n".bytes)
        let terminal = try Tmux(bob, "mayfly view")
        try terminal.wait(for: "1 message")
        try terminal.press("R")
        try terminal.wait(for: "2 drafts")
        try terminal.press("j", "Enter")
        try terminal.wait(for: "Not sent yet")
        try terminal.press("y")
        #expect(try eventually { try bob.listing("--query", "is:replied").compactMap(\.subject.string) == ["Keys"] })
    }
}
