import Support

@Suite struct TagTests {
    let bob: User

    init() throws {
        bob = try User("Bob")
        try bob.receive(ordinary("Sign the lease.", subject: "Flat", fields: "Message-ID: <1\"@example.net>\n"))
        try bob.receive(ordinary("Please, a release.", subject: "Code", fields: "Message-ID: <2@example.net>\n"))
        try bob.receive(ordinary("No ID.", subject: "Bare"))
    }

    func found(_ query: String...) throws -> [String] {
        try bob.run(["search", "--json"] + query).json.items.compactMap(\.subject.string).sorted()
    }

    @Test func tagsOutlastAMoveAnIndexAndAMachineAndStaySealed() throws {
        try bob.run("tag", "+xylophone", "+later", "--", "word:lease", "or", "subject:bare")
        try bob.run("tag", "-later", "-unread", "subject:flat")
        try bob.run("move", try bob.path(of: "Flat"), try bob.path(of: "Bare"), "Archive")
        try bob.run("index", "--rebuild")
        #expect(try found("tag:xylophone") == ["Bare", "Flat"])
        #expect(try found("tag:xylophone", "not", "tag:later", "is:read") == ["Flat"])
        #expect(try bob.listing("--query", "subject:bare")[0].tags.strings == ["later", "xylophone"])
        #expect(files(under: bob.home, holding: "xylophone") == [])

        try bob.run("backup", "backup", "--passphrase-file", bob.passphraseFile)
        try bob.run("wipe", "--yes")
        try bob.run("restore", "backup", "--passphrase-file", bob.passphraseFile, "--no-passphrase")
        try bob.configure("index = off")
        #expect(try found("tag:xylophone") == ["Bare", "Flat"])
        #expect(try bob.run("tag").text == "later\nxylophone\n")
    }

    @Test func notmuchsOwnDumpIsImported() throws {
        let script = """
            set -e; mayfly export "$1" --plaintext --yes; export NOTMUCH_CONFIG="$1/config"; printf '[database]\\npath=%s\\n' "$1" >"$1/config"
            notmuch new; notmuch tag '+to do' +größe -- subject:flat; notmuch dump | mayfly tag --import -
            """
        try bob.shell(script, "\(bob.scratch.memory)/plain").checked()
        #expect(try found("tag:\"to do\" tag:größe") == ["Flat"])
        #expect(try bob.run("tag").text == "größe\ninbox\nto do\n")
        #expect(try bob.attempt("tag", "--import", "-", input: "+a -- id:2@example.net\n1@x (b)\n".bytes).status == 65)
        #expect(try found("tag:a") == [])
    }

    @Test(arguments: ["on", "off"]) func aSearchIsAQuery(index: String) throws {
        try bob.configure("index = \(index)\nsearch.homes = word:lease\nsearch.loop = query:loop")
        #expect(try found("lease") == ["Code", "Flat"])
        #expect(try found("word:lease") == ["Flat"])
        #expect(try found("query:homes", "date:2h..") == ["Flat"])
        #expect(try bob.attempt("search", "query:loop").errors.contains("names itself"))
        try bob.run("move", try bob.path(of: "Flat"), "Work/Homes", "--create")
        #expect(try found("folder:Work/**") == ["Flat"])

        try bob.run("move", try bob.path(of: "Code"), "Trash")
        #expect(try found("lease") == ["Flat"])
        #expect(try bob.run("search", "lease").errors.contains("1 more in Trash and Junk"))
        #expect(try found("lease", "folder:Trash") == ["Code"])
        #expect(try found("lease", "--all") == ["Code", "Flat"])
    }

    @Test func theInboxTagsAndOpensASavedSearchByItsOwnKeys() throws {
        try bob.configure("search.Todo = tag:todo\nkey.edit-tags = ^E\nkey.archiv = e")
        // Or the last Ctrl-C would end the shell, and tmux with it.
        let terminal = try Tmux(bob, "trap : INT; mayfly view")
        try terminal.wait(for: "did you mean key.archive?")
        try terminal.press("/")
        try terminal.wait(for: "Search all folders:")
        try terminal.press("C-c", "j", "C-e")
        try terminal.type("todo")
        try terminal.wait(for: "+todo")
        try terminal.press("y")
        try terminal.wait(for: "saved search")
        try terminal.press("=", "Enter")
        #expect(try terminal.wait(for: "Todo  [1 message").contains("Code"))
        try terminal.press("+")
        try terminal.type("-todo")
        try terminal.wait(for: "Todo  [0 messages")
        try terminal.press("C-c")
        #expect(try !terminal.wait(for: "ended with").contains("q:Quit"))
    }
}
