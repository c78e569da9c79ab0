import Support

/// Kills a command, or fails one of its calls, at each write, sync, rename and unlink in turn.
@Suite struct FaultTests {
    static let calls = [
        "write", "pwrite64", "fsync", "fdatasync", "syncfs", "ftruncate", "rename", "renameat2", "unlink",
    ]
    static let faults = ["signal=KILL", "error=ENOSPC", "error=EIO"]

    let alice: User
    let bob: User

    init() throws { (alice, bob) = try User.pair(ticketed: true) }

    /// Runs `command` once for each fault, always from the same files, and then `check` with its outcome.
    /// - Parameter sample: how many faults the quick form takes, chosen by a fixed seed.
    func inject(
        into command: [String], as user: User, input: Bytes = [], sample: Int = .max, check: (Outcome) throws -> Void
    )
        throws
    {
        let (saved, log) = ("\(user.scratch.memory)/saved", "\(user.scratch.memory)/log")
        try user.shell("cp -a . \"$1\"", saved).checked()
        func trace(_ options: [String]) throws -> Outcome {
            try user.shell("find . -mindepth 1 -delete; cp -a \"$1\"/. .", saved).checked()
            // On one core there is one thread, so each call has the same number in every run.
            let strace = [
                "taskset", "-c", firstCore, "strace", "-qq", "-o", log, "-e",
                "trace=" + Self.calls.joined(separator: ","),
            ]
            return try execute(
                strace + options + [binary] + command, input: input, environment: user.environment, folder: user.home)
        }
        try trace([]).checked("with no fault")
        let made = try contents(log).text.lines.map { String($0.prefix { $0 != "(" }) }
        let points = Self.calls.flatMap { call in
            (0..<made.count { $0 == call }).flatMap { index in Self.faults.map { "\(call):\($0):when=\(index + 1)" } }
        }
        try #require(points.count >= 12)
        var random = Seeded(11)
        for point in points.shuffled(using: &random).prefix(isLongRun ? .max : sample) {
            let outcome = try trace(["-e", "inject=\(point)"])
            do { try check(outcome) } catch { Issue.record("after \(point), which gave \(outcome): \(error)") }
        }
    }

    var firstCore: String {
        let status = (try? contents("/proc/self/status").text.lines) ?? []
        return String(status.first { $0.hasPrefix("Cpus_allowed_list") }?.words[1].prefix(while: \.isNumber) ?? "0")
    }

    func demand(_ condition: Bool, _ what: String) throws {
        if !condition { throw UnexpectedFailure(description: what) }
    }

    @Test func deliver() throws {
        let letter = try alice.letter(to: bob)
        try inject(into: ["deliver"], as: bob, input: letter, sample: 12) { outcome in
            let statuses = try bob.listing().map(\.status.string)
            try demand(
                [0: [["verified"]], 75: [[]], 137: [[], ["verified"]]][outcome.status]?.contains(statuses) == true,
                "stored \(statuses)")
            try demand(bob.opened(contents(bob.receive(letter))) == alice.draft(to: bob), "the second delivery opens")
        }
    }

    @Test func bridge() throws {
        for index in 1...3 { try put(ordinary(subject: "\(index)"), at: "\(bob.maildir)/cur/\(index):2,S") }
        try inject(into: ["bridge", "Maildir"], as: bob, sample: 8) { _ in
            try demand(Set(bob.listing().map(\.subject.string)) == ["1", "2", "3"], "all mail is there")
            try bob.run("bridge", "Maildir")
            try demand(bob.listing().map(\.status.string) == ["archived", "archived", "archived"], "once each, sealed")
            try demand(files(under: bob.home, holding: "lantern").isEmpty, "no plaintext is left")
            try demand(bob.mailFiles.count == 3, "nothing is left in tmp")
        }
    }

    @Test func outgoingBridge() throws {
        try alice.configure("sent-burn = yes\n")
        try put(alice.draft(to: bob), at: "\(alice.home)/Drafts/new/1")
        let command = ["bridge", "--outgoing", "--move", "Drafts", "Queue"]
        try inject(into: command, as: alice, sample: 4) { _ in
            try alice.run(command)
            try demand(files(under: "\(alice.home)/Queue").count == 1, "one letter")
            try demand(files(under: "\(alice.home)/Drafts/.Sent").count == 1, "one copy")
            try demand(files(under: "\(alice.home)/Drafts/new").isEmpty, "no draft")
        }
    }

    @Test(arguments: ["deliver", "filter"], ["ABRT", "SEGV", "ILL", "BUS", "FPE", "TERM"])
    func aCrashOnDeliveryMeansTryAgain(command: String, signal: String) throws {
        // More than a pipe holds, so it is running by the time that all is written.
        let script = "mkfifo in; mayfly $1 <in & exec 3>in; head -c 200000 /dev/zero >&3; kill -$2 $!; wait $!"
        #expect(try bob.shell(script, command, signal).status == 75)
        #expect(files(under: "\(bob.maildir)/new").isEmpty)
    }

    @Test func seal() throws {
        try inject(into: ["seal"], as: alice, input: alice.draft(to: bob), sample: 6) { outcome in
            try demand(
                outcome.status == 0 ? bob.status(of: outcome.bytes) == "verified" : outcome.bytes.isEmpty,
                "a whole letter or none")
            try demand(
                bob.status(of: alice.letter(to: bob, options: "--require-ticket")) == "verified",
                "the next letter opens")
        }
    }

    @Test func view() throws {
        let (letter, other) = (try alice.letter(to: bob), try alice.letter(to: bob, "other"))
        let path = try put(letter, at: "\(bob.maildir)/new/1")
        try inject(into: ["view", "--yes", path], as: bob, sample: 8) { outcome in
            let isAlive = try bob.status(of: letter) == "verified"
            try demand(
                isAlive ? bob.listing().count == 1 : outcome.text.contains("Noon"), "it is kept unless it was shown")
            try demand(bob.status(of: other) == "verified", "another letter under the ticket opens")
            try bob.run(isAlive ? ["view", "--yes", path] : ["sweep"])
            try demand(bob.mailFiles.isEmpty && bob.status(of: letter) == "spent", "a rerun finishes")
        }
    }

    @Test(slow) func passwd() throws {
        let (archived, new) = (
            try bob.run("filter", input: ordinary()).bytes, try put("new", at: "\(bob.scratch.memory)/new")
        )
        try alice.run("filter", input: bob.letter(to: alice))
        let letter = try alice.letter(to: bob, options: "--require-ticket")
        try bob.run("passwd", "--new-passphrase-file", bob.passphraseFile)
        try inject(
            into: ["passwd", "--passphrase-file", bob.passphraseFile, "--new-passphrase-file", new], as: bob
        ) { outcome in
            let opens = {
                try bob.attempt("open", "--stdout", "--passphrase-file", $0, input: archived).bytes == ordinary()
                    && bob.attempt("verify", "--passphrase-file", $0, input: letter).status == 0
            }
            try demand(
                opens(new) || (outcome.status != 0 && opens(bob.passphraseFile)), "the vault and the tickets open")
        }
    }

    @Test func keyRotate() throws {
        let (letter, archived) = (try alice.letter(to: bob), try bob.run("filter", input: ordinary()).bytes)
        try inject(into: ["key", "rotate"], as: bob, sample: 3) { _ in
            try demand(
                bob.status(of: letter) == "verified" && bob.status(of: bob.letter(to: bob)) == "verified",
                "old and new letters open")
            try demand(
                bob.opened(archived) == ordinary()
                    && bob.opened(bob.run("filter", input: ordinary()).bytes) == ordinary(), "old and new archives open"
            )
            try bob.run("key", "rotate")
            try demand(eventually { bob.views.isEmpty }, "no GnuPG home is left")
        }
    }

    /// Every other fault test starts from files that are in the latest format already.
    @Test(
        slow, needsMLKEM,
        arguments: [["passwd", "--no-passphrase"], ["key", "rotate"], ["seal", "--to", "carol"], ["deliver"]])
    func migratingTheFilesOfRelease1(command: [String]) throws {
        let (user, carol) = (try User.fromRelease("1.0.0"), try User.postQuantum("Carol"))
        let command = command + (command[0] == "passwd" ? ["--passphrase-file", user.passphraseFile] : [])
        try user.run("unlock", "--passphrase-file", user.passphraseFile)
        user.useMLKEM(true)
        if command == ["deliver"] { try user.run("key", "rotate") }
        try user.meet(carol)
        let before = try user.listing().map(\.status.string)
        let input = command == ["deliver"] ? try carol.letter(to: user, options: "--require-post-quantum") : [65]
        let versions = {
            try files(under: "\(user.home)/home").filter { $0.hasSuffix(".db") && !$0.contains("/cache/") }.map {
                try contents($0)[63]
            }
        }
        let earlier = try versions()
        try inject(into: command, as: user, input: input) { _ in
            try user.run("unlock", "--passphrase-file", user.passphraseFile)
            try demand(
                user.listing().filter { $0.subject.string != "Plans" }.map(\.status.string) == before,
                "all mail opens as before")
            try user.run(command, input: input)
            try demand(versions().reduce(0, +) > earlier.reduce(0, +), "a file has a later version now")
            try demand(
                carol.status(of: user.letter(to: carol, options: "--require-post-quantum")) == "verified", "letters go")
        }
    }

    @Test(slow) func restore() throws {
        let archived = try bob.run("filter", input: ordinary()).bytes
        try bob.run("backup", "backup", "--passphrase-file", bob.passphraseFile)
        let command = ["restore", "backup", "--yes", "--no-passphrase", "--passphrase-file", bob.passphraseFile]
        try inject(into: command, as: bob) { _ in
            try demand(
                bob.opened(archived) == ordinary() && bob.run("contact", "list").text.contains("Alice"),
                "the vault is whole")
            try bob.run(command)
        }
    }

    @Test func manyProcessesAtOnceLoseNothingAndShareNoSlot() throws {
        let rounds = isLongRun ? 20 : 2
        try Files.makeFolder("\(bob.maildir)/new")
        let script = """
            as() { home=$1; shift; HOME=$home mayfly "$@"; }
            for worker in $(seq 32); do
                for round in $(seq \(rounds)); do
                    name=$worker.$round
                    for subject in burned kept; do
                        printf 'To: bob@example.org\\nSubject: %s\\n\\n' $subject.$name | as "$1" seal --require-ticket >$subject.$name || echo failed
                    done
                    mayfly deliver <kept.$name && mayfly filter <burned.$name >copy.$name && mayfly view --yes copy.$name >/dev/null || echo failed
                    echo Subject: plain.$name | mayfly deliver --leave-plain && mayfly bridge Maildir >/dev/null || echo failed
                done &
            done
            wait
            for letter in burned.*; do mayfly verify $letter 2>/dev/null; done | uniq -c
            """
        let outcome = try bob.shell(script, alice.home)
        #expect(outcome.text.words == ["\(32 * rounds)", "spent"], "\(outcome)")
        #expect(outcome.errors.isEmpty, "\(outcome)")
        // A slot used twice would have died with the burned letter that shared it.
        let rows = try bob.listing()
        #expect(rows.count == 64 * rounds)
        #expect(Set(rows.map(\.subject.string)).count == rows.count)
        #expect(
            Dictionary(grouping: rows, by: \.status.string).mapValues(\.count) == [
                "verified": 32 * rounds, "archived": 32 * rounds,
            ])
    }
}
