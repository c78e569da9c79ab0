import Support

/// Mail to people who have no key.
@Suite struct PlaintextTests {
    let alice: User
    let bob: User

    init() throws { (alice, bob) = try User.pair(.withPassphrase) }

    @Test func clearMailLooksOrdinaryAndGoesToContactsToo() throws {
        let options = ["--clear", "--cc", "alice", "--bcc", "lee@example.net", "--from", "bob@work.example"]
        let outcome = try bob.run(["write", "kim@example.net"] + options, input: "Noon.".bytes)
        #expect(
            outcome.errors.lines.map(\.words).filter { $0.contains("clear") }.map(\.last) == [
                "kim@example.net", "<alice@example.org>", "(Bcc)",
            ])
        let sent = try bob.takeSent()
        #expect(sent.only?.arguments.suffix(3) == ["kim@example.net", "alice@example.org", "lee@example.net"])
        #expect(sent[0].mail.text.hasPrefix("From: Bob <bob@work.example>\n"))
        #expect(sent[0].mail.text.contains(/Message-ID: <\w+@work.example>/))
        #expect(sent[0].mail.text.hasSuffix("\nNoon.\n"))
        #expect(!sent[0].mail.text.contains(/(?i)mayfly|lee@/))
        #expect(
            try bob.attempt("write", "alcie", "--clear", input: "Noon.".bytes).errors.contains("did you mean 'alice'"))
        #expect(try bob.attempt("write", "alice", "--clear", "--burn", input: "Noon.".bytes).status == 64)
    }

    @Test func aStarNeverCoversAContactNorDoesADraftAskForPlaintext() throws {
        try bob.configure("allow-clear = *\n")
        try bob.run("write", "alice", "kim@example.net", input: "Noon.".bytes)
        #expect(try bob.takeSent().map { $0.mail.text.contains("Noon") } == [false, true])
        #expect(try bob.attempt("write", "alice+x@example.org", input: "Noon.".bytes).status == 67)
        #expect(
            try bob.attempt("sendmail", "-t", input: bob.draft(to: alice, fields: "X-Mayfly: clear\n")).status == 65)
        try bob.run("contact", "import", input: alice.run("key", "revoke", "--yes").bytes)
        #expect(try bob.attempt("write", "alice@example.org", "--yes", input: "Noon.".bytes).status == 67)
        #expect(try bob.takeSent().isEmpty)
    }

    @Test func whileLockedOnlyClearAndListedLocalNamesGo() throws {
        try bob.configure("allow-clear = *, root, kim@example.net\nsent = ~/Maildir/.Sent\n")
        try bob.run("lock")
        for names in [["kim@example.net"], ["root", "lee@example.net"], ["daemon"], ["--clear", "alice"]] {
            #expect(try bob.attempt(["sendmail"] + names, input: ordinary()).status == 77)
        }
        #expect(try bob.attempt("write", "kim@example.net", input: "Noon.".bytes).status == 77)
        #expect(try bob.takeSent().isEmpty)
        try bob.run("sendmail", "root", input: ordinary())
        try bob.run("sendmail", "--clear", "-t", input: bob.draft(to: alice))
        try bob.run("write", "--clear", "kim@example.net", input: "Noon.".bytes)
        let sent = try bob.takeSent()
        #expect(sent.map(\.arguments.last) == ["root", "alice@example.org", "kim@example.net"])
        #expect(sent[1].mail.text.contains(/Message-ID: <\w+@example.org>/))
        #expect(bob.mailFiles.count == 3)
        #expect(files(under: bob.maildir, holding: "Noon") == [])
    }

    @Test func onATerminalItAsksFirstAndShowsHowItGoes() throws {
        let command = "EDITOR='touch opened; sed -i \\$aNoon.' mayfly write alice kim@example.net"
        let terminal = try Tmux(bob, "\(command); echo status $?; \(command)")
        try terminal.wait(for: "No key for kim@example.net. Write in the clear?")
        try terminal.press("Enter")
        try terminal.wait(for: "status 67")
        #expect(try eventually { try terminal.screen().ranges(of: "in the clear?").count == 2 })
        #expect(!Files.exists("\(bob.home)/opened"))
        try terminal.type("y")
        let screen = try terminal.wait(for: "send, edit")
        #expect(screen.contains("burning  Alice <alice@example.org>\nclear    kim@example.net"))
        #expect(try bob.takeSent().isEmpty)
        try terminal.press("Enter")
        try terminal.wait(for: "ended with 0")
        #expect(try bob.takeSent().map { $0.mail.text.contains("Noon") } == [false, true])
    }

    @Test func aNearMissListsCandidatesButNoImpostor() throws {
        for from in ["Alina Roth <alina@example.net>", "Alice <thief@example.net>"] {
            try bob.receive("From: \(from)\nSubject: Hello\n\nHello.\n".bytes)
        }
        let errors = try bob.attempt("write", "ali", input: "Noon.".bytes).errors
        #expect(errors.contains("did you mean Alice <alice@example.org> or Alina Roth <alina@example.net>?"))
        #expect(try !bob.shell("echo Noon | mayfly write ali 2>log; cat log").text.contains("Alina"))
    }
}
