import Support

@Suite struct ViewCommandTests {
    let alice: User
    let bob: User
    let letter: Bytes
    let path: String

    init() throws {
        (alice, bob) = try User.pair(ticketed: true)
        letter = try alice.letter(to: bob)
        path = try bob.receive(letter)
        try bob.configure("confine-writable = \(bob.scratch.memory)\n")
    }

    /// Starts a reader that never ends by itself, and holds message.eml open to see it overwritten.
    func startViewing() throws -> (process: Subprocess, file: File, reader: String) {
        let process = try bob.start(
            "view", "--yes", path, "--with", "echo $$ >\(bob.scratch.memory)/reader; exec sleep 600")
        try #require(eventually { (try? contents("\(bob.scratch.memory)/reader"))?.last == 10 })
        return (
            process, try File(reading: "\(bob.viewRoot)/\(bob.views[0])/message.eml"),
            try contents("\(bob.scratch.memory)/reader").text.trimmed
        )
    }

    @Test func readingBurnsOnlyWhenItEndedWellAndWasAgreed() throws {
        #expect(try bob.attempt("view", "--yes", path, "--with", "false").status == 75)
        #expect(try bob.attempt("view", "--yes", path, "--with", "no-such-reader").status == 69)
        #expect(try bob.shell("mayfly view --yes \"$1\" >/dev/full", path).status == 75)
        #expect(try bob.listing("--unread").count == 1)
        let piped = try bob.run("view", path)
        #expect(piped.text.contains("Noon at the bridge."))
        #expect(piped.errors.contains("kept"))
        try bob.run("view", "--yes", "--keep", path)
        #expect(try bob.listing().map(\.unread.bool) == [false])
        #expect(try bob.status(of: letter) == "verified")
        try bob.run("view", "--yes", try #require(bob.listing().first?.name.string))
        #expect(bob.mailFiles.isEmpty)
        #expect(bob.views.isEmpty)
        #expect(try bob.status(of: letter) == "spent")
        let again = try bob.attempt("open", "--stdout", input: letter)
        #expect(again.status == 65)
        #expect(again.bytes.isEmpty)
        try bob.receive(letter)
        #expect(try bob.run("sweep").text.contains("(spent)"))
        #expect(bob.mailFiles.isEmpty)
    }

    @Test func keptLettersAndArchivesStaySealedAndSeen() throws {
        try bob.configure("confirm-burn = no\n")
        for mail in [try alice.letter(to: bob, options: "--keep"), ordinary()] {
            let stored = try contents(bob.receive(mail))
            try bob.run("view", input: stored)
            #expect(try bob.mailFiles.filter { try contents($0) == stored }.map { $0.suffix(4) } == [":2,S"])
        }
        try bob.run("view", input: contents(path))
        #expect(!Files.exists(path))
        #expect(bob.mailFiles.count == 2)
    }

    @Test func aFileThatHoldsMoreThanWasShownOutlivesItsLetter() throws {
        let attachment = "Content-Type: application/pdf; name=unsigned.pdf\n\n%PDF"
        let stored = try bob.receive(multipart([letter.asEntity, attachment]))
        #expect(try bob.run("view", "--yes", stored).errors.contains("file stays"))
        try bob.run("sweep")
        let after = try bob.run("view", try #require(bob.mailFiles.only))
        #expect(after.text.contains("unsigned.pdf"))
        #expect(!after.text.contains("Noon"))
    }

    @Test func burningSparesAFileThatHoldsOtherSealedMailOrWasReplaced() throws {
        let armor = { try self.alice.run("seal", "--armor", "--to", "bob", input: "pin".bytes).bytes }
        let mails = [
            try alice.letter(to: bob) + "\nFrom alice\n".bytes + letter,
            try armor() + "-----BEGIN PGP MESSAGE-----\n\nhQ==\n-----END PGP MESSAGE-----\n".bytes,
            multipart([
                try alice.letter(to: bob).asEntity,
                "Content-Type: message/rfc822\n\n" + ordinary(try armor().text).text,
            ]),
        ]
        for mail in mails {
            let file = try put(mail, at: "\(bob.home)/saved")
            #expect(try bob.run("view", "--yes", file).errors.contains("file stays"))
            #expect(try contents(file) == mail)
        }
        let file = try put(alice.letter(to: bob), at: "\(bob.home)/saved")
        try bob.configure("confine = no\n")
        try bob.run("view", "--yes", file, "--with", "cp \(path) \(file).new && mv \(file).new \(file)")
        #expect(try bob.status(of: contents(file)) == "verified")
    }

    @Test func aLetterIsShownWholeOrNotBurned() throws {
        let fields = "Content-Type: multipart/mixed; boundary=b\n"
        let noBoundary = try alice.run(
            "seal", input: alice.draft(to: bob, (1...30_000).map { "\($0)" }.joined(separator: "\n"), fields: fields))
        #expect(try bob.run("view", input: noBoundary.bytes).text.hasSuffix("\n30000\n"))
        let tooMany = try alice.run(
            "seal", input: alice.draft(to: bob, String(repeating: "--b\n\n", count: 11_000), fields: fields)
        ).bytes
        let outcome = try bob.attempt("view", "--yes", input: tooMany)
        #expect(outcome.status == 65)
        #expect(outcome.text.contains("past the limit"))
        #expect(try bob.status(of: tooMany) == "verified")
    }

    @Test func inputThatHoldsNoMessageIsRefused() throws {
        #expect(try bob.attempt("shred", put("notes", at: "\(bob.home)/notes")).status == 65)
        #expect(Files.exists("\(bob.home)/notes"))
        #expect(try bob.attempt("view", input: "—–BEGIN MAYFLY MESSAGE—–\nbWF5".bytes).errors.contains("altered"))
        #expect(try bob.attempt("view").status == 65)
        #expect(try bob.attempt("open", "--stdout", input: "not a mail".bytes).status == 65)
    }

    @Test func shreddingBurnsOnlyTheLastSoundCopy() throws {
        let (twin, truncated) = (try bob.receive(letter), try bob.receive(Bytes(letter.dropLast(200))))
        try bob.run("shred", "--yes", truncated)
        try bob.run("shred", twin)
        #expect(try bob.status(of: letter) == "verified")
        #expect(bob.mailFiles == [path])
        try bob.run("shred", path)
        #expect(try bob.status(of: letter) == "spent")
        #expect(bob.mailFiles.isEmpty)
    }

    @Test func plaintextIsRefusedAnyPlaceButPrivateTmpfs() throws {
        let before = try bob.snapshot()
        try Files.makeFolder("\(bob.scratch.memory)/loose")
        try Files.setPermissions("\(bob.scratch.memory)/loose", 0o755)
        for root in ["\(bob.home)/views", "\(bob.scratch.memory)/loose"] {
            for command in ["view --yes", "open", "mount --with true #"] {
                #expect(try bob.shell("MAYFLY_VIEW_DIR=$2 mayfly \(command) \"$1\"", path, root).status == 73)
            }
        }
        for command in [
            "view --yes \"$1\"", "open --stdout \"$1\"", "view \"$1\" --with 'cat {}/*.txt'",
            "mount --with 'cat {}/new/*'", "list", "search noon", "text open",
        ] {
            #expect(
                try bob.shell("mayfly \(command) >out; status=$?; test -s out || rm out; exit $status", path).status
                    == 73)
        }
        #expect(try bob.snapshot() == before)
        try bob.shell("mayfly open --stdout \"$1\" >\"$2\"/out", path, bob.scratch.memory).checked()
    }

    @Test(arguments: [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGKILL, -SIGKILL])
    func aSignalWipesTheViewEndsTheReaderAndBurnsNothing(signal: Int32) throws {
        let (process, file, reader) = try startViewing()
        kill(signal < 0 ? -process.id : process.id, abs(signal))
        #expect(try process.wait() == 128 + abs(signal))
        // Any signal that can be caught waits for the wiping.
        #expect(abs(signal) == SIGKILL ? eventually { bob.views.isEmpty } : bob.views.isEmpty)
        #expect(try file.read(0..<file.info().size).isAllZero)
        #expect(try file.info().size > 0)
        #expect((try? contents("/proc/\(reader)/cmdline")) ?? [] == [])
        #expect(try bob.listing().map(\.unread.bool) == [true])
        #expect(try bob.status(of: letter) == "verified")
    }

    @Test func lockWipesAViewInUseAndOtherCommandsDoNot() throws {
        let (process, file, _) = try startViewing()
        try bob.run("sweep")
        #expect(bob.views.count == 1)
        try bob.run("lock")
        #expect(bob.views.isEmpty)
        #expect(try file.read(0..<10).isAllZero)
        #expect(try process.wait() == 77)
        #expect(try bob.status(of: letter) == "verified")
    }

    @Test func theNextCommandClearsWhatACrashLeftAndNothingElse() throws {
        let (stale, other) = (
            try put("text", at: "\(bob.viewRoot)/view-0123456789ab/message.eml"),
            try put("mine", at: "\(bob.viewRoot)/view-notes/a")
        )
        try bob.run("status")
        #expect(!Files.exists(stale))
        #expect(Files.exists(other))
    }

    @Test func openLeavesAViewUntilItIsReadAndNeverBurns() throws {
        let message = try bob.run("open", path).text.trimmed
        try bob.run("status")
        #expect(FileInfo(Files.parent(of: message))?.permissions == 0o700)
        #expect(try contents(message) == alice.draft(to: bob))
        #expect(eventually { bob.views.isEmpty })
        #expect(try bob.status(of: letter) == "verified")
    }

    @Test func aViewThatNobodyReadsGoesAfterFiveMinutes() throws {
        // The cleaner outlives faketime's wrapper, so the library is loaded by hand. It then changes the environment
        // before main, which must not cost us our arguments.
        let fast = "LD_PRELOAD=$(ls /usr/lib/*/faketime/libfaketime.so.1) FAKETIME='+0 x100' mayfly open \"$1\""
        #expect(try bob.shell(fast, path).text.hasSuffix("message.eml\n"))
        #expect(eventually { bob.views.isEmpty })
    }

    @Test func aReadersHistoryAndTemporaryFilesStayInTheView() throws {
        try put(
            "set undofile undodir=\(bob.home)/tmp backup backupdir=\(bob.home)/tmp viminfo='9,<99,n\(bob.home)/.viminfo\n",
            at: "\(bob.home)/.vimrc")
        try bob.configure("")
        let leaks =
            "for place in ~/.history ~/.config/mayfly/draft $TMPDIR/x $XDG_CACHE_HOME/x $XDG_STATE_HOME/x; do cp {}/message.txt $place || exit; done"
        try bob.run("view", path, "--with", leaks + "; test -f ~/.vimrc && mayfly list | grep -q verified")
        for (pager, keys) in [("less", ["/bridge", "q"]), ("vim", [":%yank | w! | q"])] {
            let terminal = try Tmux(bob, "PAGER=\(pager) mayfly view --keep \(path)")
            try terminal.wait(for: "Noon at the bridge.")
            for line in keys { try terminal.type(line) }
            try terminal.wait(for: "ended with 0")
        }
        #expect(files(under: bob.home, holding: "bridge").isEmpty)
        #expect(bob.views.isEmpty)
    }

    @Test func onATerminalItAsksAndEnterBurns() throws {
        for (answer, status) in [("k", "verified"), ("", "spent")] {
            let terminal = try Tmux(bob, "mayfly view \(path)")
            try terminal.wait(for: "Noon at the bridge.")
            try terminal.press("q")
            try terminal.wait(for: "burn, keep or reply?")
            #expect(bob.views.isEmpty)
            try terminal.type(answer)
            #expect(try !terminal.wait(for: "ended with 0").contains("Noon"))
            #expect(try bob.status(of: letter) == status)
        }
    }
}

extension Array {
    var only: Element? { count == 1 ? first : nil }
}
