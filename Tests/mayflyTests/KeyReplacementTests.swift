import Support

/// What `passwd` and `key rotate` take from someone who has an old vault or backup, and what they leave the owner.
@Suite struct KeyReplacementTests {
    let alice: User
    let bob: User

    init() throws { (alice, bob) = try User.pair(ticketed: true) }

    private func backUp(_ name: String = "backup") throws -> String {
        try bob.run("backup", name, "--passphrase-file", bob.passphraseFile)
        return "\(bob.home)/\(name)"
    }

    private func restore(_ backup: String, as user: User) throws -> Outcome {
        try user.run("restore", backup, "--yes", "--passphrase-file", user.passphraseFile, "--no-passphrase")
    }

    @Test func anOldVaultOpensNoTicketAfterPasswd() throws {
        try bob.shell("cp -r .local/share/mayfly old").checked()
        let before = try alice.letter(to: bob, options: "--require-ticket")
        try bob.setPassphrase()
        try alice.run("filter", input: bob.letter(to: alice))
        let after = try alice.letter(to: bob, options: "--require-ticket")
        #expect(try bob.status(of: before) == "verified")
        #expect(try bob.status(of: after) == "verified")
        #expect(try !bob.attempt("doctor").text.contains("damaged"))
        try bob.shell("mayfly lock; rm -r .local/share/mayfly; mv old .local/share/mayfly").checked()
        #expect(try !bob.attempt("open", "--stdout", input: before).text.contains("Noon"))
        #expect(try !bob.attempt("open", "--stdout", input: after).text.contains("Noon"))
    }

    @Test func passwdLeavesAnUnlockedVaultUnlockedAndALockedOneLocked() throws {
        let change = ["passwd", "--passphrase-file", bob.passphraseFile, "--new-passphrase-file", bob.passphraseFile]
        try bob.setPassphrase()
        try bob.run(change)
        #expect(try bob.attempt("contact", "list").status == 0)
        try bob.run("lock")
        try bob.run(change)
        #expect(try bob.attempt("contact", "list").status == 77)
    }

    @Test func passwdReplacesTheKeyOfTheIndex() throws {
        try bob.receive(ordinary())
        try bob.run("search", "lantern")
        let before = files(under: "\(bob.home)/.cache/mayfly")
        try bob.setPassphrase()
        #expect(try bob.run("search", "lantern").text.contains("Your order"))
        #expect(!before.isEmpty)
        #expect(Set(before).isDisjoint(with: files(under: "\(bob.home)/.cache/mayfly")))
    }

    @Test func anOldBackupOpensNoMailFromAfterARotation() throws {
        let (backup, thief) = (try backUp(), try User("Thief", .none))
        let before = try bob.run("filter", input: ordinary()).bytes
        try bob.run("key", "rotate")
        let after = try bob.run("filter", input: ordinary()).bytes
        _ = try restore(backup, as: thief)
        #expect(try thief.opened(before) == ordinary())
        #expect(try thief.status(of: after) != "archived")
        #expect(try bob.opened(before) == ordinary())
        #expect(try bob.opened(after) == ordinary())
    }

    @Test func aServersKeyFileWorksAfterRotationsAndANewBackupHoldsEveryKey() throws {
        let key = try put(try bob.run("key", "export", "--archive").text, at: "\(bob.home)/archive.asc")
        try bob.run("key", "rotate")
        let between = try bob.run("filter", input: ordinary()).bytes
        try bob.run("key", "rotate")
        let fromServer = try alice.run("filter", "--archive-key", key, input: ordinary()).bytes
        let moved = try User("Bob", .none)
        _ = try restore(try backUp(), as: moved)
        for user in [bob, moved] {
            #expect(try user.opened(between) == ordinary())
            #expect(try user.opened(fromServer) == ordinary())
        }
    }

    @Test func restoringAnOldBackupKeepsTheArchiveKeysMadeSince() throws {
        let backup = try backUp()
        try bob.run("key", "rotate")
        let (mail, key) = (try bob.receive(ordinary()), try bob.run("key", "export", "--archive").text)
        _ = try restore(backup, as: bob)
        #expect(try bob.opened(contents(mail)) == ordinary())
        #expect(try bob.run("key", "export", "--archive").text == key)
        #expect(try bob.run("status", "--json").json.backup.string == "stale")
    }

    @Test func restoringOverALockedVaultSaysThatAnArchiveKeyIsMissing() throws {
        let backup = try backUp()
        try bob.run("key", "rotate")
        try bob.setPassphrase()
        try bob.run("lock")
        let asked = try bob.attempt("restore", backup, "--passphrase-file", bob.passphraseFile)
        #expect(asked.status == 64)
        #expect(asked.errors.contains("lacks the key that your newest mail is sealed to"))
    }
}
