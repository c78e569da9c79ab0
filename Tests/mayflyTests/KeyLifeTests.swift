import Support

@Suite struct KeyLifeTests {
    let alice: User
    let bob: User

    init() throws { (alice, bob) = try User.pair(ticketed: true) }

    @Test func rotatingKeepsOldMailUntilItsSubkeyIsForgotten() throws {
        let old = try bob.receive(alice.letter(to: bob, options: "--keep"))
        try bob.run("backup", "backup", "--passphrase-file", bob.passphraseFile)
        #expect(try bob.run("status", "--json").json.backup.string == "current")
        try bob.run("key", "rotate")
        #expect(try bob.run("status").text.contains("stale"))
        try alice.run("filter", input: bob.letter(to: alice))
        let new = try bob.receive(alice.letter(to: bob))
        let subkeys = try bob.run("key", "show", "--json").json.subkeys.items.compactMap(\.fingerprint.string)
        let asked = try bob.attempt("key", "forget", subkeys[0])
        #expect(asked.status == 64)
        #expect(asked.text.contains(old))
        #expect(!asked.text.contains(new))
        #expect(try bob.attempt("verify", old).status == 0)
        #expect(try bob.attempt("key", "forget", "--yes", subkeys[1]).status == 65)
        try bob.run("key", "forget", "--yes", subkeys[0])
        #expect(try bob.listing().map(\.status.string) == ["verified", "no-key"])
        try bob.run("key", "rotate")
        #expect(try bob.attempt("verify", new).status == 0)
    }

    @Test(slow) func theQRCodeScansAfterTwentyRotations() throws {
        for _ in 1...20 { try bob.run("key", "rotate") }
        try bob.run("key", "export", "--qr", "key.png")
        let carol = try User("Carol")
        try carol.run("contact", "import", "\(bob.home)/key.png")
        #expect(try bob.opened(carol.letter(to: bob)) == carol.draft(to: bob))
        let rows = try bob.run("key", "export", "--qr").text.lines.dropLast().flatMap { line in
            ["█▀", "█▄"].flatMap { light in
                Array(repeating: line.map { light.contains($0) ? "0 0 0 " : "1 1 1 " }.joined(), count: 3)
            }
        }
        try put(
            "P1 \(rows[0].count / 2) \(rows.count)\n" + rows.joined(separator: "\n"), at: "\(bob.home)/terminal.pbm")
        #expect(
            try bob.shell("zbarimg -q --raw --nodbus terminal.pbm").text
                == bob.shell("zbarimg -q --raw --nodbus key.png").checked().text)
    }

    @Test func aRevocationTravelsInLettersAndAnOlderCopyDoesNotUndoIt() throws {
        let older = try bob.run("key", "export").bytes
        #expect(try bob.attempt("key", "revoke").status == 64)
        try bob.run("key", "revoke", "--yes")
        #expect(try alice.run("filter", input: bob.letter(to: alice)).text.hasPrefix("X-Mayfly-Status: revoked"))
        try alice.run("contact", "import", input: older)
        #expect(try alice.attempt("seal", input: alice.draft(to: bob)).status == 67)
    }

    @Test func aBackupOpensArchivedMailOnANewMachineAndSyncRenewsTheTickets() throws {
        let archived = try bob.run("filter", input: ordinary()).bytes
        try bob.run("group", "set", "friends", "alice")
        try bob.run("text", "pair", "alice", alice.run("text", "pair", "bob").text)
        let backup = "\(bob.home)/backup"
        #expect(try bob.run("backup", backup, "--passphrase-file", bob.passphraseFile).errors.contains("ticket state"))
        #expect(try bob.attempt("backup", backup, "--passphrase-file", bob.passphraseFile).status == 64)
        let laptop = try User("Bob", .none)
        #expect(
            try laptop.attempt(
                "restore", backup, "--passphrase-file", put("wrong", at: "\(laptop.scratch.memory)/wrong")
            ).status == 77)
        let told = try laptop.run("restore", backup, "--passphrase-file", laptop.passphraseFile).errors
        #expect(["contact sync", "tickets = off", "pairing"].allSatisfy(told.contains))
        #expect(try laptop.opened(archived) == ordinary())
        #expect(try laptop.run("group", "list").text.contains("Alice"))
        #expect(try laptop.attempt("text", "seal", "alice", input: "hi".bytes).status == 67)
        #expect(
            try laptop.attempt("view", input: alice.letter(to: bob)).errors.contains("contact sync alice@example.org"))
        try laptop.run("contact", "sync", "--all")
        try alice.receive(#require(laptop.takeSent().only).mail)
        try laptop.receive(alice.letter(to: bob))
        try alice.receive(laptop.letter(to: alice, options: "--require-ticket"))
        #expect(try laptop.status(of: alice.letter(to: bob, options: "--require-ticket")) == "verified")
    }

    @Test func restoreAndWipeCountTheLossAndAsk() throws {
        try bob.run("backup", "backup", "--passphrase-file", bob.passphraseFile)
        for mail in [ordinary(), try alice.letter(to: bob)] { try bob.receive(mail) }
        let (before, restore) = (try bob.snapshot(), ["restore", "backup", "--passphrase-file", bob.passphraseFile])
        #expect(try bob.attempt(restore).errors.contains("lose 1 sealed message"))
        #expect(try bob.attempt("wipe").errors.contains("2 sealed messages"))
        #expect(try bob.snapshot() == before)
        try bob.run(restore + ["--yes"])
        #expect(try bob.listing().map(\.status.string) == ["no-key", "archived"])
        try bob.run("wipe", "--yes")
        #expect(files(under: "\(bob.home)/.local").isEmpty)
        #expect(try bob.attempt("list").status == 78)
        #expect(bob.mailFiles.count == 2)
    }

    @Test func tryingABackupLeavesTheStateOfAVaultThatWasMovedAside() throws {
        let letter = try alice.letter(to: bob)
        try bob.shell(
            """
            set -e; mayfly backup b --passphrase-file $1; mv .local/share aside
            mayfly restore b --no-passphrase --passphrase-file $1; rm -r .local/share; mv aside .local/share
            """, bob.passphraseFile
        ).checked()
        #expect(try bob.status(of: letter) == "verified")
    }

    @Test func withTicketsOffContactsStopUsingThem() throws {
        try bob.configure("tickets = off\n")
        try alice.receive(bob.letter(to: alice))
        #expect(try bob.run("verify", "--json", input: alice.letter(to: bob)).json.ticketed.bool == false)
    }

    @Test func aProtectedGnuPGKeyIsAdoptedAndAnotherKindIsExplained() throws {
        let (carol, dave) = (try User("Carol", .none), try User("Dave", .none))
        let fingerprint = try carol.makeGPGKey(primary: "nistp256", subkey: "nistp256", passphrase: "correct horse")
        let secret = try put(
            carol.gpg("--passphrase", "correct horse", "--armor", "--export-secret-keys").bytes,
            at: "\(carol.scratch.memory)/secret")
        let wrong = try put("wrong", at: "\(carol.scratch.memory)/wrong")
        #expect(try carol.attempt("init", "--from-key", secret, "--passphrase-file", wrong).status == 77)
        try carol.run("init", "--from-key", secret, "--passphrase-file", carol.passphraseFile)
        try carol.meet(bob)
        #expect(try carol.fingerprint() == fingerprint)
        #expect(try carol.status(of: bob.letter(to: carol)) == "verified")
        try dave.makeGPGKey()
        let refusal = try dave.attempt(
            "init", "--no-passphrase", "--from-key", "-", input: dave.gpg("--export-secret-keys").bytes)
        #expect(refusal.status == 65)
        #expect(refusal.errors.contains("GnuPG keyring"))
        #expect(!Files.exists("\(dave.home)/.local"))
    }
}
