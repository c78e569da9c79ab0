import Support

/// Accounts, against Dovecot, Cyrus and stand-ins. The other side is played in Python, which has an IMAP client.
@Suite struct SyncTests {
    static let folder = "\(repository)/Tests/imap"

    static func scenarios() throws -> [String] {
        try contents("\(folder)/scenarios.py").text.matches(of: /def (test_\w+)/).map { String($0.1) }
    }

    func play(_ arguments: String...) throws {
        let environment = ["PATH": "/usr/bin:/bin:/usr/sbin:/sbin", "MAYFLY_BINARY": binary]
        let outcome = try execute(
            ["python3", "-B", "\(Self.folder)/\(arguments[0])"] + arguments.dropFirst(), environment: environment)
        #expect(outcome.status == 0, "\(outcome.errors)")
    }

    @Test(arguments: try scenarios()) func aPersonMeetsWhatTheManualSays(scenario: String) throws {
        try play("scenarios.py", scenario)
    }

    static let all = "MOVE UIDPLUS CONDSTORE"
    static let servers =
        [
            ("dovecot.", ""), ("cyrus", all), ("dovecot/", all), ("cyrus", ""), ("dovecot.", "MOVE"),
            ("dovecot/", "CONDSTORE"), ("cyrus", "UIDPLUS"),
        ].prefix(isLongRun ? .max : 2)

    @Test(arguments: servers) func nothingIsLostDoubledOrAlteredWhereverASyncIsCut(server: String, hidden: String)
        throws
    {
        let seed = Int(Environment["MAYFLY_TEST_SEED"] ?? "") ?? 0
        try play("model.py", server, hidden, String(seed + server.count + hidden.count), isLongRun ? "12" : "1")
    }

    @Test func threeCommandsLeadToAnInboxThatFetches() throws {
        let bob = try User("Bob")
        var provider: Provider? = try Provider()
        let values = ["IMAPS", "SUBMISSION", "CERT", "PASSWORD"].map { provider?[$0] ?? "" }
        let keyring =
            "#!/bin/sh\nif [ $1 = store ]; then cat >\(bob.scratch.memory)/keyring; else cat \(bob.scratch.memory)/keyring; fi\n"
        try Files.setPermissions(try put(keyring, at: "\(bob.home)/bin/secret-tool"), 0o700)
        try provider?.receive(ordinary(subject: "First"))
        let terminal = try Tmux(
            bob,
            "mayfly setup account \(bob.address) --imap localhost:\(values[0]) --smtp localhost:\(values[1]) --ca-file \(values[2]) && mayfly view"
        )
        for (question, answer) in [("User name", "bob"), ("Password", values[3]), ("keyring?", "y")] {
            try terminal.wait(for: question)
            try terminal.type(answer)
        }
        try terminal.wait(for: "First")
        #expect(files(under: bob.home, holding: values[3]) == [])
        try provider?.receive(ordinary(subject: "Second"))
        try terminal.press("G")
        try terminal.wait(for: "Second")
        provider = nil
        try terminal.press("G")
        try terminal.wait(for: "offline")
    }
}
