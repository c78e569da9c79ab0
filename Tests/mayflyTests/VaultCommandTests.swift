import Support

@Suite struct VaultCommandTests {
    @Test func damagedTicketStateIsMendedWithoutARestore() throws {
        let bob = try User("Bob")
        let state = try #require(files(under: bob.state).first { $0.hasSuffix(".db") })
        try put(String(repeating: "junk", count: 2000), at: state)
        #expect(try bob.attempt("doctor").text.contains("remove \(state)"))
    }

    @Test func initRefusesToOverwriteAndKeepsItsFilesPrivateAndMute() throws {
        let bob = try User("Bob", .withPassphrase)
        let before = try bob.snapshot()
        #expect(try bob.attempt("init", "--no-passphrase").status == 65)
        #expect(try bob.snapshot() == before)
        for path in files(under: "\(bob.home)/.local") {
            #expect(FileInfo(path)?.permissions == 0o600)
            #expect(FileInfo(Files.parent(of: path))?.permissions == 0o700)
        }
        #expect(Files.exists("\(bob.state)/CACHEDIR.TAG"))
        for secret in [bob.address, try bob.fingerprint()] { #expect(files(under: bob.home, holding: secret).isEmpty) }
        #expect(bob.views.isEmpty)
        #expect(!Files.exists("\(bob.home)/.gnupg"))
    }

    @Test func anAnonymousIdentityCanWriteAndBeWrittenTo() throws {
        let (ghost, bob) = (try User("Ghost", .none), try User("Bob"))
        #expect(try ghost.attempt("init").status == 64)
        #expect(try ghost.attempt("status").status == 78)
        try ghost.run("init", "--no-passphrase")
        try ghost.meet(bob)
        #expect(try bob.status(of: ghost.run("seal", "--to", "bob", input: "hello".bytes).bytes) == "verified")
        #expect(try ghost.opened(bob.run("seal", "--to", ghost.fingerprint(), input: "hi".bytes).bytes).text == "hi")
    }

    @Test func lockingUnlockingAndChangingThePassphrase() throws {
        let bob = try User("Bob", .withPassphrase)
        #expect(try bob.shell("env -i HOME=\"$HOME\" \"$1\" status --json", binary).json.locked.bool == false)
        try bob.run("unlock")
        try bob.run("lock")
        let refusal = try bob.attempt("key", "export")
        #expect(refusal.status == 77)
        #expect(refusal.errors.contains("the vault is locked"))
        #expect(refusal.bytes.isEmpty)
        let new = try put("\u{FEFF}battery staple\r\n", at: "\(bob.scratch.memory)/new")
        try bob.run("passwd", "--passphrase-file", bob.passphraseFile, "--new-passphrase-file", new)
        #expect(try bob.attempt("unlock", "--passphrase-file", bob.passphraseFile).status == 77)
        try bob.run("unlock", "--for", "1s", "--passphrase-file", put("battery staple", at: new))
        #expect(try eventually { try bob.run("status", "--json").json.locked.bool == true })
    }

    @Test func theSixthTryWaitsAndARightOneClearsTheCount() throws {
        let bob = try User("Bob", .withPassphrase)
        let wrong = try put("wrong", at: "\(bob.scratch.memory)/wrong")
        let tries = try (1...6).map { _ in try bob.attempt("unlock", "--passphrase-file", wrong) }
        #expect(tries.allSatisfy { $0.status == 77 })
        #expect(tries.prefix(5).allSatisfy { !$0.errors.contains("waiting") })
        #expect(try bob.run("unlock", "--passphrase-file", bob.passphraseFile).errors.contains("waiting"))
        #expect(try !bob.attempt("unlock", "--passphrase-file", wrong).errors.contains("waiting"))
    }

    @Test func withoutAKernelKeyringTheKeyWaitsOnTmpfs() throws {
        let bob = try User("Bob", .withPassphrase)
        try bob.run("lock")
        try bob.shell(
            "strace -qq -o /dev/null -e inject=add_key:error=ENOSYS mayfly unlock --passphrase-file \"$1\"",
            bob.passphraseFile
        ).checked()
        #expect(try bob.run("status").text.contains("a file on tmpfs"))
        #expect(try bob.attempt("key", "export").status == 0)
        try bob.run("lock")
        #expect(try bob.attempt("key", "export").status == 77)
    }

    @Test func lockFailsWhileTheKeyIsInAKeyringOutOfReach() throws {
        let bob = try User("Bob", .withPassphrase)
        let sandboxed = "strace -qq -o /dev/null -e inject=keyctl,add_key:error=EPERM mayfly"
        let refused = try bob.shell("\(sandboxed) lock")
        #expect(refused.status == 75)
        #expect(refused.errors.contains("may still be unlocked"))
        #expect(try bob.shell("\(sandboxed) doctor").text.contains("no kernel keyring"))
        // This vault has never been unlocked outside the sandbox.
        let inside = "\(sandboxed) --home other"
        try bob.shell(
            "\(inside) init --name Bob --passphrase-file \"$1\" && \(inside) lock && \(inside) lock", bob.passphraseFile
        ).checked()
        #expect(try bob.attempt("--home", "other", "key", "export").status == 77)
    }

    @Test func aTypedPassphraseIsNotEchoed() throws {
        let bob = try User("Bob", .none)
        let terminal = try Tmux(bob, "mayfly init --name Bob")
        for prompt in ["New passphrase", "Again"] {
            try terminal.wait(for: prompt)
            try terminal.type("correct horse")
        }
        let screen = try terminal.wait(for: "ended with 0")
        #expect(!screen.contains("horse"))
        #expect(screen.contains("backup"))
        try bob.run("unlock", "--passphrase-file", bob.passphraseFile)
    }

    @Test func noCoreIsDumped() throws {
        let bob = try User("Bob")
        let trace = try bob.shell("ulimit -c unlimited 2>/dev/null; strace -qq -e trace=prctl,prlimit64 mayfly status")
            .errors
        #expect(trace.contains("PR_SET_DUMPABLE, SUID_DUMP_DISABLE) = 0"))
        #expect(trace.contains("RLIMIT_CORE, {rlim_cur=0, rlim_max=0}"))
    }
}
