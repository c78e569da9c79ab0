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
        [("dovecot.", ""), ("dovecot/", all), ("cyrus", ""), ("cyrus", all)]
        + (isLongRun ? [("dovecot.", "MOVE"), ("dovecot/", "CONDSTORE"), ("cyrus", "UIDPLUS")] : [])

    @Test(arguments: servers) func nothingIsLostDoubledOrAlteredWhereverASyncIsCut(server: String, hidden: String)
        throws
    {
        let seed = Int(Environment["MAYFLY_TEST_SEED"] ?? "") ?? 0
        try play("model.py", server, hidden, String(seed + server.count + hidden.count), isLongRun ? "12" : "1")
    }
}
