import Support

@Suite struct DraftTests {
    let bob: User

    init() throws { bob = try User("Bob") }

    func resumed() throws -> String {
        try bob.run("write", "--resume")
        #expect(bob.mailFiles.allSatisfy { $0.contains("Sent/") })
        return try bob.takeOneSent().mail.text
    }

    @Test func aPostponedDraftIsSealedWhereTheLayoutHasDrafts() throws {
        try Files.makeFolder("\(bob.maildir)/INBOX/cur")
        try bob.run("write", "kim@example.net", "--clear", "--postpone", input: "Half done.".bytes)
        #expect(try bob.takeSent().isEmpty)
        #expect(bob.mailFiles.map { $0.hasPrefix("\(bob.maildir)/Drafts/cur/") } == [true])
        #expect(!Files.exists("\(bob.maildir)/cur"))
        #expect(files(under: bob.home, holding: "Half done") == [])
        #expect(try resumed().contains("Half done."))
    }

    /// Vim has not saved. The script has, and ends well on a hang-up, which must not send it.
    @Test(arguments: ["vim", "script", "review"])
    func aDraftSurvivesAHangUp(moment: String) throws {
        let waiting = "trap 'exit 0' HUP; echo Half done. >>\"$1\"; echo waiting; sleep 100 & wait"
        try put(moment == "review" ? "echo Half done. >>\"$1\"" : waiting, at: "\(bob.home)/editor")
        bob.environment["EDITOR"] = moment == "vim" ? "vim" : "sh editor"
        let terminal = try Tmux(bob, "mayfly write kim@example.net --clear \(moment == "script" ? "--yes" : "")")
        if moment == "vim" {
            try terminal.wait(for: "Subject:")
            try terminal.type("GoHalf done.")
        }
        try terminal.wait(for: ["vim": "Half done.", "script": "waiting"][moment] ?? "send, edit")
        try terminal.control("kill-server")
        #expect(eventually { bob.mailFiles.contains { $0.contains("/cur/") } && bob.views.isEmpty })
        #expect(try bob.takeSent().isEmpty)
        #expect(files(under: bob.maildir, holding: "Half done") == [])
        #expect(try resumed().contains("Half done."))
    }
}
