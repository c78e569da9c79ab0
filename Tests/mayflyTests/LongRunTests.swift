import Support

/// Commands that are still running when the vault is locked, its keys change, or it is away.
@Suite struct LongRunTests {
    let alice: User
    let bob: User
    var log: String { "\(bob.scratch.memory)/log" }
    var queue: [String] { files(under: "\(bob.home)/Queue/new") }

    init() throws { (alice, bob) = try User.pair(.withPassphrase) }

    func watch(_ arguments: String) throws -> Subprocess {
        let watcher = try Subprocess(
            Subprocess.shell("exec mayfly bridge --watch \(arguments) >\(log) 2>&1"), environment: bob.environment,
            descriptors: try Subprocess.silence(), folder: bob.home, detached: true)
        _ = hasSaid("0 failed")
        return watcher
    }

    func hasSaid(_ text: String) -> Bool { eventually { (try? contents(log).text.contains(text)) ?? false } }

    func drop(_ mail: Bytes, into folder: String) throws {
        try Files.move(put(mail, at: "\(bob.home)/\(folder)/tmp/1"), to: "\(bob.home)/\(folder)/new/1")
    }

    /// A letter to a subkey that Bob makes now.
    func letterAfterRotation() throws -> Bytes {
        try bob.run("key", "rotate")
        try alice.run("contact", "import", input: bob.run("key", "export").bytes)
        return try alice.letter(to: bob)
    }

    @Test(arguments: [false, true])
    func anOutgoingWatchSignsNothingWhileLocked(hasOwnPassphrase: Bool) throws {
        try Files.makeFolder("\(bob.home)/Drafts/new")
        if hasOwnPassphrase { try bob.run("lock") }
        let option = hasOwnPassphrase ? "--passphrase-file \(bob.passphraseFile)" : ""
        let watcher = try watch("--outgoing --move Drafts Queue \(option)")
        defer { watcher.end() }
        try drop(bob.draft(to: alice), into: "Drafts")
        try #require(eventually { files(under: "\(bob.home)/Drafts/new").isEmpty })
        try bob.run("lock")
        try drop(bob.draft(to: alice), into: "Drafts")
        try #require(hasSaid("locked"))
        #expect(queue.count == 1)
        try bob.run("unlock", "--passphrase-file", bob.passphraseFile)
        #expect(eventually { queue.count == 2 })
    }

    @Test func aWatchWaitsForAVaultThatIsAway() throws {
        try Files.makeFolder("\(bob.maildir)/new")
        let watcher = try watch("Maildir")
        defer { watcher.end() }
        let (vault, away) = ("\(bob.home)/.local/share/mayfly", "\(bob.home)/away")
        try Files.move(vault, to: away)
        try drop(ordinary(), into: "Maildir")
        try #require(hasSaid("no vault"))
        try Files.move(away, to: vault)
        #expect(eventually { files(under: bob.maildir, holding: "lantern").isEmpty })
    }

    @Test func aMountOpensMailToANewSubkey() throws {
        let reader = "echo ready; until ls {}/new/* 2>/dev/null; do sleep 0.1; done; grep -h Status {}/new/*"
        let terminal = try Tmux(bob, "mayfly mount --with '\(reader)'")
        try terminal.wait(for: "ready")
        try bob.receive(letterAfterRotation())
        #expect(try terminal.wait(for: "ended with").contains("X-Mayfly-Status: verified"))
    }

    @Test func theInboxOpensMailToANewSubkey() throws {
        let terminal = try Tmux(bob, "mayfly view")
        try terminal.wait(for: "No mail here")
        try bob.receive(letterAfterRotation())
        #expect(try terminal.wait(for: "1 unread").contains("verified"))
    }

    @Test func aMountEndsWithTheUnlockTimeAndSealsWhatWasSaved() throws {
        try bob.run("unlock", "--for", "4s", "--passphrase-file", bob.passphraseFile)
        let outcome = try bob.attempt("mount", "--with", "echo Subject: saved >~/a; sleep 60")
        #expect(outcome.status == 77)
        #expect(try bob.listing("--passphrase-file", bob.passphraseFile).map(\.subject.string) == ["saved"])
    }
}
