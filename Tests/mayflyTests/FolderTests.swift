import Support

/// Folders and files of every kind, and messages that are renamed under a command.
@Suite struct FolderTests {
    let alice: User
    let bob: User

    init() throws { (alice, bob) = try User.pair(ticketed: true) }

    @Test func linkedNestedAndLatinFoldersAreSealedAndListed() throws {
        let script = """
            set -e; latin=$(printf 'Entw\\374rfe')
            for folder in Mail/INBOX Mail/House/Roof Mail/$latin far; do
                mkdir -p $folder/cur; printf 'Subject: a\\n\\nlantern\\n' >$folder/cur/$latin:2,S
            done
            ln -s ../far Mail/Far; ln -s .. Mail/House/loop
            mayfly view Mail/$latin/cur/$latin:2,S | grep -q lantern
            mayfly bridge Mail; mayfly --maildir Mail mount --with true; ! grep -rq lantern Mail far; test ! -e Mail/cur
            """
        #expect(try bob.shell(script).checked().text.hasPrefix("4 sealed"))
        let rows = try bob.listing("--maildir", "Mail")
        #expect(rows.count == 4)
        for row in rows { #expect(try bob.run("view", #require(row.path.string)).text.contains("lantern")) }
    }

    @Test(arguments: [
        "list", "search lantern", "bridge Maildir", "export Plain --plaintext --yes", "sweep",
        "doctor",
    ])
    func whatIsSkippedIsNamedAndFailsTheCommand(command: String) throws {
        try bob.receive(ordinary())
        for link in [".Unmounted", "cur/gone"] {
            try Files.makeLink("\(bob.maildir)/\(link)", to: "/nowhere/at/all")
            let outcome = try bob.attempt(command.words)
            #expect(outcome.status != 0)
            #expect((outcome.errors + outcome.text).contains("Maildir/\(link)"))
            try Files.remove("\(bob.maildir)/\(link)")
        }
    }

    @Test(arguments: [
        "ln -s /nowhere/at/all Maildir/.Unmounted", "ln -s /nowhere/at/all Maildir/cur/gone",
        "gzip <\"$1\" | head -c 99 >Maildir/cur/cut",
    ])
    func inDoubtALetterIsNeitherBurnedNorRemoved(doubt: String) throws {
        let letter = try alice.letter(to: bob)
        let path = try bob.receive(letter)
        try bob.shell(doubt, path).checked()
        #expect(try bob.attempt("shred", path).status == 75)

        #expect(try bob.status(of: contents(path)) == "verified")
    }

    @Test(arguments: [
        ("mkdir -p far/cur; ln \"$1\" far/cur/twin; ln -s ../far Maildir/.Far", "verified"),
        ("gzip <\"$1\" >Maildir/cur/twin", "verified"),
        ("ln -s . Maildir/.Again; ln -s \"$1\" Maildir/cur/pointer", "spent"),
    ])
    func onlyARealTwinKeepsALetterAlive(twin: String, status: String) throws {
        let letter = try alice.letter(to: bob)
        let path = try bob.receive(letter)
        try bob.shell(twin, path).checked()
        try bob.run("shred", path)
        #expect(!Files.exists(path))
        #expect(try bob.status(of: letter) == status)
    }

    @Test func aTwinThatMovesUnderANewNameDuringTheScanIsFound() throws {
        let letter = try alice.letter(to: bob)
        let path = try bob.receive(letter)
        try put(letter, at: "\(bob.maildir)/cur/1600000000.twin")
        // On one core the newer file is opened first, and unpacking it runs this.
        try put([0x1F, 0x8B], at: "\(bob.maildir)/cur/1700000000.packed")
        let move = "#!/bin/sh\ncd \(bob.maildir); /bin/mv cur/*.twin new/other; echo Subject: x\n"
        try Files.setPermissions(put(move, at: "\(bob.home)/bin/gzip"), 0o700)
        try bob.shell("taskset -c $(taskset -cp $$ | sed 's/.*: //; s/[-,].*//') mayfly shred \"$1\"", path).checked()
        #expect(try bob.status(of: letter) == "verified")
    }

    @Test(arguments: ["$f,U=7", "Maildir/.Old/cur/other:2,"])
    func aLetterThatIsRenamedWhileItIsReadIsRemoved(target: String) throws {
        let path = try bob.receive(alice.letter(to: bob))
        try Files.makeFolder("\(bob.maildir)/.Old/cur")
        try bob.run("view", path, "--yes", "--with", "f=\(path); mv $f \(target); cat {}/message.txt")
        #expect(bob.mailFiles.isEmpty)
    }

    @Test func aShortNameThatTwoMessagesShareNamesNeither() throws {
        for name in ["costarring", "liquid"] { try put(ordinary(), at: "\(bob.maildir)/cur/\(name)") }
        let names = Set(try bob.listing().compactMap(\.id.string))
        try #require(names.count == 1)
        #expect(try bob.attempt(["shred"] + names).status == 64)
        #expect(bob.mailFiles.count == 2)
    }

    @Test func compressedMailIsUnpackedBeforeItIsSealed() throws {
        try bob.shell("mkdir -p Maildir/cur; gzip >Maildir/cur/1", input: ordinary()).checked()
        #expect(try bob.listing().map(\.subject.string) == ["Your order"])
        try bob.run("bridge", "Maildir")
        #expect(try bob.mailFiles.map { try bob.opened(contents($0)) } == [ordinary()])
    }

    @Test(arguments: [
        [0x1F, 0x8B], "BZh91AY&SY".bytes, [0xFD, 0x37, 0x7A, 0x58, 0x5A, 0], [0x28, 0xB5, 0x2F, 0xFD],
        "Dovecot-LZ4\r".bytes,
    ])
    func whatCannotBeUnpackedIsLeftAndNamed(mark: Bytes) throws {
        let path = try put(mark + "junk".bytes, at: "\(bob.maildir)/cur/1")
        for command in [["bridge", "Maildir"], ["list"], ["view", path]] {
            let outcome = try bob.attempt(command)
            #expect(outcome.status != 0)
            #expect(outcome.errors.contains("cur/1 is compressed"))
        }
        #expect(bob.mailFiles == [path])
    }
}
