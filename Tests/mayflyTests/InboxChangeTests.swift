import Support

/// Other programs change the maildir under the inbox, and its keys still act only on what it has shown.
@Suite struct InboxChangeTests {
    let bob: User
    let first: String
    let second: String

    init() throws {
        bob = try User("Bob")
        (first, second) = ("\(bob.maildir)/cur/1600000001.a:2,", "\(bob.maildir)/cur/1600000002.b:2,")
        try bob.shell("mkdir -p \"$1\"/cur \"$1\"/new \"$1\"/tmp", bob.maildir).checked()
        try put(ordinary(subject: "Older", fields: "Message-ID: <1@example.net>\n"), at: first)
        try put(ordinary(subject: "Junk", fields: "In-Reply-To: <1@example.net>\n"), at: second)
        try bob.run("index")
    }

    /// It keeps the name and the inode, as a new file may, and the folder changes as it would then.
    private func replaceSecond() throws {
        try bob.shell("printf 'Subject: Precious\\n\\nUnread.\\n' >\"$1\"; touch \"${1%/*}\"", second).checked()
    }

    @Test(arguments: [
        (["D"], "[y/N]", ["y"]), (["s"], "Save to", ["INBOX", "Enter"]), (["t", "\\;"], "1 tagged:", ["d"]),
    ])
    func mailThatTakesANameDuringAQuestionIsSpared(keys: [String], question: String, answer: [String]) throws {
        let terminal = try Tmux(bob, "mayfly view")
        try terminal.wait(for: "Junk")
        for key in ["*"] + keys { try terminal.press(key) }
        try terminal.wait(for: question)
        try replaceSecond()
        for key in answer { try terminal.press(key) }
        #expect(try terminal.wait(for: "another program has changed").contains("Precious"))
        #expect(Files.exists(second))
    }

    @Test func aLinkInAnotherFolderIsNotTakenForAMessageThatHasGone() throws {
        let link = "\(bob.maildir)/.Keep/cur/\(Files.name(of: second))"
        try bob.shell("mkdir -p \"${2%/*}\" \"${2%/cur/*}/new\"; ln \"$1\" \"$2\"; mayfly index", second, link)
            .checked()
        let terminal = try Tmux(bob, "mayfly view")
        try terminal.wait(for: "Junk")
        try terminal.press("*", "D")
        try terminal.wait(for: "[y/N]")
        try Files.remove(second)
        try terminal.press("y")
        try terminal.wait(for: "1 message")
        #expect(Files.exists(link))
    }

    @Test func thePagerShredsOnlyWhatItShows() throws {
        let terminal = try Tmux(bob, "mayfly view")
        try terminal.wait(for: "Junk")
        try terminal.press("*", "Enter")
        try terminal.wait(for: "J:Next")
        try bob.shell("echo Subject: Precious >new; mv new \"$1\"", second).checked()
        try terminal.press("D")
        try terminal.wait(for: "[y/N]")
        try terminal.press("y")
        try terminal.wait(for: "another program has changed")
        #expect(Files.exists(second))
    }

    @Test(arguments: [false, true]) func aReplacedFileGetsItsOwnRowAndLeavesItsConversation(isRunning: Bool) throws {
        if !isRunning { try replaceSecond() }
        let terminal = try Tmux(bob, "mayfly view")
        if isRunning {
            try terminal.wait(for: "└─>Junk")
            try terminal.press("V")
            try terminal.wait(for: "(2) Older")
            try replaceSecond()
        }
        #expect(try !terminal.wait(for: "Precious").contains("└"))
    }

    @Test(arguments: [(false, ["d"]), (true, ["s", "Archive", "Enter"])])
    func aTagGoesWithItsMessageAndItsKeysHitNoOther(isReplaced: Bool, keys: [String]) throws {
        let terminal = try Tmux(bob, "mayfly view")
        try terminal.wait(for: "Junk")
        try terminal.press("*", "t")
        try terminal.wait(for: "1 tagged")
        try isReplaced ? replaceSecond() : Files.remove(second)
        #expect(try eventually { try !terminal.screen().contains("tagged") })
        for key in ["\\;"] + keys { try terminal.press(key) }
        try terminal.wait(for: "nothing is tagged;")
        #expect(bob.mailFiles.sorted() == (isReplaced ? [first, second] : [first]))
    }

    @Test func aRowThatCouldNotBeOpenedIsOpenedAgainOnceItsFileChanges() throws {
        try bob.shell("ln -s \"$PWD/later\" \"$1\"/cur/1600000003.c:2,", bob.maildir).checked()
        let terminal = try Tmux(bob, "mayfly view")
        try terminal.wait(for: "damaged")
        try bob.shell("echo Subject: Precious >later").checked()
        try terminal.wait(for: "Precious")
    }

    @Test(arguments: [false, true]) func theCursorStaysOnItsMessage(isSealed: Bool) throws {
        try put(ordinary(subject: "Between"), at: "\(bob.maildir)/cur/1600000001.M5.c:2,")
        let terminal = try Tmux(bob, "mayfly view")
        try terminal.wait(for: "└─>Junk")
        try terminal.press("*", "D")
        try terminal.wait(for: "[y/N]")
        if isSealed {
            try put(ordinary(subject: "Precious"), at: "\(bob.maildir)/new/1600000003.d")
            try bob.run("bridge", bob.maildir)
        } else {
            try replaceSecond()
        }
        try terminal.press("n")
        try terminal.wait(for: isSealed ? "4 messages" : "Precious")
        try terminal.press("d")
        try terminal.wait(for: "moved 1")
        #expect(try bob.listing("--folder", "Trash").map(\.subject.string) == ["Between"])
    }

    @Test func namesThatDifferOnlyInHowAnAccentIsSpelledAreTwoMessages() throws {
        let twins = ["e\u{301}", "\u{e9}"].map { "\(bob.maildir)/cur/1600000003.\($0):2," }
        for (path, subject) in zip(twins, ["Apart", "Joined"]) { try put(ordinary(subject: subject), at: path) }
        try bob.run("index")
        #expect(try Tmux(bob, "mayfly view").wait(for: "Apart").contains("Joined"))
        let thread = try #require(try bob.listing("--query", "subject:Apart").first?.thread.string)
        #expect(try bob.listing("--query", "thread:\(thread)").count == 1)
        try bob.run("move", twins[0], twins[1], "Trash")
        #expect(try bob.listing("--folder", "Trash").count == 2)
    }
}
