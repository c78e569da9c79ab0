import Support

@Suite struct BridgeTests {
    static let names = [
        "cur/1.a.h,U=7:2,FS", "new/2.b.h,U=8", "cur/3.c.h,S=412:2,", "[Gmail]/.Lists/cur/1700000000.d.h:2,R",
    ]
    let bob: User

    init() throws {
        bob = try User("Bob")
        for name in Self.names {
            try File(reading: put(ordinary(subject: name), at: "\(bob.maildir)/\(name)")).setModified(
                nanoseconds: 1_600_000_000_000_000_000)
        }
    }

    @Test func inPlaceItKeepsFlagsFoldersAndTimesAndIsDoneAfterOneRun() throws {
        for name in ["tmp/half", "dovecot-uidlist", ".notmuch/x"] {
            try put("theirs", at: "\(bob.maildir)/\(name)")
        }
        let untouched = try bob.snapshot()
        #expect(try bob.run("bridge", "--dry-run", bob.maildir).text.hasPrefix("4 would be sealed"))
        #expect(try bob.snapshot() == untouched)
        let run = try bob.run("bridge", bob.maildir)
        #expect(["Dovecot", "notmuch"].allSatisfy(run.errors.contains))
        #expect(run.text.hasPrefix("4 sealed"))
        #expect(files(under: bob.home, holding: "lantern").isEmpty)
        #expect(files(under: bob.home, holding: "theirs").count == 3)
        #expect(try bob.listing().count == 4)
        for row in try bob.listing() {
            let (old, new) = ("\(bob.maildir)/\(row.subject.string ?? "")", try #require(row.path.string))
            #expect(Files.parent(of: new) == Files.parent(of: old))
            #expect(new.drop { $0 != ":" } == old.drop { $0 != ":" })
            #expect(!new.contains("="))
            #expect(FileInfo(new)?.modifiedNanoseconds == 1_600_000_000_000_000_000)
        }
        let sealed = try bob.snapshot()
        #expect(try bob.run("bridge", bob.maildir).text.hasPrefix("0 sealed, 4 sealed already"))
        #expect(try bob.snapshot() == sealed)
    }

    @Test func intoAnotherMaildirNothingIsDoubledAndExportIsTheWayBack() throws {
        let sealed = "\(bob.home)/Sealed"
        try bob.run("bridge", bob.maildir, sealed)
        try bob.run("view", files(under: sealed)[3])
        try bob.run("bridge", bob.maildir, sealed, "--move")
        #expect(bob.mailFiles.isEmpty)
        #expect(files(under: sealed).count == 4)
        try bob.run("deliver", sealed, input: bob.letter(to: bob, options: "--burn"))
        let export = ["--maildir", sealed, "export", bob.maildir]
        #expect(try bob.attempt(export + ["--yes"]).status == 64)
        #expect(try bob.attempt(export + ["--plaintext"]).status == 64)
        #expect(bob.mailFiles.isEmpty)
        #expect(try bob.run(export + ["--plaintext", "--yes"]).text.contains("(burn)"))
        #expect(try Set(bob.mailFiles.map(contents)) == Set(Self.names.map { ordinary(subject: $0) }))
        #expect(bob.mailFiles.contains { $0.contains("/.Lists/cur/") && $0.hasSuffix(":2,R") })
        try bob.run(export + ["--plaintext", "--yes", "--all"])
        #expect(bob.mailFiles.count == 5)
    }

    @Test func exportNamesAndCountsEachMessageThatFailsForOneReason() throws {
        let large = ordinary() + Bytes(repeating: 10, count: 41 << 20)
        let paths = try (0..<2).map { _ in try bob.receive(large) }
        let outcome = try bob.shell("ulimit -f 1000; mayfly export $1/out --plaintext --yes", bob.scratch.memory)
        #expect(outcome.text.contains(", 2 failed"))
        for path in paths { #expect(outcome.errors.contains(path)) }
    }

    @Test func outgoingMailIsArchivedBeforeItIsMoved() throws {
        let alice = try User("Alice")
        try alice.meet(bob)
        try alice.configure("sent-burn = yes\n")
        let (drafts, queue) = ("\(alice.home)/Drafts", "\(alice.home)/Queue")
        try put(alice.draft(to: bob), at: "\(drafts)/new/1")
        let stuck = try put("To: nobody@example.net\n\nstays\n", at: "\(drafts)/new/2")
        for destination in [[], ["\(drafts)/.Out"]] {
            #expect(try alice.attempt(["bridge", "--outgoing", drafts] + destination).status == 64)
        }
        for _ in 1...2 { #expect(try alice.attempt("bridge", "--outgoing", "--move", drafts, queue).status == 67) }
        #expect(try bob.opened(contents(#require(files(under: queue).only))) == alice.draft(to: bob))
        #expect(
            try alice.opened(contents(#require(files(under: "\(drafts)/.Sent").only))).text.hasSuffix(
                alice.draft(to: bob).text))
        #expect(files(under: "\(drafts)/new") == [stuck])
        try put(alice.draft(to: bob, fields: "Bcc: \(alice.address)\n"), at: stuck)
        #expect(try alice.attempt("bridge", "--outgoing", "--move", drafts, queue).errors.contains("Bcc"))
        #expect(Files.exists(stuck))
    }

    @Test(arguments: [[], ["--outgoing"]], [0, 300])
    func aSourceStaysIfItsEarlierResultIsDamaged(options: [String], cut: Int) throws {
        let source = try put(bob.draft(to: bob), at: "\(bob.home)/In/new/1")
        try bob.run(["bridge", "In", "Out"] + options)
        let result = try #require(files(under: "\(bob.home)/Out").only)
        try put(cut == 0 ? [] : Bytes(contents(result).dropLast(cut)), at: result)
        #expect(try bob.attempt(["bridge", "In", "Out", "--move"] + options).errors.contains("is damaged"))
        #expect(Files.exists(source))
    }

    @Test func aFolderNamedNewIsNoMaildirByItself() throws {
        let page = try put("<p>", at: "\(bob.maildir)/site/new/index.html")
        try put(ordinary(), at: "\(bob.maildir)/copied/new/1700000000.a")
        try put(ordinary(), at: "\(bob.maildir)/boxes/new/cur/1:2,")
        try Files.makeLink("\(bob.maildir)/.dovecot.sieve", to: "sieve/none")
        #expect(
            try bob.run("bridge", bob.maildir).text == "\(Self.names.count + 2) sealed, 0 sealed already, 0 failed\n")
        #expect(Files.exists(page))
    }

    @Test func aWatchFollowsASourceThatIsMadeAnew() throws {
        try put(ordinary(), at: "\(bob.maildir)/new/1")
        let watch = try bob.start("bridge", bob.maildir, "--watch")
        defer { watch.end() }
        try #require(eventually { files(under: bob.maildir, holding: "lantern").isEmpty })
        try put(ordinary(), at: "\(bob.home)/fresh/new/2")
        try bob.shell("sleep 0.5; mv Maildir old; mv fresh Maildir").checked()
        #expect(eventually { files(under: bob.maildir, holding: "lantern").isEmpty })
    }

    @Test func aLetterAndItsSentCopyMayShareAFolder() throws {
        try bob.configure("sent = ~/Out\nsent-burn = yes\n")
        try put(bob.draft(to: bob), at: "\(bob.home)/In/new/1")
        try bob.run("bridge", "--outgoing", "--move", "In", "Out")
        #expect(try Set(bob.listing("--maildir", "Out").map(\.status.string)) == ["verified", "archived"])
    }

    @Test func aSourceThatChangesAfterItWasReadStays() throws {
        // Unpacking runs between the reading of the file and its removal.
        let path = try put([0x1F, 0x8B], at: "\(bob.maildir)/new/growing")
        let unpacker = "#!/bin/sh\necho Subject: x; until grep -q more; do sleep 0.02; done\n"
        try Files.setPermissions(put(unpacker, at: "\(bob.home)/bin/gzip"), 0o700)
        let script = """
            mayfly bridge Maildir & until pgrep -P $! -x gzip >/dev/null; do sleep 0.02; done
            echo more >>"$1"; wait $!
            """
        #expect(try bob.shell(script, path).status == 75)
        #expect(files(under: bob.maildir, holding: "more\n") == [path])
        #expect(bob.mailFiles.count == 5)
    }

    @Test func aDestinationThatALinkMakesPartOfTheSourceIsRefused() throws {
        try Files.makeFolder("\(bob.home)/Out/new")
        try Files.makeLink("\(bob.maildir)/.Out", to: "../Out")
        #expect(try bob.attempt("bridge", "--move", "Maildir", "Out").status == 64)
        #expect(try bob.attempt("export", "Out", "--plaintext", "--yes").status == 64)
    }

    @Test func aCurrentBackupIsNotAskedFor() throws {
        try bob.run("backup", "saved", "--passphrase-file", bob.passphraseFile)
        #expect(try !Tmux(bob, "mayfly bridge Maildir").wait(for: "[y/N]").contains("backup"))
    }

    @Test func watchingSealsNewMailInNewFoldersToo() throws {
        let watcher = try bob.start("bridge", "--watch", bob.maildir)
        defer { watcher.end() }
        for folder in ["", "/.Later"] {
            #expect(eventually { files(under: bob.home, holding: "lantern").isEmpty })
            for part in ["cur", "new"] { try Files.makeFolder("\(bob.maildir)\(folder)/\(part)") }
            try Files.move(put(ordinary(), at: "\(bob.maildir)\(folder)/tmp/9"), to: "\(bob.maildir)\(folder)/new/9")
        }
        #expect(eventually { files(under: bob.home, holding: "lantern").isEmpty && bob.mailFiles.count == 6 })
    }

    @Test func aMessageThatIsStillBeingWrittenIsLeftAlone() throws {
        let writer = try File(creating: "\(bob.maildir)/new/slow")
        try writer.write("Subject: slow\n\n")
        #expect(try bob.attempt("bridge", bob.maildir).status == 75)
        #expect(try writer.info().linkCount == 1)
    }

    @Test func onATerminalItAsksFirstAndShowsProgress() throws {
        for (answer, end, left) in [("", "ended with 64", 4), ("y", "] 4/4", 0)] {
            let terminal = try Tmux(bob, "mayfly bridge Maildir")
            #expect(try terminal.wait(for: "[y/N]").contains("backup"))
            try terminal.type(answer)
            try terminal.wait(for: end)
            #expect(files(under: bob.home, holding: "lantern").count == left)
        }
    }

    @Test func whereNoLeaseIsGrantedARestingFileIsWhole() throws {
        let kim = try User("Kim")
        try put(ordinary(), at: "\(kim.maildir)/cur/1:2,S")
        let shim = """
            #include <errno.h>
            long syscall(long, ...);
            int fcntl(int file, int command, long value) {
                if (command != 1024) return syscall(SYS_fcntl, file, command, value);
                errno = EAGAIN;
                return -1;
            }
            """
        let script =
            "cc -shared -fPIC -include sys/syscall.h -xc -o nfs.so - && LD_PRELOAD=./nfs.so mayfly bridge Maildir"
        #expect(try kim.shell(script, input: shim.bytes).checked().text.hasPrefix("1 sealed"))
    }

    @Test(arguments: [
        (".offlineimaprc", "localfolders = ~/Maildir", "offlineimap"),
        (".notmuch-config", "mail_root=Maildir", "notmuch"),
    ])
    func aProgramIsKnownByItsSettings(file: String, line: String, program: String) throws {
        let kim = try User("Kim")
        try put(ordinary(), at: "\(kim.maildir)/INBOX/cur/1:2,S")
        try put("[x]\r\n\(line)\r\n", at: "\(kim.home)/\(file)")
        #expect(try kim.attempt("bridge", "Maildir/INBOX").errors.contains(program))
    }

    @Test(arguments: [
        ["Mail"], ["Mail/.Work"], ["Mail", "Sealed", "--move"], ["Maildir", "Mail"], ["Maildir", "Mail/.New"],
        ["Mail", "--watch"],
        ["Mail", "Out", "--outgoing", "--move"],
    ])
    func aMaildirThatMbsyncKeepsIsNeverChanged(arguments: [String]) throws {
        for folder in ["Mail", "Mail/.Work"] {
            try put(ordinary(), at: "\(bob.home)/\(folder)/cur/1,U=1:2,S")
            try put("1\n1\n", at: "\(bob.home)/\(folder)/.uidvalidity")
        }
        let before = try bob.snapshot()
        let outcome = try bob.attempt(["bridge"] + arguments)
        #expect(outcome.status == 64)
        #expect(outcome.errors.contains("mbsync"))
        #expect(try bob.snapshot() == before)
        #expect(try bob.run("bridge", "Mail", "Copy").text.hasPrefix("2 sealed"))
    }

    @Test func sealedMailLosesItsReadableFields() throws {
        let (alice, kim) = try User.pair(ticketed: true)
        let mail = ordinary(fields: "List-Unsubscribe: <https://example.net/u?token=k7Qx>\n")
        try kim.configure("outer-headers = *\n")
        try kim.receive(mail)
        try kim.receive(alice.letter(to: kim, options: "--keep"))
        try kim.configure("outer-headers = Date\n")
        let listed = { try kim.listing().map { "\($0.status.string ?? "") \($0.from.string ?? "")" }.sorted() }
        let before = try listed()
        #expect(files(under: kim.maildir, holding: "@example.").count == 2)
        #expect(try kim.attempt("doctor").text.contains("readable on 2 sealed messages"))

        #expect(try kim.run("bridge", kim.maildir).text.hasPrefix("2 sealed"))
        for word in ["@example.", "k7Qx", "Your order"] { #expect(files(under: kim.maildir, holding: word).isEmpty) }
        #expect(try listed() == before)
        #expect(try kim.mailFiles.contains { try kim.attempt("open", "--stdout", input: contents($0)).bytes == mail })
        #expect(try kim.run("bridge", kim.maildir).text.hasPrefix("0 sealed, 2 sealed already"))
    }
}
