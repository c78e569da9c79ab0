import Support

/// What a gpg that misbehaves, or a worker that dies, can do to mayfly.
@Suite struct ConfinedGnuPGTests {
    let bob: User
    let mail: Bytes

    init() throws {
        bob = try User("Bob")
        try bob.gpg("--import", input: bob.run("key", "export").bytes)
        mail = try bob.pgpMIME("\nNoon at the bridge.\n", to: bob.address, signed: false)
    }

    /// Has the first gpg that decrypts in each home run `script`, leave its output there, and hang.
    func stallFirstDecryption(running script: String = ":") throws {
        try bob.replaceGPG(
            with: """
                case "$*" in *--decrypt*) [ -e "$GNUPGHOME/stalled" ] || {
                    { echo $$; \(script); } >"$GNUPGHOME/report" 2>&1
                    mv "$GNUPGHOME/report" "$GNUPGHOME/stalled"
                    exec sleep 60
                } esac
                gpg "$@"
                """)
    }

    /// Waits for gpg to hang. The worker's ID is that of its group.
    func awaitStall() throws -> (worker: Int32, report: [String]) {
        var path: String?
        _ = eventually {
            path = files(under: bob.viewRoot).first { $0.hasSuffix("/stalled") }
            return path != nil
        }
        let lines = try contents(try #require(path)).text.trimmed.lines
        let gpg = try #require(lines.first.flatMap { Int32($0) })
        let worker = getpgid(gpg)
        try #require(try programs(inGroup: worker).contains("mayfly-gnupg"))
        return (worker, Array(lines.dropFirst()))
    }

    func programs(inGroup group: Int32) throws -> [String] {
        let script = "ps -e -o pgid=,stat=,comm= | awk -v group=\"$1\" '$1 == group && $2 !~ /^Z/ { print $3 }'"
        return try bob.shell(script, String(group)).text.words
    }

    /// What a taken-over gpg prints when it runs this Python program.
    func report(of program: String) throws -> [String] {
        let path = try put(program, at: "\(bob.home)/bin/intruder.py")
        try stallFirstDecryption(running: "/usr/bin/python3 -I -S \(path)")
        let mayfly = try bob.start("verify", try put(mail, at: "\(bob.home)/mail"))
        defer { mayfly.end() }
        return try awaitStall().report
    }

    @Test func aTakenOverGPGReachesNeitherVaultKeyringDiskNorNetwork() throws {
        let said = try report(of: Intruder(against: bob).program)
        #expect(said == [Intruder.report([])])
    }

    @Test(.enabled("this kernel's Landlock does not cover sockets") { try SandboxSupport.probe().landlockVersion >= 9 })
    func aTakenOverGPGReachesNoSocketOutsideItsHome() throws {
        let path = "\(bob.scratch.memory)/socket"
        let python = "import socket, time; s = socket.socket(socket.AF_UNIX)"
        let listener = try Subprocess([
            "/usr/bin/python3", "-I", "-S", "-c", "\(python); s.bind('\(path)'); s.listen(); time.sleep(60)",
        ])
        defer { listener.end() }
        let probe = "\(python); print(s.connect_ex('\(path)'))"
        try #require(try eventually { try bob.shell("/usr/bin/python3 -I -S -c \"$1\"", probe).text == "0\n" })
        #expect(try report(of: probe) == [String(EACCES)])
    }

    @Test func aWorkerKilledInMidMessageFailsThatOneAndLosesNothing() throws {
        let paths = try [mail, mail].map(bob.receive)
        let stored = try paths.map(contents)
        try stallFirstDecryption()
        var stalled: Int32?
        let listing = try Threads.run {
            stalled = try? awaitStall().worker
            if let stalled { kill(stalled, SIGKILL) }
        } during: {
            try bob.listing()
        }
        let worker = try #require(stalled)
        #expect(listing.compactMap(\.status.string).sorted() == ["damaged", "unsigned"])
        #expect(try eventually { try programs(inGroup: worker).isEmpty })
        #expect(try paths.map(contents) == stored)
        try bob.replaceGPG(with: "gpg \"$@\"")
        #expect(try bob.listing().map(\.status.string) == ["unsigned", "unsigned"])
    }

    @Test func aWorkerKilledBetweenRequestsCostsNothing() throws {
        let fingerprint = try bob.makeGPGKey(userID: "old@example.org")
        let old = try bob.pgpMIME("\nNoon at the bridge.\n", to: fingerprint, signed: false)
        // mayfly itself runs the gpg that asks the user's keyring, and its worker is idle meanwhile.
        try bob.replaceGPG(
            with: """
                case "$*" in *--unwrap*)
                    worker=$(pgrep -P $PPID -x mayfly-gnupg) && kill -9 $worker || exit
                    until ps -o nlwp=,stat= -p $worker | grep -q ' 1 Z'; do sleep 0.01; done
                esac
                gpg "$@"
                """)
        #expect(try bob.run("view", input: old).text.contains("Noon"))
    }

    @Test(arguments: ["kill -9 $1", "kill -STOP $1; mayfly lock"])
    func nothingOutlivesMayflyOrItsLock(script: String) throws {
        try stallFirstDecryption()
        let mayfly = try bob.start("verify", try put(mail, at: "\(bob.home)/mail"))
        defer {
            kill(mayfly.id, SIGKILL)
            mayfly.end()
        }
        let worker = try awaitStall().worker
        try #require(try programs(inGroup: worker).contains("gpg-agent"))
        try bob.shell(script, String(mayfly.id)).checked()
        #expect(try eventually { try programs(inGroup: worker).isEmpty })
        #expect(eventually { bob.views.isEmpty })
    }
}

@Suite struct GnuPGWorkerTests {
    static var hasMountNamespaces: Bool {
        (try? execute(["unshare", "--map-root-user", "--mount", "true"], environment: Environment.all))?.status == 0
    }

    @Test(.enabled(if: hasMountNamespaces, "needs a mount namespace"))
    func theAgentsSocketIsInItsHomeEvenWhereTheUserHasARuntimeFolder() throws {
        let bob = try User("Bob", .none)
        try bob.replaceGPG(
            with: """
                gpg "$@" || exit
                case "$*" in *--quick-gen*) [ -S "$GNUPGHOME/S.gpg-agent" ] || rm "$GNUPGHOME/pubring.kbx"; esac
                """)
        let script = """
            set -e; mount -t tmpfs none /run; mkdir -p /run/user; mkdir -m 700 /run/user/0 /run/user/0/gnupg
            mayfly init --no-passphrase --email bob@example.org >/dev/null; ls /run/user/0/gnupg
            """
        #expect(try bob.shell("unshare --map-root-user --mount sh -c \"$1\"", script).checked().text == "")
    }

    @Test(arguments: [("mayfly", "libgpgme"), ("mayfly-gnupg", "libcrypto")])
    func eachProgramDoesWithoutTheOthersLibraries(program: String, library: String) throws {
        let path = "\(Files.parent(of: binary))/\(program)"
        let libraries = try execute(["ldd", path], environment: Environment.all).checked().text
        #expect(!libraries.contains(library))
    }
}
