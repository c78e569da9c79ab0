import Support

@Suite struct AccountTests {
    let bob: User

    init() throws {
        bob = try User("Bob", .none)
        bob.environment["MAYFLY_TRANSPORT"] = nil
    }

    /// The quotes and the backslash must reach the shell through both programs' settings.
    @Test(arguments: ["password", "token"])
    func fromAnEmptyHomeToMailReadAndAnswered(login: String) throws {
        let provider = try Provider()
        try provider.receive(ordinary().replacing("shop@example.net", "carol@example.net"))
        try provider.receive(ordinary(), in: "[Gmail].All Mail")
        try put(provider[login.uppercased()] + "\n", at: "\(bob.scratch.memory)/my secret")
        try bob.run("init", "--email", bob.address, "--no-passphrase")
        let terminal = try Tmux(bob, "mayfly setup account \(bob.address) --ca-file \(provider["CERT"])", columns: 200)
        for (question, answer) in [
            ("IMAP server [imap.example.org:993]", "localhost:" + provider["IMAPS"]), ("SMTP server", "no such"),
            ("is not a server", "localhost:" + provider["SUBMISSION"]), ("User name [bob@example.org]", ""),
            ("password or oauth2", login == "token" ? "o" : ""), ("prints the \(login)", "hunter2"),
            ("never give the password", "cat \"\(bob.scratch.memory)\"/my\\ secret"), ("Write 5 new files?", "y"),
        ] {
            try terminal.wait(for: question)
            try terminal.type(answer)
        }
        try terminal.wait(for: "ended with 0")

        _ = try bob.shell("mbsync -a")
        let unit = try contents("\(bob.home)/.config/systemd/user/mayfly-sync.service").text
        let sync = String(try #require(unit.firstMatch(of: /ExecStart=(.*) -a/)).1) + " -a -Tz\""
        try bob.shell(sync).checked()
        let name = try #require(bob.listing().only?.name.string)
        #expect(try bob.run("view", name).text.contains("One lantern"))
        try bob.run("reply", "--clear", "--yes", name, input: "Thank you kindly.\n".bytes)
        #expect(files(under: "\(provider["MAIL"])/carol/new", holding: "Thank you kindly.").count == 1)
        try bob.shell(sync).checked()
        #expect(try provider.messages().filter { $0.text.contains("Thank you kindly.") }.map(\.folder) == ["Sent"])
        #expect(try provider.messages().filter { $0.folder == "INBOX" }.map(\.flags) == ["RS"])
        for secret in ["lantern", "kindly", "hunter2", provider[login.uppercased()]] {
            #expect(files(under: bob.home, holding: secret) == [])
        }
        #expect(
            try bob.attempt("doctor", "--json").json.items.filter {
                ["sent", "confine", "permissions"].contains($0.check.string)
            }.map(\.level.string) == ["ok", "ok", "ok"])
    }

    @Test func nothingIsWrittenWithoutConsentAndNoFileIsEverChanged() throws {
        let empty = try bob.snapshot()
        let unconfirmed = try bob.attempt("setup", "account", "bob@icloud.com")
        #expect(unconfirmed.status == 64)
        #expect(unconfirmed.text.contains("Host imap.mail.me.com"))
        #expect(try bob.snapshot() == empty)

        try put("mine\n", at: "\(bob.home)/.mbsyncrc")
        try put("mine too\n", at: "\(bob.home)/.config/msmtp/config")
        try bob.configure("transport = my-mailer\n")
        let before = try bob.snapshot()
        let outcome = try bob.attempt("setup", "account", bob.address, "--yes")
        #expect(outcome.status == 78)

        #expect(!outcome.text.contains("transport = msmtp"))
        #expect(outcome.text.contains("bridge --for-sync"))
        let added = try bob.snapshot().filter { before[$0.key] != $0.value }.keys.map(Files.name).sorted()
        #expect(added == ["mayfly-sync.service", "mayfly-sync.timer"])
    }

    @Test func mailThatIsHereAlreadyIsNotOfferedToTheProvider() throws {
        try put(ordinary(), at: "\(bob.maildir)/cur/1:2,S")
        let before = try bob.snapshot()
        #expect(try bob.attempt("setup", "account", bob.address, "--yes").errors.contains("would upload"))
        #expect(try bob.snapshot() == before)
    }

    @Test func aPathStaysTextInAUnit() throws {

        #expect(try bob.run("setup", "systemd", "--maildir", "100%h${x}").text.contains("/100%%h$${x}'"))
    }

    @Test func aSecondRunFindsNothingToDo() throws {
        try bob.run(
            "setup", "account", bob.address, "--yes", "--smtp", "mail.example.org:465", "--imap", "mail.example.org:143"
        )
        let written = try bob.snapshot()
        #expect(written["\(bob.home)/.msmtprc"]?.text.contains("\ntls_starttls off\n") == true)
        #expect(written["\(bob.home)/.mbsyncrc"]?.text.contains("\nSSLType STARTTLS\n") == true)
        try bob.run("setup", "account", bob.address, "--smtp", "mail.example.org:465", "--imap", "mail.example.org:143")
        #expect(try bob.snapshot() == written)
    }

    @Test(arguments: [
        ["bob"], ["Bob <bob@example.org>"], ["bob@example.org", "--imap", "imaps://example.org"],
        ["bob@example.org", "--smtp", "example.org:99999"],
        ["bob@example.org", "--imap", ""], ["bob@example.org", "--user", "bob\nTunnel sh"],
        ["bob@example.org", "--password-command", "hunter2"],
        ["bob@example.org", "--password-command", "true", "--token-command", "true"],
    ])
    func aBadAnswerIsRefused(arguments: [String]) throws {
        let empty = try bob.snapshot()
        let outcome = try bob.attempt(["setup", "account", "--yes"] + arguments)
        #expect(outcome.status == 64)
        #expect(!outcome.errors.contains("hunter2"))
        #expect(try bob.snapshot() == empty)
    }
}
