import Support

@Suite struct ConfinedReaderTests {
    let alice: User
    let bob: User
    let letter: Bytes
    let path: String

    init() throws {
        (alice, bob) = try User.pair(ticketed: true)
        letter = try alice.letter(to: bob)
        path = try bob.receive(letter)
    }

    /// Runs a script as a reader, with the view as $1.
    func read(with script: String) throws -> Outcome {
        let file = try put(script, at: "\(bob.scratch.memory)/reader")
        return try bob.attempt("view", "--keep", path, "--with", "sh \(file) {}")
    }

    /// Runs mayfly on a kernel that seems to lack a system call.
    func run(without call: String, _ command: String, input: Bytes = []) throws -> Outcome {
        let strace = "strace -f -qq -o /dev/null --seccomp-bpf -e trace=\(call) -e inject=\(call):error=ENOSYS"
        return try bob.shell("\(strace) mayfly \(command)", input: input)
    }

    @Test func eachKindOfReaderWritesOnlyToTheViewAndWhereTheSettingSays() throws {
        try Files.makeFolder("\(bob.home)/My Files")
        let script = """
            echo 1 >"$HOME/scratch" && echo 1 >"\(bob.home)/My Files/$KIND"; echo 1 >\(bob.home)/leak-$KIND
            echo 1 >\(bob.state)/leak-$KIND; exit 1
            """
        let reader = "sh " + (try put(script, at: "\(bob.scratch.memory)/reader"))
        try bob.configure(
            "confine-writable = ~/My Files /nowhere\n"
                + ["pager", "editor", "opener"].map { "\($0) = KIND=\($0) \(reader)\n" }.joined())
        _ = try bob.shell(
            "KIND=with mayfly view \"$1\" --with \"$2\"; KIND=mount mayfly mount --with \"$2\"", path, reader)
        _ = try bob.attempt("write", "alice", "--edit")
        let attached = try put(multipart(["Content-Type: application/pdf\n\n%PDF"]), at: "\(bob.home)/attached")
        let terminal = try Tmux(
            bob, "mayfly view \(attached); mayfly shred --yes \(path); mayfly deliver <\(attached); mayfly view")
        for (shown, key) in [("Parts", "Enter"), ("attachment:", "v"), ("Enter:Open", "Enter")] {
            try terminal.wait(for: shown)
            try terminal.press(key)
        }
        try terminal.wait(for: "ended with status 1;")
        #expect(try Files.list("\(bob.home)/My Files").sorted() == ["editor", "mount", "opener", "pager", "with"])
        #expect(files(under: bob.home).filter { $0.contains("leak-") } == [])
    }

    @Test func withConfinementOffAScriptCopiesFilesOut() throws {
        try bob.configure("confine = no\n")
        try read(with: "cp $1/message.txt \(bob.home)/copy").checked()
        #expect(files(under: bob.home, holding: "Noon") == ["\(bob.home)/copy"])
        #expect(try bob.attempt("doctor").text.contains("confine = no"))
    }

    @Test func aNestedMayflySendsOpensAndBurnsThroughItsParent() throws {
        let other = try alice.letter(to: bob, "Dusk at the mill.")
        try bob.receive(other)
        let outcome = try read(
            with: """
                set -e; cd $1; printf 'To: alice@example.org\\nX-Mayfly: require-ticket\\n\\nYes.\\n' >draft
                mayfly seal draft >sealed; mayfly sendmail -t <draft
                newest=$(mayfly list --limit 1 | cut -d' ' -f1)
                cat $(mayfly open $newest); mayfly view --yes $newest --with 'cp {}/message.txt \(bob.home)/leak; cat {}/message.txt'
                mayfly verify missing || echo status $?
                """
        ).checked()
        #expect(outcome.text.contains("Dusk at the mill."))
        #expect(outcome.text.contains("status 66"))
        #expect(try bob.status(of: other) == "spent")
        #expect(try bob.takeSent().map { try alice.status(of: $0.mail) } == ["verified"])
        #expect(files(under: bob.home, holding: "Dusk") == [])
    }

    @Test func aDescriptorMeansTheSameToTheParent() throws {
        let script = """
            echo Lantern >$1/own; echo Candle | {
                echo Both. | mayfly write alice --attach /dev/fd/4 --attach /dev/fd/3 4<$1/own
            } 3<&0
            """
        try read(with: script).checked()
        let sent = try #require(try bob.takeSent().first)
        let attached = try alice.run("view", "--keep", "--with", "cat {}/attachments/*", input: sent.mail)
        #expect(attached.text == "Candle\nLantern\n")
    }

    @Test func theParentDoesNothingThatWouldGetPlaintextOut() throws {
        try put("", at: "\(bob.home)/other/config")
        let refused = [
            "mayfly export \(bob.home)/out --plaintext --all --yes", "mayfly contact remove alice --yes",
            "mayfly --home \(bob.home)/other view \(path)", "MAYFLY_HOME=\(bob.home)/other mayfly list",
            "MAYFLY_TRANSPORT='cat >\(bob.home)/out; :' mayfly sendmail alice <$1/message.eml",
            "mayfly --maildir \(bob.home)/out write alice <$1/message.txt",
        ]
        let outcome = try read(with: refused.map { "\($0); echo $?\n" }.joined())
        #expect(outcome.text.words == refused.map { _ in "64" }, "\(outcome)")
        #expect(!Files.exists("\(bob.home)/out"))
    }

    @Test func aCommandEndsWithTheMayflyThatAskedForIt() throws {
        let started = "\(bob.viewRoot)/view-*/started"
        let outcome = try read(
            with: """
                mayfly view --yes \(path) --with 'touch {}/started; sleep 600' &
                until ls \(started) >/dev/null 2>&1; do sleep 0.02; done
                kill $!; wait; ls \(started) || echo wiped
                """)
        #expect(outcome.text == "wiped\n")
        #expect(try bob.status(of: letter) == "verified")
    }

    @Test func realNeomuttAnswersFromInside() throws {
        let editor = try put("printf '\\nDusk suits me.\\n' >>\"$1\"", at: "\(bob.scratch.memory)/editor")
        let settings =
            "set folder=~/Maildir from=\(bob.address) editor='sh \(editor)' fast_reply=yes include=no abort_unmodified=no\n"
        try put(bob.run("setup", "neomutt").bytes + settings.bytes, at: "\(bob.home)/.neomuttrc")
        let terminal = try Tmux(bob, "mayfly mount --with 'neomutt -f {}'")
        for (shown, key) in [("Sealed message", "r"), ("y:Send", "y"), ("Mail sent", "x")] {
            try terminal.wait(for: shown)
            try terminal.press(key)
        }
        try terminal.wait(for: "ended with 0")
        #expect(try bob.takeSent().map { try alice.opened($0.mail).text.contains("Dusk suits me.") } == [true])
        #expect(files(under: bob.home, holding: "Dusk") == [])
    }

    @Test func aPathThatHoldsTheStateCannotBeListed() throws {
        try bob.configure("confine-writable = ~/.local\n")
        let outcome = try read(with: "echo ran")
        #expect(outcome.status == 78)
        #expect(outcome.text == "")
    }

    @Test func withoutLandlockMailFlowsAndAReaderIsRefused() throws {
        let call = "landlock_create_ruleset"
        let mail = multipart(["Content-Type: text/html\n\n<p>Lantern"])
        #expect(try run(without: call, "filter | mayfly view", input: mail).text.contains("Lantern"))
        #expect(try run(without: call, "view", input: mail).text.contains("Lantern"))
        #expect(try run(without: call, "status --json").json.missing_walls.strings == ["landlock"])
        #expect(try run(without: call, "doctor").text.contains("no Landlock"))
        let refusal = try run(without: call, "view --yes \(path) --with 'cat {}/message.txt'")
        #expect(refusal.status == 78)
        #expect(try bob.status(of: letter) == "verified")
        #expect(try run(without: call, "doctor").text.contains("confine = no"))
        #expect(try run(without: call, "--home new init --no-passphrase").errors.contains("confine = no"))
        try bob.configure("confine = no\n")
        #expect(try run(without: call, "mount --with 'ls {}/new'").text.words.count == 1)
    }
}
