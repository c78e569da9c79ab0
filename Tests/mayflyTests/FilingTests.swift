import Support

@Suite struct FilingTests {
    let bob: User

    init() throws { bob = try User("Bob", .none) }

    func make(_ paths: String...) throws {
        for path in paths {
            for part in ["cur", "new", "tmp"] {
                try Files.makeFolder("\(bob.maildir)/\(Files.parent(of: Files.parent(of: path)))/\(part)")
            }
            try put(ordinary(), at: "\(bob.maildir)/\(path)")
        }
    }

    var names: [String] { bob.mailFiles.map { String($0.dropFirst(bob.maildir.count + 1)) } }

    @Test func foldersAreCountedWithInboxFirst() throws {
        try make("cur/1:2,S", "new/2", ".Archive/cur/3:2,FS", ".Lists.swift/cur/4:2,")
        let rows = try bob.run("folders", "--json").json.items
        let counts = rows.map { "\($0.name.string!) \($0.total.int!) \($0.unread.int!) \($0.flagged.int!)" }
        #expect(counts == ["INBOX 2 1 0", "Archive 1 0 1", "Lists.swift 1 1 0"])
        #expect(try bob.run("folders").text.lines[0].words == ["2", "1", "unread", "INBOX"])
    }

    @Test func aMoveDropsTheUIDAndAMarkKeepsIt() throws {
        try make("cur/1.a,U=7:2,S", "new/2.b,U=8", ".Work/cur/3.c,U=7:2,S")
        try bob.run("mark", "1.a", "2.b", "--flag", "--unread")
        try bob.run("move", "3.c", "Work")
        #expect(names == [".Work/cur/3.c,U=7:2,S", "cur/1.a,U=7:2,F", "cur/2.b,U=8:2,F"])
        let moved = try bob.run("move", "1.a", "\(bob.maildir)/cur/2.b,U=8:2,F", "Work", "--json").json.items
        #expect(moved.map(\.folder.string) == ["Work", "Work"])
        #expect(names == [".Work/cur/1.a:2,F", ".Work/cur/2.b:2,F", ".Work/cur/3.c,U=7:2,S"])
        try bob.run("mark", try #require(moved[0].id.string), "--read", "--unflag")
        #expect(names[0] == ".Work/cur/1.a:2,S")
    }

    @Test(arguments: [
        ("cur/1:2,", "Work/2025", ".Work.2025"), ("INBOX/cur/1:2,", "Work/2025", "Work/2025"),
        ("Lists/cur/1:2,", "Trash", "Trash"),
        ("Lists/cur/1:2,", "INBOX", ""),
    ])
    func aNewFolderFollowsTheLayout(message: String, name: String, path: String) throws {
        try make(message)
        if name == "INBOX" { try Files.makeFolder("\(bob.maildir)/cur") }
        try bob.run("move", "1", name, "--create")
        #expect(names == [(path.isEmpty ? "" : path + "/") + "cur/1:2,"])
    }

    @Test func theServersOwnTrashIsUsed() throws {
        try make("INBOX/cur/1:2,", "[Gmail]/Bin/cur/2:2,", "Work/Trash/cur/3:2,")
        try bob.run("move", "1", "trash")
        #expect(names.contains("[Gmail]/Bin/cur/1:2,"))
    }

    @Test func aBadNameChangesNothing() throws {
        try make("cur/1:2,", ".Work/cur/2:2,")
        let outside = try put(ordinary(), at: "\(bob.scratch.memory)/plain/cur/3:2,")
        let before = try bob.snapshot()
        let cases = [
            (["move", "1", "Wrok"], 66, "did you mean 'Work'"), (["move", "1", "nothing", "Archive"], 66, "'nothing'"),
            (["move", "1", "../x", "--create"], 64, "'../x'"), (["move", "1", "", "--create"], 64, "''"),
            (["move", "1", outside, "Work"], 65, outside), (["mark", "1", "nothing", "--read"], 66, "'nothing'"),
            (["mark", "1"], 64, "--read"), (["mark", "1", "--flag", "--unflag"], 64, "exclude"),
        ]
        for (arguments, status, words) in cases {
            let outcome = try bob.attempt(arguments)
            #expect(outcome.status == status, "\(arguments)")
            #expect(outcome.errors.contains(words))
        }
        #expect(try bob.snapshot() == before)
        #expect(!Files.exists("\(bob.maildir)/.Archive"))
    }

    @Test func aMoveThatFailsHalfwayIsTakenBack() throws {
        try make("cur/1:2,", "cur/2:2,", ".Work/cur/3:2,")
        let failing = "strace -f -qq -o /dev/null -e trace=renameat2 -e inject=renameat2:error=ENOSPC:when=2"
        let outcome = try bob.shell("\(failing) mayfly move 1 2 Work")
        #expect(outcome.errors.contains("nothing was changed"))
        #expect(names == [".Work/cur/3:2,", "cur/1:2,", "cur/2:2,"])
    }
}
