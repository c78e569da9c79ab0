import Support

/// Other mail readers, under `mount` and by themselves.
@Suite struct MailReaderTests {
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

    /// Each message's subject, with its folder.
    func places() throws -> Set<String> {
        Set(try bob.listing().map { "\($0.subject.string ?? "") \($0.folder.string ?? "")" })
    }

    @Test func mblazeAndNotmuchWorkOnAMount() throws {
        let script = "mlist {} | mseq -S; mseq : | wc -l; notmuch new >/dev/null; notmuch count lantern"
        #expect(try bob.run("mount", "--with", script).text.words.suffix(2) == ["3", "2"])
        #expect(files(under: bob.home, holding: "lantern").isEmpty)
        #expect(bob.views.isEmpty)
    }

    @Test func mailSavedToAnMboxIsSealedIntoAFolder() throws {
        let script =
            "f=$(grep -l second {}/new/*); { echo From a; cat $f; printf '\\nFrom b\\nSubject: note\\n\\nhi\\n'; } >~/Box; rm $f"
        try bob.run("mount", "--with", script)
        #expect(try places() == ["first INBOX", "Plans INBOX", "second Box", "note Box"])
    }

    @Test func anMboxThatCannotBeSealedIsLeftAndTheRestIsSealed() throws {
        // A file stands where the mbox's folder must go.
        try put("x", at: "\(bob.maildir)/.Box")
        let script = "printf 'From b\\nSubject: note\\n\\nhi\\n' >~/Box; echo Subject: saved >~/Other"
        let outcome = try bob.attempt("mount", "--with", script)
        #expect(outcome.status != 0)
        #expect(outcome.errors.contains("for an hour"))
        #expect(try places().contains("saved Other"))
        #expect(files(under: bob.viewRoot, holding: "Subject: note").count == 1)
    }

    @Test(arguments: ["Maildir/cur/a", "Post/Sent/cur/a", "Post/link/cur/a", "far/cur/a", "mbox", "Mail/saved"])
    func filingUnderTheHomeWritesNoPlaintextToTheDisk(target: String) throws {
        try bob.configure("sent = ~/Post/Sent\n")
        let folders = "mkdir -p Post/Sent/cur far/cur Mail/archive/cur"
        try bob.shell("\(folders); ln -s ../far Maildir/.Far; ln -s ../Maildir Post/link; : >mbox").checked()
        try bob.run("mount", "--with", "f=$(grep -l second {}/new/*); cat $f >>~/\(target) && rm $f")
        #expect(files(under: bob.home, holding: "lantern").isEmpty)
        let rows = try bob.listing() + bob.listing("--maildir", "Post/Sent")
        #expect(rows.count { $0.subject.string == "second" } == 1)
    }

    @Test func neomuttReadsAndDeletesAndLeavesNoCache() throws {
        let caches = "header_cache=\(bob.home)/cache tmpdir=\(bob.home)/tmp"
        try put("set folder=~/Maildir sort=subject \(caches) delete=yes\n", at: "\(bob.home)/.neomuttrc")
        let terminal = try Tmux(bob, "mayfly mount --with 'neomutt -f {}'")
        try terminal.wait(for: "second")
        try terminal.press("*", "d", "=", "Enter")
        #expect(try terminal.wait(for: "One lantern").contains("X-Mayfly-Status: archived"))
        try terminal.press("q", "q")
        try terminal.wait(for: "ended with 0")
        #expect(try places() == ["first INBOX", "Plans INBOX"])
        #expect(files(under: bob.home, holding: "first").isEmpty)
    }

    @Test func pipingFromNeomuttsIndexBurnsTheRightFile() throws {
        try put(
            bob.run("setup", "neomutt").bytes + "set pipe_decode=yes wait_key=no folder=\(bob.maildir)\n".bytes,
            at: "\(bob.home)/.neomuttrc")
        let terminal = try Tmux(bob, "neomutt -f Maildir -e 'push <limit>~hX-Mayfly-Status:.verified<enter>'")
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
