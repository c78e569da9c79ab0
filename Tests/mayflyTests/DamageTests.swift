import Support

@Suite struct DamageTests {
    enum Damage: CaseIterable {
        case zeroedPage, cutShort, notADatabase, noVersion, laterVersion, readOnlyMark, alteredRecord

        func apply(to file: inout Bytes) {
            switch self {
            case .zeroedPage: file.replaceSubrange(4096..<8192, with: Bytes(zeros: 4096))
            case .cutShort: file.removeLast(file.count - 4096)
            case .notADatabase: file[0] = 0
            case .noVersion: file[63] = 0
            case .laterVersion: file[63] = 9
            case .readOnlyMark: file[18] = 9
            // A long record ends before its last page does.
            case .alteredRecord: file[file.lastIndex { $0 != 0 } ?? 0] ^= 1
            }
        }
    }

    let alice: User
    let bob: User
    let restore: [String]

    var vaultFile: String { "\(bob.home)/.local/share/mayfly/vault.db" }
    var setAside: [String] { files(under: "\(bob.home)/.local").filter { $0.contains(".aside-") } }

    init() throws {
        (alice, bob) = try User.pair(ticketed: true)
        try bob.run("backup", "backup", "--passphrase-file", bob.passphraseFile)
        restore = ["restore", "backup", "--yes", "--no-passphrase", "--passphrase-file", bob.passphraseFile]
    }

    func stateFile() throws -> String { try #require(files(under: bob.state).first { $0.hasSuffix(".db") }) }

    /// The checks that find a problem, but for those of the machine.
    func problems(running prefix: String = "") throws -> [String] {
        let findings = try bob.shell("\(prefix) mayfly doctor --json").json.items
        return findings.filter { $0.level.string == "problem" }.compactMap(\.check.string).filter { $0 != "swap" }
    }

    @discardableResult
    func inflict(_ damage: Damage, on path: String) throws -> Bytes {
        var file = try contents(path)
        damage.apply(to: &file)
        try put(file, at: path)
        return file
    }

    @Test func doctorTriesEverythingAndChangesNothing() throws {
        let before = try bob.snapshot()
        #expect(try bob.attempt("doctor").text.contains("mail that is sealed to you opens"))
        #expect(try bob.snapshot() == before)
    }

    @Test(arguments: [false, true])
    func doctorFindsEachDamageAndRestoreSetsTheFileAside(inState: Bool) throws {
        let archived = try bob.run("filter", input: ordinary()).bytes
        let sound = try bob.snapshot().filter { $0.key.contains("/.local/") }
        let path = inState ? try stateFile() : vaultFile
        var random = Seeded(inState ? 1 : 0)
        for damage in Damage.allCases.shuffled(using: &random).prefix(isLongRun ? .max : 3) {
            try FileManager.default.removeItem(atPath: "\(bob.home)/.local")
            for (path, bytes) in sound { try put(bytes, at: path) }
            let damaged = try inflict(damage, on: path)
            #expect(try problems().contains("vault"), "\(damage)")
            try bob.run(restore)
            #expect(try bob.opened(archived) == ordinary(), "\(damage)")
            #expect(try setAside.contains { try $0.hasPrefix(path) && contents($0) == damaged }, "\(damage)")
        }
    }

    @Test func doctorFindsTicketStateThatIsGone() throws {
        try put("", at: try stateFile())
        #expect(try problems() == ["vault"])
    }

    @Test func whatIsSetAsideIsMentionedAndGoesWithAForgottenSubkeyOrAWipe() throws {
        try inflict(.zeroedPage, on: vaultFile)
        try bob.run(restore)
        #expect(try bob.attempt("doctor").text.contains("aside"))
        #expect(try problems() == [])
        try bob.run("key", "rotate")
        let old = try #require(bob.run("key", "show", "--json").json.subkeys.items.first?.fingerprint.string)
        try bob.run("key", "forget", "--yes", old)
        #expect(setAside == [])
        try inflict(.zeroedPage, on: vaultFile)
        try bob.run(restore)
        try #require(!setAside.isEmpty)
        try bob.run("wipe", "--yes")
        #expect(files(under: "\(bob.home)/.local") == [])
    }

    @Test func aRestoreThatIsKilledAtAnyRenameKeepsAVaultAndTheOldFile() throws {
        try bob.run("contact", "block", "alice")
        try inflict(.cutShort, on: try stateFile())
        let old = try contents(vaultFile)
        for call in ["rename,renameat", "renameat2"] {
            let killer = "strace -qq -o /dev/null -e inject=\(call):signal=KILL mayfly"
            #expect(try bob.shell("\(killer) \(restore.joined(separator: " "))").status != 0)
            #expect(Files.exists(vaultFile))
        }
        try bob.run(restore)
        #expect(try setAside.contains { try contents($0) == old })
        #expect(try bob.run("contact", "list").text.contains("blocked"))
    }

    @Test func aRestoreKeepsRevocationsAndBlocksAndSetsNothingSoundAside() throws {
        try bob.run("contact", "import", input: alice.run("key", "revoke", "--yes").bytes)
        try bob.run("contact", "block", "alice")
        try bob.run("key", "revoke", "--yes")
        try bob.run(restore)
        let shown = try bob.run("contact", "show", "--json", "alice").json
        #expect(shown.usable.bool == false)
        #expect(shown.blocked.bool == true)
        #expect(try bob.run("key", "show", "--json").json.revoked.bool == true)
        #expect(setAside == [])
    }

    @Test func aChangeToContactsOrGroupsMakesTheBackupStale() throws {
        for change in [["contact", "edit", "alice", "--keep"], ["group", "set", "team", "alice"]] {
            try bob.run(change)
            #expect(try bob.run("status", "--json").json.backup.string == "stale")
            try bob.run(restore)
            #expect(try bob.run("status", "--json").json.backup.string == "current")
        }
    }

    @Test func aSubkeyFromAClockThatWasAheadIsRevokedBeforeItCanBeForgotten() throws {
        func subkeys() throws -> [Parsed] { try bob.run("key", "show", "--json").json.subkeys.items }
        let later = "faketime '+3 days' mayfly"
        // A preloaded library does not reach the confined gpg.
        try bob.replaceGPG(with: "gpg --faked-system-time \(Clock.now + 2 * 86400 - 60) \"$@\"")
        try bob.shell("faketime '+2 days' mayfly key rotate").checked()
        try bob.replaceGPG(with: "gpg \"$@\"")
        let early = try #require(subkeys().last?.fingerprint.string)
        #expect(try subkeys().map(\.state.string) == ["old", "future"])
        #expect(try problems() == ["keys"])
        #expect(try bob.attempt("key", "forget", "--yes", early).status == 65)
        try bob.run("key", "rotate")
        try bob.run("key", "forget", "--yes", early)
        try alice.receive(bob.letter(to: alice))
        let letter = try alice.shell("\(later) seal", input: alice.draft(to: bob)).checked().bytes
        #expect(try bob.shell("\(later) verify", input: letter).text.hasPrefix("verified"))
    }

    @Test func aMissingAgentIsAMissingProgram() throws {
        let carol = try User("Carol", .none)
        try carol.gpg("--import", input: bob.run("key", "export").bytes)
        let mail = try carol.pgpMIME("\nhello\n", to: bob.address, signed: false)
        let script = "#!/bin/sh\n/usr/bin/gpgconf \"$@\" | sed 's,^bindir:.*,bindir:/nowhere,'\n"
        try Files.setPermissions(try put(script, at: "\(bob.home)/bin/gpgconf"), 0o700)
        #expect(try bob.attempt("view", input: mail).status == 69)
        #expect(try problems() == ["programs"])
    }

    @Test func anAgentThatDoesNotStartIsNotAMissingKey() throws {
        let carol = try User("Carol", .none)
        try carol.gpg("--import", input: bob.run("key", "export").bytes)
        let mail = try carol.pgpMIME("\nhello\n", to: bob.address, signed: false)
        let gpg = try put("#!/bin/sh\nexec /usr/bin/gpg --no-autostart \"$@\"\n", at: "\(bob.home)/bin/gpg")
        let gpgconf = "#!/bin/sh\n/usr/bin/gpgconf \"$@\" | sed 's,:/usr/bin/gpg$,:\(gpg),'\n"
        for path in [gpg, try put(gpgconf, at: "\(bob.home)/bin/gpgconf")] { try Files.setPermissions(path, 0o700) }
        #expect(try bob.attempt("view", input: mail).status == 75)
        #expect(try problems() == ["keys"])
    }
}
