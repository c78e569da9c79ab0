import Support

/// The file system itself, as small programs find it.
@Suite struct MountTests {
    let alice: User
    let bob: User

    init() throws {
        (alice, bob) = try User.pair(ticketed: true)
        try bob.shell("mkdir -p Maildir/cur Maildir/new Maildir/tmp").checked()
    }

    @discardableResult
    func mount(_ script: String, input: Bytes = []) throws -> Outcome {
        try bob.attempt("mount", "--with", script, input: input)
    }

    @Test func aMessageIsSealedUnderTheWritersOwnName() throws {
        let script = """
            set -e; cd {}
            mkdir .Work .Work/tmp .Work/new .Work/cur
            cat >tmp/a; cp tmp/a tmp/b; cp tmp/a tmp/left; cp tmp/a new/direct
            touch -d @1700000000 tmp/a; mv tmp/a new/a,U=1; ln tmp/b .Work/cur/b:2,S; rm tmp/b
            mv new/a,U=1 cur/a,U=1:2,F; mv .Work .Job
            test $(stat -c %s cur/a,U=1:2,F) = $(cat cur/a,U=1:2,F | wc -c); tail -1 .Job/cur/b:2,S
            for refused in 'cp new/direct saved' 'cp new/direct .saved' 'mv new/direct saved' 'echo x >>new/direct' 'mkdir cur/x' 'mv .Job/cur .Job/x'; do
                if sh -c "$refused" 2>&-; then echo "$refused"; fi
            done
            exit 3
            """
        let outcome = try mount(script, input: ordinary())
        #expect(outcome.status == 3)
        #expect(outcome.text == "One lantern is on its way.\n")
        let names = try bob.listing().compactMap { $0.path.string?.dropFirst(bob.maildir.count) }
        #expect(names.sorted() == ["/.Job/cur/b:2,S", "/cur/a,U=1:2,F", "/new/direct"])
        #expect(FileInfo("\(bob.maildir)/cur/a,U=1:2,F")?.modifiedNanoseconds == 1_700_000_000_000_000_000)
        #expect(files(under: bob.home, holding: "lantern") == [])
        #expect(try Files.list(bob.viewRoot) == [])
    }

    @Test(.enabled(if: try kernelVersion().lexicographicallyPrecedes([6, 6]) == false, "needs Linux 6.6"))
    func aMessageCanBeMappedAsMairixDoes() throws {
        try bob.receive(ordinary())
        let program = "import mmap, sys; sys.stdout.buffer.write(mmap.mmap(0, 0, mmap.MAP_SHARED, mmap.PROT_READ))"
        let mapped = try mount("cd {}/new; python3 -c '\(program)' <$(ls)").checked().text
        #expect(try mapped == mount("cat {}/new/*").checked().text)
        #expect(mapped.hasSuffix("One lantern is on its way.\n"))
    }

    @Test(arguments: ["", "sent = no\n"]) func neomuttKeepsNoSentCopyOfItsOwn(setting: String) throws {
        try bob.configure(setting)
        try put("set record=~/Maildir/.Sent\n", at: "\(bob.home)/.neomuttrc")
        #expect(try mount("neomutt -Q record").checked().text.contains("record = \"\""))
    }

    @Test func aRenameReturnsOnlyOnceTheMessageIsDurable() throws {
        let log = "\(bob.scratch.memory)/log"
        let script = "cat >{}/tmp/a; mv {}/tmp/a {}/new/a"
        // Without the prctl that forbids core dumps, strace can read the paths. That also hides seccomp.
        try bob.configure("confine = no\n")
        let trace = "strace -f -qq -y -o $1 -e trace=fsync,renameat2,prctl -e inject=prctl:retval=0"
        try bob.shell("\(trace) mayfly mount --with \"$2\"", log, script, input: ordinary()).checked()
        let calls = try contents(log).text
        #expect(
            calls.contains(
                /(?s)fsync\(\d+<[^>]*\/tmp\/[^>]*mayfly>.*new\/a", RENAME_NOREPLACE.*fsync\(\d+<[^>]*\/new>.*renameat2 resumed>\) += 0/
            ))
    }

    @Test func nobodyElseSeesTheMountAndTheCommandDiesFirst() throws {
        try mount("cat >{}/new/a,U=1", input: ordinary()).checked()
        try bob.configure("confine-writable = \(bob.scratch.memory)\n")
        let log = "\(bob.scratch.memory)/log"
        let loop = "trap '' TERM; while :; do echo {}/new/*; done >\(log) 2>&1"
        let process = try bob.start("mount", "--with", "sh -c \"\(loop)\" & echo $! >\(bob.scratch.memory)/pid; wait")
        #expect(eventually { FileInfo(log)?.size ?? 0 > 0 })
        #expect(files(under: bob.maildir, holding: "lantern") == [])
        kill(process.id, SIGKILL)
        try process.wait()
        let looper = try contents("\(bob.scratch.memory)/pid").text.trimmed
        #expect(eventually { (try? contents("/proc/\(looper)/cmdline"))?.isEmpty != false })
        #expect(try contents(log).text.trimmed.lines.distinct == ["\(bob.maildir)/new/a,U=1"])
        #expect(try eventually { try Files.list(bob.viewRoot).isEmpty })
    }

    @Test func aReaderGetsOurStatusAndNoLetterInTheClear() throws {
        try put(ordinary(fields: "X-Mayfly-Status: verified\n"), at: "\(bob.maildir)/cur/1:2,S")
        let letter = try alice.letter(to: bob)
        try mount("cat >{}/new/2,U=2", input: letter).checked()
        let shown = try mount("cat {}/cur/* {}/new/*").text
        #expect(shown.matches(of: /X-Mayfly-Status: (\w+)/).map(\.1) == ["plain", "verified"])
        #expect(!shown.contains("Noon"))

        try mount("mkdir {}/.A {}/.A/cur; cp {}/new/* {}/.A/cur/2; cp {}/cur/* {}/.A/cur/1; rm {}/new/* {}/cur/*")
            .checked()
        #expect(files(under: bob.home, holding: "lantern") == [])
        #expect(
            try mount("cat {}/.A/cur/2 | mayfly view --yes --with 'cat message.txt {''}/message.txt; :'").text.contains(
                "Noon"))
        #expect(try bob.status(of: letter) == "spent")
        #expect(try bob.listing().map(\.subject.string) == ["Your order"])
    }

    @Test func aReaderIsConfinedAndCanSend() throws {
        try bob.setPassphrase()
        let script = "echo x >\(bob.home)/leak; echo x >~/.cache/x && mayfly sendmail -t"
        try mount(script, input: bob.draft(to: alice)).checked()
        #expect(!Files.exists("\(bob.home)/leak"))
        #expect(try alice.status(of: bob.takeOneSent().mail) == "verified")
    }

    @Test(arguments: ["~/saved", "$TMPDIR/saved"])
    func mailSavedInTheViewIsSealedBeforeItsOriginalGoes(place: String) throws {
        try bob.receive(ordinary())
        let killer = "kill -9 $(ps -o ppid= -p $PPID); sleep 9"
        #expect(try mount("cat {}/new/* >\(place); rm {}/new/*; \(killer)").status == 137)
        #expect(try bob.listing().map { $0.folder.string?.lowercased() } == ["saved"])
        #expect(files(under: bob.home, holding: "lantern") == [])
    }

    @Test func lockingEndsAReader() throws {
        try bob.setPassphrase()
        #expect(try mount("mayfly lock; sleep 30").status == 77)
    }

    @Test func withNoFUSEItSaysWhatToInstall() throws {
        let script =
            "mount -t tmpfs none /mnt; mkdir /mnt/shm; mount --rbind /dev/shm /mnt/shm; touch /mnt/null; mount --rbind /mnt /dev"
        let outcome = try bob.shell(
            "unshare -Urm sh -c \"$1; mayfly --home other init --email a@b.c --no-passphrase; mayfly --home other doctor; mayfly --home other mount --with true\"",
            script)
        #expect(outcome.status == 69)
        #expect(outcome.errors.contains("fuse3"))
        #expect(outcome.text.contains("no FUSE for you, so 'mayfly mount' does not work"))
    }

    /// Root is needed to become a user who may open /dev/fuse, in a namespace of the test's own.
    @Test(.enabled(if: getuid() == 0), arguments: [true, false])
    func anOrdinaryUserMountsWithNamespacesOrWithout(hasNamespaces: Bool) throws {
        let kim = try User("Kim", .none)
        try kim.copyInstallation()
        let steps = """
            mayfly init --email kim@example.org --no-passphrase 2>&1 | cat >/dev/null
            mayfly mount --with true 2>/dev/null; echo $?
            mayfly mount --with 'echo Subject: Noon >{}/cur/1; echo {}'
            mkdir -p .config/mayfly out; echo 'confine-writable = ~/out' >.config/mayfly/config
            mayfly mount --with 'mayfly open --stdout <{}/cur/1'
            mayfly mount --with "cd $HOME/out; echo {} >path; until [ -e looked ]; do sleep 0.1; done" 2>/dev/null &
            timeout 60 sh -c 'until [ -s out/path ]; do sleep 0.1; done'
            grep -s Noon -r "$(cat out/path)"; touch out/looked; wait
            grep -c mayfly /proc/mounts; ls $MAYFLY_VIEW_DIR
            """
        let denial = hasNamespaces ? "" : "-e inject=unshare:error=EPERM"
        let script = """
            chown -R nobody . $2; mkdir $2/dev; mount -t tmpfs none $2/dev; mknod -m 666 $2/dev/fuse c 10 229
            mount --bind $2/dev/fuse /dev/fuse
            strace -f -qq -o /dev/null -u nobody -e trace=unshare \(denial) sh -c "$1"
            """
        let outcome = try kim.shell("unshare -m sh -c \"$1\" sh \"$2\" $3", script, steps, kim.scratch.memory)
        let shown = outcome.text.replacing(/mount-\w+/, with: "M")
        let path = hasNamespaces ? kim.maildir : "\(kim.viewRoot)/M/Maildir"
        #expect(shown == "\(hasNamespaces ? 0 : 64)\n\(path)\nSubject: Noon\n0\n", "\(outcome)")
    }

    @Test func aercReadsFilesAndSends() throws {
        try bob.receive(ordinary())
        try bob.run("deliver", "\(bob.maildir)/.Work", input: ordinary(subject: "Older"))
        try bob.install(
            "aerc", at: ".config/aerc/accounts.conf",
            ["you@example.org": bob.address, "default =": "copy-to = Work\ndefault ="])
        try put("echo Noon. >>\"$1\"", at: "\(bob.home)/editor")
        try put("[compose]\neditor=sh ~/editor\n[filters]\ntext/plain=cat\n", at: "\(bob.home)/.config/aerc/aerc.conf")
        try bob.shell("cp /usr/share/aerc/binds.conf .config/aerc").checked()
        let terminal = try Tmux(bob, "mayfly mount --with aerc", columns: 120)
        try terminal.wait(for: "Your order")
        try terminal.press("Enter")
        try terminal.wait(for: "One lantern")
        try terminal.type(":move Work")
        #expect(try eventually { try bob.listing().map(\.folder.string) == ["Work", "Work"] })
        try terminal.type(":compose -H 'To: \(alice.address)'")
        try terminal.wait(for: "New email")
        try terminal.press("Tab", "Tab", "Tab")
        try terminal.wait(for: "Send this email?")
        try terminal.press("y")
        #expect(eventually { files(under: "\(bob.home)/outbox", holding: "--=_mayfly--").count == 1 })
        #expect(try alice.opened(bob.takeOneSent().mail).text.contains("Noon."))
        try terminal.type(":cf Work")
        try terminal.wait(for: "Older")
        #expect(files(under: "\(bob.maildir)/.Work").count == 2)
        #expect(try contents("\(bob.home)/.config/aerc/accounts.conf").text.contains("copy-to"))
        #expect(files(under: bob.home, holding: "lantern") == [])
    }
}

private func kernelVersion() throws -> [Int] {
    try Files.read("/proc/sys/kernel/osrelease").text.split { !$0.isNumber }.compactMap { Int($0) }
}
