import Support

@Suite struct BrowseTests {
    let alice: User
    let bob: User
    let letter: Bytes

    init() throws {
        (alice, bob) = try User.pair(ticketed: true)
        try bob.receive(ordinary(subject: "first", fields: "X-Mayfly-Status: verified\nStatus: RO\nX-Status: D\n"))
        try bob.receive(ordinary(subject: "second"))
        letter = try alice.letter(to: bob)
        try bob.receive(letter)
    }

    /// Each message's subject, with its folder and flags.
    func places() throws -> Set<String> {
        Set(
            try bob.listing().map {
                "\($0.subject.string ?? "") \(Files.parent(of: ($0.path.string ?? "").dropFirst(bob.maildir.count).description))\(($0.path.string ?? "").drop { $0 != ":" })"
            })
    }

    static let tidy = """
        cd {}; file() { grep -l "Subject: $1" new/*; }
        mv $(file Plans) cur/a:2,S; rm $(file first)
        mkdir -p .Kept/cur .Kept/new; mv $(file second) .Kept/cur/b:2,F
        printf 'Subject: saved\\n\\na lantern\\n' >cur/c:2,S
        """

    @Test func copiesCarryOurStatusAndServeMblazeAndNotmuch() throws {
        let headers = try bob.run("browse", "--with", "grep -hi '^[a-z-]*status' {}/new/*").text
        #expect(
            headers.lines.sorted() == [
                "", "X-Mayfly-Status: archived", "X-Mayfly-Status: archived", "X-Mayfly-Status: verified",
            ])
        #expect(
            try bob.run(
                "browse", "--limit", "2", "--with",
                "mlist {} | mseq -S | wc -l; notmuch new >/dev/null; notmuch count bridge"
            ).text.words.last == "1")
        #expect(try bob.run("browse", "--from", "alice", "--with", "mlist {} | wc -l").text == "1\n")
        #expect(files(under: bob.home, holding: "bridge").isEmpty)
        #expect(bob.views.isEmpty)
    }

    @Test func changesCarryBackAndDestructionNeedsAgreement() throws {
        let asked = try bob.run("browse", "--with", Self.tidy)
        #expect(asked.errors.contains("to delete"))
        #expect(asked.errors.contains("to burn"))
        #expect(try places() == ["first /new", "second /.Kept/cur:2,F", "Plans /cur:2,S", "saved /cur:2,S"])
        #expect(files(under: bob.home, holding: "lantern").isEmpty)
    }

    @Test func onceAgreedItDeletesAndBurnsButAMoveIsNoDeletion() throws {
        try bob.run("browse", "--yes", "--with", Self.tidy)
        #expect(try places() == ["second /.Kept/cur:2,F", "saved /cur:2,S"])
        #expect(try bob.status(of: letter) == "spent")
    }

    @Test(arguments: ["exit 1", "kill $PPID; sleep 9", "mayfly lock"])
    func afterAFailureASignalOrALockNothingIsDestroyed(ending: String) throws {
        #expect(try bob.attempt("browse", "--yes", "--with", Self.tidy + "\n" + ending).status != 0)
        #expect(try places().isSuperset(of: ["first /new", "second /new", "Plans /new"]))
        #expect(bob.views.isEmpty)
    }

    @Test func mailSavedToAnMboxIsMovedOrSealed() throws {
        let script =
            "cd {}; f=$(grep -l second new/*); { echo From a; cat $f; printf '\\nFrom b\\nSubject: note\\n\\nhi\\n'; } >Box; rm $f"
        try bob.run("browse", "--yes", "--with", script)
        #expect(try places() == ["first /new", "Plans /new", "second /.Box/new", "note /.Box/new"])
    }

    @Test func anMboxThatCannotBeTakenBackIsLeftAndTheRestIsSealed() throws {
        // A file stands where the mbox's folder must go.
        try put("x", at: "\(bob.maildir)/.Box")
        let script = "cd {}; printf 'From b\\nSubject: note\\n\\nhi\\n' >Box; echo Subject: saved >new/c"
        let outcome = try bob.attempt("browse", "--with", script)
        #expect(outcome.status != 0)
        #expect(outcome.errors.contains("for an hour"))
        #expect(try places().contains("saved /new"))
        #expect(files(under: bob.viewRoot, holding: "Subject: note").count == 1)
    }

    @Test(arguments: ["~/saved", "~/Maildir/../saved", "{}/../saved"])
    func mailMovedAnywhereInTheViewIsNoDeletion(target: String) throws {
        try bob.run("browse", "--yes", "--with", "mv $(grep -l second {}/new/*) \(target)")
        #expect(try places() == ["first /new", "Plans /new", "second /.saved/new"])
    }

    @Test func aCopyAmongTemporaryFilesKeepsItsOriginal() throws {
        try bob.run("browse", "--yes", "--with", "mv {}/new/* $TMPDIR")
        #expect(try places() == ["first /new", "Plans /new", "second /new"])
    }

    @Test(arguments: ["Maildir/cur/a", "Post/Sent/cur/a", "Post/link/cur/a", "far/cur/a", "mbox"])
    func filingUnderTheHomeWritesNoPlaintextToTheDisk(target: String) throws {
        try bob.configure("sent = ~/Post/Sent\n")
        let setup = "mkdir -p Post/Sent/cur far/cur; ln -s ../far Maildir/.Far; ln -s ../Maildir Post/link; : >mbox"
        try bob.shell(setup).checked()
        try bob.run("browse", "--yes", "--with", "f=$(grep -l second {}/new/*); cat $f >>~/\(target) && rm $f")
        #expect(files(under: bob.home, holding: "lantern").isEmpty)
        let rows = try bob.listing() + bob.listing("--maildir", "Post/Sent")
        #expect(rows.count { $0.subject.string == "second" } == 1)
    }

    @Test func anEditOfTheHeaderAloneIsKept() throws {
        try bob.run("browse", "--yes", "--with", "sed -i 's/^Subject: second/Subject: renamed/' {}/new/*")
        #expect(try places() == ["first /new", "Plans /new", "renamed /new"])
    }

    @Test(arguments: ["cat $f", "sed 's/^From />From /' $f", "grep -v X-Mayfly $f", "sed 's/$/\\r/' $f"])
    func noPartOfABurnLetterInAnMboxBecomesLastingMail(writer: String) throws {
        try bob.receive(alice.letter(to: bob, "Look:\n\nFrom carl\nSubject: PIN\n\nThe PIN is 4711."))
        try bob.run(
            "browse", "--yes", "--with", "f=$(grep -l 'PIN is' {}/new/*); { echo From a; \(writer); } >~/box; rm $f")
        #expect(try bob.run("search", "4711", "--json").json.items.map(\.burn.bool) == [true])
    }

    @Test func savedMailThatQuotesABurnLetterIsPointedOut() throws {
        let outcome = try bob.run("browse", "--with", "printf 'Subject: Re\\n\\n> Noon at the bridge.\\nYes.\\n' >~/re")
        #expect(outcome.errors.contains("quotes a burn letter"))
        #expect(try places().contains("Re /.re/new"))
    }

    @Test func flagsReachAMessageThatMbsyncRenamedMeanwhile() throws {
        let rename = "for f in \(bob.maildir)/new/*; do mv $f $f,U=7; done; sleep 0.5"
        try bob.run("browse", "--with", "mv $(grep -l second {}/new/*) {}/cur/a:2,F; \(rename)")
        #expect(try places() == ["first /new", "Plans /new", "second /cur:2,F"])
    }

    @Test func newMailAppearsWhileItRuns() throws {
        try bob.run(
            "browse", "--with",
            "echo Subject: later | mayfly deliver; for i in $(seq 300); do grep -rq later {} && exit; sleep 0.1; done; false"
        )
        #expect(try bob.listing().count == 4)
    }

    @Test(
        .enabled(if: (try? execute(["unshare", "-rm", "true"], environment: [:]).status) == 0, "needs user namespaces"))
    func itChecksTheFreeSpaceFirst() throws {
        let outcome = try bob.shell(
            "mkdir small; unshare -rm sh -c 'mount -t tmpfs -o size=64k,mode=700 none small; MAYFLY_VIEW_DIR=small mayfly browse --with \"echo ran\"'"
        )
        #expect(outcome.status == 75)
        #expect(outcome.errors.contains("free space"))
        #expect(outcome.bytes.isEmpty)
    }

    @Test func realNeomuttReadsAndDeletesAndLeavesNoCache() throws {
        try put(
            "set sort=subject header_cache=\(bob.home)/cache tmpdir=\(bob.home)/tmp delete=yes\n",
            at: "\(bob.home)/.neomuttrc")
        let terminal = try Tmux(bob, "mayfly browse --with 'neomutt -f {}'")
        try terminal.wait(for: "second")
        try terminal.press("*", "d", "=", "j", "Enter")
        #expect(try terminal.wait(for: "Noon at the bridge.").contains("X-Mayfly-Status: verified"))
        try terminal.press("q", "q")
        try terminal.wait(for: "delete 1 message and burn 1 letter?")
        try terminal.type("y")
        try terminal.wait(for: "ended with 0")
        #expect(try bob.listing().map(\.subject.string) == ["first"])
        #expect(try bob.status(of: letter) == "spent")
        #expect(files(under: bob.home, holding: "Plans").isEmpty)
    }

    @Test func pipingFromNeomuttsIndexBurnsTheRightFile() throws {
        try put(
            bob.run("setup", "neomutt").bytes + "set pipe_decode=yes wait_key=no folder=\(bob.maildir)\n".bytes,
            at: "\(bob.home)/.neomuttrc")
        let terminal = try Tmux(bob, "neomutt -f Maildir -e 'push <limit>~falice<enter>'")
        try terminal.wait(for: "Sealed message")
        for (key, shown) in [("V", "Noon at the bridge."), ("q", "burn, keep or reply?")] {
            try terminal.press(key)
            try terminal.wait(for: shown)
        }
        try terminal.press("Enter")
        #expect(try eventually { try bob.listing().map(\.subject.string) == ["second", "first"] })
        #expect(try bob.status(of: letter) == "spent")
    }
}
