import Support

/// What drafts and sent copies keep, and for how long.
@Suite struct KeptCopyTests {
    let circle: Circle
    var alice: User { circle.alice }
    var bob: User { circle.bob }

    init() throws { circle = try Circle() }

    func receive(_ options: String...) throws -> String {
        let draft = alice.draft(to: bob, "The PIN is 4711.", subject: "Medlar")
        return try bob.receive(alice.run(["seal"] + options, input: draft).bytes)
    }

    func found(_ word: String, after time: String = "+0 days") throws -> Int {
        try bob.shell("faketime \"$1\" mayfly list --json --query \"$2\"", time, word).json.items.count
    }

    @Test func aDraftLosesTheQuotationWithTheLetterAndKeepsTheRest() throws {
        let path = try receive()
        try bob.run("reply", path, "--postpone", input: "Thanks, quince.\n".bytes)
        let draft = try #require(files(under: "\(bob.maildir)/.Drafts/cur").only)
        let stored = try contents(draft)
        #expect(try !bob.opened(stored).text.contains("4711"))
        #expect(try !bob.opened(stored).text.contains("Medlar"))
        try bob.run("write", "--resume")
        let whole = try bob.takeOneSent().mail
        #expect(try alice.run("verify", "--json", input: whole).json.burn.bool == true)
        #expect(try alice.opened(whole).text.contains("> The PIN is 4711."))

        try put(stored, at: draft)
        try bob.run("view", "--yes", path)
        #expect(try bob.run("write", "--resume").errors.contains("is gone"))
        let rest = try alice.opened(bob.takeOneSent().mail).text
        #expect(rest.contains("Thanks, quince."))
        #expect(!rest.contains("4711"))
        #expect(!rest.contains("quotation.sealed"))
    }

    @Test func aDraftLosesTheQuotationOfALetterThatHasExpired() throws {
        try bob.run("reply", try receive("--keep", "--expire", "1h"), "--postpone", input: "Thanks.\n".bytes)
        try bob.shell("faketime '+2 hours' mayfly write --resume").checked()
        #expect(try !alice.opened(bob.takeOneSent().mail).text.contains("4711"))
    }

    @Test(arguments: [[], ["--keep", "--expire", "1h"]]) func aRefusedForwardLeavesNoDraft(options: [String]) throws {
        let path = try bob.receive(alice.run(["seal"] + options, input: alice.draft(to: bob)).bytes)
        #expect(try bob.attempt("forward", path, "carol", input: "See below.\n".bytes).status == 67)
        #expect(bob.mailFiles.count == 1)
    }

    @Test func aReplyAndItsCopyExpireWithTheLetterThatTheyQuote() throws {
        try bob.run("reply", try receive("--keep", "--expire", "1h"), "--keep", input: "Thanks, quince.\n".bytes)
        let reply = try bob.takeOneSent().mail
        #expect(try alice.shell("faketime '+2 hours' mayfly verify", input: reply).text.hasPrefix("expired"))
        #expect(try found("quince") == 1)
        #expect(try found("4711", after: "+2 hours") == 0)
    }

    @Test func aCopyThatLastsHasNotTheSubjectOfABurnLetter() throws {
        let path = try receive()
        try bob.run("reply", "--no-quote", "--keep", path, input: "Yes, quince.\n".bytes)
        try bob.run("view", "--yes", path)
        #expect(try found("quince") == 1)
        #expect(try found("Medlar") == 0)
    }

    @Test(arguments: [
        (["alice"], "", 0), (["alice", "--keep"], "", 1), (["alice", "carol"], "", 1), (["carol"], "", 1),
        (["carol"], "sent = no\n", 0), (["carol"], "sent =\n", 0), (["alice"], "sent-burn = yes\n", 1),
    ])
    func sentMailIsKeptUnlessItBurnsForEveryone(arguments: [String], settings: String, copies: Int) throws {
        try bob.configure(settings)
        try bob.run(["write"] + arguments, input: "I agree.\n".bytes)
        #expect(try bob.listing().map(\.folder.string) == Array(repeating: "Sent", count: copies))
    }

    /// Its second run fails, or kills mayfly.
    func flaky(_ command: String, ending: String = "exit 75", input: Bytes = []) throws -> Int32? {
        let script = """
            echo 'mkdir ~/once 2>/dev/null || { cat >/dev/null; \(ending); }; exec '$MAYFLY_TRANSPORT' "$@"' >flaky
            export MAYFLY_TRANSPORT="exec sh $HOME/flaky"; exec mayfly \(command)
            """
        return try bob.shell(script, input: input).status
    }

    func requireEachHasItOnce() throws {
        let sent = try bob.takeSent()
        #expect(sent.compactMap(\.arguments.last).sorted() == [alice.address, "carol@example.org"])
        #expect(try bob.listing().map(\.folder.string) == ["Sent"])
    }

    @Test func aDraftNotesWhoHasIt() throws {
        #expect(try flaky("write alice carol", input: "Ten crates.\n".bytes) == 75)
        #expect(try bob.run("write", "--resume").errors.contains("not sent again to"))
        try requireEachHasItOnce()
    }

    @Test func aKillBetweenTwoCopiesOfADraftSendsNeitherTwice() throws {
        try bob.run("write", "alice", "carol", "--postpone", input: "Ten crates.\n".bytes)
        #expect(try flaky("write --resume", ending: "kill -9 $PPID; exit") != 0)
        try bob.run("write", "--resume")
        try requireEachHasItOnce()
    }

    @Test func anotherProgramsSecondTryReachesOnlyTheRest() throws {
        let mail = { (minute: Int) in
            bob.draft(
                to: alice, fields: "Cc: carol@example.org\nMessage-ID: <1@x>\nDate: 3 Mar 2026 10:\(minute):00 +0000\n")
        }
        #expect(try flaky("sendmail -t", input: mail(10)) == 75)
        try bob.run("sendmail", "-t", input: mail(11))
        try requireEachHasItOnce()
        try bob.run("sendmail", "-t", input: mail(12))
        #expect(try bob.takeSent().count == 2)
    }

    @Test func aForwardKeepsThePersonsOwnFileAndNotTheLetters() throws {
        let theirs = "Content-Disposition: attachment; filename=theirs.txt\n\nThe PIN is 4711."
        let path = try bob.receive(alice.run("seal", "--to", "bob", input: multipart(["\nSee this.", theirs])).bytes)
        try put("Quince.", at: "\(bob.home)/mine.txt")
        try bob.run("forward", path, "alice", "--attach", "mine.txt", "--postpone")
        try bob.run("write", "--resume", "--postpone")
        try bob.run("shred", "--yes", path)
        try bob.run("write", "--resume")
        let sent = try alice.opened(bob.takeOneSent().mail).text
        #expect(sent.contains("mine.txt"))
        #expect(!sent.contains("theirs.txt"))
    }

    @Test func aDraftIsOpenInOnePlaceAtATime() throws {
        try bob.run("write", "alice", "--postpone", input: "Hello.\n".bytes)
        let second = try bob.shell("flock Maildir/.Drafts/cur/* mayfly write --resume")
        #expect(second.status == 75)
        #expect(try bob.takeSent().isEmpty)
    }
}
