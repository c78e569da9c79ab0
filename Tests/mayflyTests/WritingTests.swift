import Support

@Suite struct WritingTests {
    let alice: User
    let bob: User

    init() throws { (alice, bob) = try User.pair(ticketed: true) }

    @Test func writingAndReplyingKeepAttachmentsAndTheThread() throws {
        var random = Seeded(10)
        let (data, carol) = (random.bytes(5000), try User("Carol"))
        for other in [alice, bob] { try other.meet(carol) }
        try alice.run("group", "set", "both", "bob", carol.address)
        try alice.run(
            "write", "both", "--subject", "Grüße", "--attach", put(data, at: "\(alice.home)/d ä.bin"),
            input: "Noon?\n".bytes)
        let path = try bob.receive(#require(alice.takeSent().only).mail)
        #expect(try bob.run("view", "--keep", path, "--with", "cat {}/attachments/'d ä.bin'").bytes == data)
        try bob.run("reply", "--all", path, input: "Yes.\n".bytes)
        let answer = try #require(bob.takeSent().only)
        let (shown, raw) = (try carol.run("view", input: answer.mail).text, try alice.opened(answer.mail).text)
        #expect(answer.arguments.suffix(2) == [alice.address, carol.address])
        #expect(shown.contains("Subject: Re: Grüße"))
        #expect(shown.contains("Yes.\n\nAlice wrote:\n> Noon?"))
        #expect(shown.contains("burns"))
        let parent = try #require(
            bob.run("open", "--stdout", path).text.lines.first { $0.lowercased().hasPrefix("message-id") }?.words.last)
        #expect(raw.contains("In-Reply-To: \(parent)"))
        #expect(raw.contains("References: \(parent)"))
        #expect(bob.mailFiles[0].hasSuffix(":2,RS"))
    }

    @Test func aQuotedBurnLetterGoesOnlyToThoseWhoCanBurnIt() throws {
        try bob.configure("allow-clear = shop@example.net\n")
        try bob.run("contact", "edit", "alice", "--keep")
        let path = try bob.receive(
            alice.run("seal", "--to", "bob", input: alice.draft(to: bob, fields: "Cc: shop@example.net\n")).bytes)
        #expect(try bob.attempt("reply", "--all", path, input: "Yes.".bytes).status == 67)
        #expect(try bob.attempt("reply", "--keep", path, input: "Yes.".bytes).status == 64)
        #expect(try bob.takeSent().isEmpty)
        try bob.run("reply", path, input: "Yes.".bytes)
        #expect(try alice.run("verify", "--json", input: bob.takeSent()[0].mail).json.burn.bool == true)
        try bob.run("reply", "--all", "--no-quote", "--yes", path, input: "Yes.".bytes)
        #expect(try bob.takeSent().map { $0.mail.text.contains("Noon") } == [false, false])
    }

    @Test func aDraftLivesInAViewAndIsKeptSealedWhenSendingFails() throws {
        let editor = "sh -c 'case $0 in \(alice.viewRoot)/*) echo \"$WORDS\" >>\"$0\";; *) exit 1;; esac'"
        try put("attached", at: "\(alice.scratch.memory)/note.txt")
        alice.environment["EDITOR"] = editor
        #expect(try alice.shell("EDITOR=true mayfly write bob --edit").status == 75)
        #expect(alice.mailFiles.isEmpty)
        let failed = try alice.shell(
            "WORDS=lantern MAYFLY_TRANSPORT=false mayfly write bob --edit --keep --subject Draft --attach $1/note.txt",
            alice.scratch.memory)
        #expect(failed.status == 1)
        #expect(failed.errors.contains("--resume"))
        #expect(alice.mailFiles.count == 1)
        #expect(files(under: alice.home, holding: "lantern").isEmpty)
        #expect(alice.views.isEmpty)
        try alice.shell("WORDS=again mayfly write --resume --edit").checked()
        let shown = try bob.run("view", input: #require(alice.takeSent().only).mail).text
        #expect(["Subject: Draft", "lantern\nagain", "note.txt"].allSatisfy(shown.contains))
        #expect(!shown.contains("burns"))
        #expect(try alice.listing().map(\.folder.string) == ["Sent"])
    }

    @Test(arguments: ["s/^Subject: a/&\\nb/", "s/^Subject: a/Attach: nowhere/", "s/=86400s/&,brun/"])
    func aRefusedDraftStaysRefusedAndWholeUntilItIsMended(mistake: String) throws {
        let note = try put("attached", at: "\(alice.scratch.memory)/note.txt")
        alice.environment["MISTAKE"] = mistake
        alice.environment["EDITOR"] = #"sed -i -e "$MISTAKE" -e '$a lantern'"#
        let options = "--edit --subject a --expire 1d --attach $1"
        #expect(try alice.shell("mayfly write bob \(options)", note).status != 0)
        #expect(try alice.shell("mayfly write --resume").status == 65)
        #expect(try alice.shell("EDITOR=true mayfly write --resume --edit").status != 0)
        #expect(try alice.takeSent().isEmpty)
        alice.environment["EDITOR"] = "sed -i -e /^b$/d -e /nowhere/d -e s/,brun//"
        try alice.run("write", "--resume", "--edit")
        let shown = try bob.run("view", input: #require(alice.takeSent().only).mail).text
        for words in ["lantern", "note.txt", "expire"] { #expect(shown.contains(words)) }
        for words in ["X-Mayfly", "Attach:"] { #expect(!shown.contains(words)) }
        #expect(alice.mailFiles.isEmpty)
    }

    @Test(arguments: ["<a,b@x.example>", "<a b@x.example>"]) func anEditedReplyKeepsItsThread(id: String) throws {
        try alice.configure("allow-clear = kim@example.net\n")
        let path = try put("From: kim@example.net\nMessage-ID: \(id)\n\nHello.\n", at: "\(alice.home)/mail")
        try alice.shell("EDITOR=\"sed -i '\\$a Yes.'\" mayfly reply --edit $1", path).checked()
        let sent = try #require(alice.takeSent().only).mail.text
        #expect(sent.lines.prefix { !$0.isEmpty }.contains("In-Reply-To: \(id)"))
    }

    @Test func oneRefusalNamesEveryoneWithoutAKey() throws {
        alice.environment["EDITOR"] = #"sed -i 's/^Cc:.*/Cc: kim@example.net\nBcc: lee@example.net/'"#
        let refusal = try alice.shell("mayfly write bob --edit").errors
        #expect(refusal.contains("no key for kim@example.net, lee@example.net"))
    }

    @Test func lockingDuringTheEditorKeepsTheDraftAndTheTerminal() throws {
        let terminal = try Tmux(
            alice,
            "before=$(stty -g); EDITOR='vim -c \"normal Golantern\" -c w' mayfly write bob; test $before = $(stty -g)")
        try terminal.wait(for: "lantern")
        try #require(eventually { !files(under: alice.viewRoot, holding: "lantern").isEmpty })
        Clock.sleep(milliseconds: 2000)
        try alice.run("lock")
        try terminal.wait(for: "ended with 0")
        #expect(try alice.run("search", "lantern").text.contains(" D- "))
    }

    @Test func textsPairInEitherOrderAndOpenOnce() throws {
        #expect(try alice.attempt("text", "seal", "bob", input: "hi".bytes).status == 67)
        let line = try alice.run("text", "pair", "bob").text
        #expect(try alice.run("text", "pair", "bob").text == line)
        try alice.run("text", "pair", "bob", bob.run("text", "pair", "alice", line).text)
        let before = try alice.snapshot()
        for (text, cause) in [("ж", "U+0436"), (String(repeating: "€", count: 73), "146/144")] {
            let refusal = try alice.attempt("text", "seal", "bob", input: text.bytes)
            #expect(refusal.status == 65)
            #expect(refusal.errors.contains(cause))
            #expect(refusal.errors.contains("--armor"))
        }
        #expect(try alice.snapshot() == before)
        let sealed = try alice.run("text", "seal", "bob", input: "5€ for Müller\n".bytes)
        let sms = sealed.text.trimmed
        #expect(sms.count == 160)
        #expect(sealed.errors.contains("14/144"))
        let state = try bob.snapshot()
        #expect(
            try bob.attempt("text", "open", input: (sms.dropLast() + (sms.last == "a" ? "b" : "a")).bytes).status == 65)
        #expect(try bob.snapshot() == state)
        #expect(try bob.shell("mayfly text open >/dev/full", input: sms.bytes).status == 75)
        let opened = try bob.run("text", "open", input: " \(sms.prefix(70))\r\n\u{A0}\(sms.dropFirst(70))\n".bytes)
        #expect(opened.text == "5€ for Müller\n")
        #expect(opened.errors.contains("Alice"))
        #expect(try bob.attempt("text", "open", input: sms.bytes).status == 65)
    }
}
