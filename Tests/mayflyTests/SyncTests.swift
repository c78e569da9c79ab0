import Support

/// `sync` between the real tools and a real Dovecot.
@Suite struct SyncTests {
    let alice: User
    let bob: User
    let provider: Provider

    init() throws {
        (alice, bob) = try User.pair(ticketed: true)
        provider = try Provider()
        try bob.connect(to: provider)
    }

    func mail(_ subject: String) -> Bytes {
        ordinary(subject: subject, fields: "Message-ID: <\(subject)@example.net>\n")
    }

    func sync(_ tool: String = mbsync) throws { try bob.run("sync", "--with", tool) }

    func server(_ subject: String) throws -> [String] {
        try provider.messages().filter { $0.text == mail(subject).text }.map { "\($0.folder):\($0.flags)" }
    }

    @Test(arguments: [mbsync, offlineimap])
    func mailFlagsMovesAndDeletionsGoBothWays(tool: String) throws {
        try bob.setPassphrase()
        for subject in ["Flag", "Move", "Delete", "Phone"] { try provider.receive(mail(subject)) }
        try provider.receive(mail("Old"), in: "Work")
        try sync(tool)
        try bob.run("mark", try bob.path(of: "Flag"), "--flag", "--read")
        try bob.run("move", try bob.path(of: "Move"), "Receipts", "--create")
        try bob.run("shred", try bob.path(of: "Delete"))
        let phone = """
            for f in $(grep -rl 'Subject: Phone' "$1"/cur "$1"/new); do mv "$f" "$1/.Work/cur/1700000000.x:2,S"; done
            rm $(grep -rl 'Subject: Old' "$1"/.Work/cur "$1"/.Work/new)
            """
        try bob.shell(phone, provider.mailbox).checked()

        let log = "\(bob.scratch.memory)/log"
        let trace =
            "strace -f -qq -y -s 99999 --seccomp-bpf -e trace=write,pwrite64,writev,prctl -e inject=prctl:retval=0"
        try bob.shell("\(trace) -o \"$1\" mayfly sync --with \"$2\"", log, tool).checked()
        let writes = try contents(log).text.lines.filter { $0.contains("lantern") }
        #expect(writes.contains { $0.contains("/tmp/") })
        // Only the tool has written plaintext, and only into the mount.
        #expect(writes.filter { !$0.contains(/<\/dev\/fuse>|,U=\d+[^>]*>, "/) } == [])

        #expect(
            try ["Flag", "Move", "Delete", "Phone", "Old"].map(server) == [
                ["INBOX:FS"], ["Receipts:"], [], ["Work:S"], [],
            ])
        let here = try bob.listing().map {
            "\($0.subject.string ?? "") \($0.folder.string ?? "") \($0.status.string ?? "")"
        }
        #expect(here.sorted() == ["Flag INBOX archived", "Move Receipts archived", "Phone Work archived"])
        #expect(files(under: bob.home, holding: "lantern") == [])
    }

    @Test func onlyWhatTheProviderHasSeenGoesBackInTheClear() throws {
        try bob.configure("sent = ~/Maildir/.Sent\nsent-burn = yes\n")
        try provider.receive(mail("Seen"))
        try sync()
        // A carrier from the server, which has the mark inside, and a letter.
        let carriers = [try contents(bob.path(of: "Seen")), try alice.letter(to: bob)]
        for carrier in carriers { try provider.receive(carrier, in: "Old") }
        try sync()
        for message in try bob.listing("--folder", "Old") {
            try bob.run("move", message.path.string ?? "", "New", "--create")
        }
        try bob.receive(ordinary("Delivered secret."))
        try bob.run("sendmail", "--clear", "root", "root@localhost", input: "Subject: cron\n\nA local secret.\n".bytes)

        try bob.run("write", "alice", input: "Sealed secret.".bytes)
        try bob.run("write", "alice", "--postpone", input: "Drafted secret.".bytes)
        try bob.run("write", "kim@example.net", "--clear", "--bcc", "lee@example.net", input: "Open words.".bytes)
        try sync()
        let messages = try provider.messages()
        #expect(messages.filter { $0.folder == "New" }.map(\.text).sorted() == carriers.map(\.text).sorted())
        #expect(messages.count == 8)
        #expect(files(under: provider.mailbox, holding: "secret") == [])
        #expect(
            messages.filter { $0.text.contains("Open words.") && $0.text.contains("Bcc: lee") }.map(\.folder) == [
                "Sent"
            ])

        try bob.run("view", "--yes", try bob.path(of: "Plans"), "--with", "cat {}/message.txt")
        try sync()
        #expect(try provider.messages().count == 7)
    }

    @Test(arguments: [mbsync, offlineimap])
    func aLockedVaultTakesMailAndFlagsButNoMove(tool: String) throws {
        try bob.setPassphrase()
        try bob.configure("sent = ~/Maildir/\(tool == mbsync ? "." : "")Sent\n")
        try provider.receive(mail("First"))
        try sync(tool)
        let first = try bob.path(of: "First")
        try bob.run("write", "alice", "--keep", input: "Sealed secret.".bytes)
        try bob.run("lock")
        try provider.receive(mail("Night"))
        try bob.run("mark", first, "--flag")
        try sync(tool)
        #expect(try server("First") == ["INBOX:F"])
        #expect(try provider.messages().count == 3)

        try bob.run("move", first, "Work", "--create")
        #expect(try bob.attempt("sync", "--with", "touch ran").status == 77)
        #expect(!Files.exists("\(bob.home)/ran"))
        // The tool gives it a UID, and then cannot upload it.
        let renaming = "for f in {}/*Work/cur/* {}/.Work/cur/*; do mv \"$f\" \"${f%:*},U=9:2,F\"; done 2>&-; exit 1"
        #expect(try bob.attempt("sync", "--passphrase-file", bob.passphraseFile, "--with", renaming).status == 1)
        #expect(try bob.attempt("sync", "--with", tool).status == 77)
        try bob.shell("for f in Maildir/*Work/cur/* Maildir/.Work/cur/*; do mv \"$f\" \"${f%,U=*}:2,F\"; done; :")
            .checked()

        try bob.run("sync", "--passphrase-file", bob.passphraseFile, "--with", tool)
        #expect(try server("First") == ["Work:F"])
        try sync(tool)
        #expect(try bob.listing("--passphrase-file", bob.passphraseFile).count == 3)
    }

    @Test(arguments: ["nested", "Maildir++", "UID map", "offlineimap"])
    func afterMovingInNothingIsTransferredAndTheBareToolFails(layout: String) throws {
        let tool = layout == "offlineimap" ? offlineimap : mbsync
        let nested = "Inbox \(bob.maildir)/INBOX\nPath \(bob.maildir)/\nSubFolders Verbatim"
        let store = ["nested": nested, "UID map": nested + "\nAltMap yes"][layout]
        if let store {
            let settings = try contents("\(bob.home)/.mbsyncrc").replacing(
                "Inbox \(bob.maildir)\nSubFolders Maildir++", store)
            try put(settings, at: "\(bob.home)/.mbsyncrc")
        }
        try provider.receive(mail("Stays"))
        try provider.receive(mail("Moves"), in: "Work")
        try bob.shell("mkdir Maildir; \(tool)").checked()
        let names = {
            bob.mailFiles.filter { $0.contains("/new/") }.map { "\($0) \(FileInfo($0)?.modifiedNanoseconds ?? 0)" }
        }
        let (here, there) = (names(), files(under: provider.mailbox, holding: "lantern"))
        #expect(try bob.attempt("doctor").text.contains("bridge --for-sync"))
        #expect(try bob.attempt("bridge", "Maildir").status == 64)

        #expect(try bob.run("bridge", "--for-sync", "Maildir").text.hasPrefix("2 sealed"))
        try sync(tool)
        #expect(names() == here)
        #expect(files(under: provider.mailbox, holding: "lantern") == there)

        try bob.run("move", try bob.path(of: "Moves"), "Later", "--create")
        try provider.receive(mail("News"))
        if layout != "Maildir++" { try provider.receive(mail("Elsewhere"), in: "Fresh") }
        let before = try provider.messages().map(\.text).sorted()
        #expect(try bob.shell(tool).status != 0)
        #expect(try bob.attempt("mount", "--with", tool).status != 0)
        #expect(try provider.messages().map(\.text).sorted() == before)
        #expect(files(under: bob.home, holding: "lantern") == [])
        try sync(tool)
        #expect(try server("Moves") == ["Later:"])
    }

    @Test func whatAReaderFilesGoesUpAsTheProviderHadIt() throws {
        for subject in ["Edited", "Filed", "Refiled"] { try provider.receive(mail(subject)) }
        try sync()
        try bob.receive(ordinary("Delivered secret.", subject: "Filed too"))
        let neomutt = "neomutt -F /dev/null -e 'set folder={} confirmcreate=no confirmappend=no delete=yes'"
        let terminal = try Tmux(bob, "mayfly mount --with \"\(neomutt)\"")
        try terminal.wait(for: "Filed too")
        try terminal.type("T~s ^Filed")
        try terminal.press("\\;", "s", "C-u")
        try terminal.type("=.Work")
        try terminal.press("q")
        try terminal.wait(for: "ended with 0")
        let mblaze = """
            mrefile $(mlist {} | mpick -t 'subject == "Refiled"') {}/.Work
            sed s/lantern/secret/ $(mlist {} | mpick -t 'subject == "Edited"') | mdeliver {}/.Work
            """
        try bob.run("mount", "--with", mblaze)
        try sync()
        #expect(try ["Edited", "Filed", "Refiled"].map(server) == [["INBOX:"], ["Work:"], ["Work:"]])
        #expect(try provider.messages().count == 5)
        #expect(files(under: provider.mailbox, holding: "secret") == [])
    }

    @Test func aMoveThatCannotGoUpIsNeverTakenForDone() throws {
        try bob.setPassphrase()
        for subject in ["Damaged", "Late"] { try provider.receive(mail(subject)) }
        try sync()
        try bob.run("move", try bob.path(of: "Damaged"), "Größe", "--create")
        let (moved, late) = (try bob.path(of: "Damaged"), try bob.path(of: "Late"))
        let sound = try contents(moved)
        try put(Bytes(sound.dropLast(200)), at: moved)
        #expect(try bob.attempt("sync", "--with", mbsync).status == 65)
        #expect(try server("Damaged") == ["INBOX:"])
        try put(sound, at: moved)
        try sync()
        #expect(try server("Damaged") == ["Gr&APYA3w-e:"])

        try bob.run("lock")
        #expect(try bob.attempt("sync", "--with", "mayfly move '\(late)' Größe && \(mbsync)").status == 77)
        #expect(try bob.attempt("sync", "--with", "true").status == 77)
        try bob.run("sync", "--passphrase-file", bob.passphraseFile, "--with", mbsync)
        #expect(try server("Late") == ["Gr&APYA3w-e:"])
    }

    @Test(arguments: [
        ("A.B/cur/1,U=1,FMD5=0", "X/Y", "X.Y"), ("A/B/cur/1,U=1,FMD5=0", "X/Y", "X/Y"),
        ("A/cur/1,U=1,FMD5=0", "X/Y", nil),
        ("A/cur/1,U=1", "X/Y", "X/Y"), ("A/cur/1,U=1", "v1.2", nil), ("Öl/cur/1,U=1", "Größe", "Größe"),
    ])
    func aNewFolderIsOneThatTheToolCanSync(synced: String, typed: String, made: String?) throws {
        try bob.shell("mkdir -p Maildir/INBOX/cur Maildir/INBOX/new \"Maildir/${1%/cur/*}\"/new", synced).checked()
        let path = try put(ordinary(), at: "\(bob.maildir)/\(synced)")
        try bob.run("bridge", "--for-sync", "Maildir")
        #expect(try bob.attempt("move", path, typed, "--create").status == (made == nil ? 64 : 0))
        #expect(Files.exists(made.map { "\(bob.maildir)/\($0)/cur" } ?? path))
        #expect(try !bob.run("sync", "--with", "ls {}").errors.contains("plaintext"))
    }

    @Test func aSecondMachineLeavesLettersToTheFirst() throws {
        let laptop = try User("Bob", .none)
        try bob.run("backup", "backup", "--passphrase-file", bob.passphraseFile)
        try laptop.configure("\u{FEFF}tickets = on\r\npager = cat")
        try laptop.run("restore", "\(bob.home)/backup", "--second-machine", "--passphrase-file", bob.passphraseFile)
        #expect(try laptop.run("status", "--json").json.tickets.bool == false)
        try laptop.connect(to: provider)
        try provider.receive(try alice.letter(to: bob, options: "--require-ticket"))
        try laptop.run("sync", "--with", mbsync)
        let letter = try #require(try laptop.listing().first?.path.string)
        #expect(
            try laptop.attempt("open", "--stdout", letter).errors.contains(
                "waits on the machine that keeps your tickets"))
        try laptop.run("sweep")
        try laptop.run("sync", "--with", mbsync)

        try sync()
        #expect(
            try bob.run("view", "--yes", bob.path(of: "Plans"), "--with", "cat {}/message.txt").text.contains("Noon"))
        try sync()
        try laptop.run("sync", "--with", mbsync)
        #expect(try laptop.listing().isEmpty)
    }
}
