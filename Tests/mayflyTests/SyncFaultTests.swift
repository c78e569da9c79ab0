import Support

/// Whatever befalls the file system, the next syncs leave each message on both sides, and with mbsync only once.
@Suite struct SyncFaultTests {
    static let calls = [
        "openat", "newfstatat", "getdents64", "pread64", "write", "pwrite64", "fsync", "fdatasync", "ftruncate",
        "rename", "renameat2", "unlink", "mkdir", "utimensat",
    ]

    let bob: User
    let provider: Provider

    init() throws {
        bob = try User("Bob")
        provider = try Provider()
        try bob.connect(to: provider)
    }

    func mail(_ subject: String, _ body: String = "One lantern.") -> Bytes {
        ordinary(body, subject: subject, fields: "Message-ID: <\(subject)@example.net>\n")
    }

    /// Only root may attach to a process that holds keys.
    @Test(.enabled(if: getuid() == 0), arguments: isLongRun ? [mbsync, offlineimap] : [mbsync])
    func aKillOrAnErrorAtAnyCallLosesAndDoublesNothing(tool: String) throws {
        for subject in ["Stays", "Moves", "Goes"] { try provider.receive(mail(subject)) }
        try bob.run("sync", "--with", tool)
        try bob.run("move", try bob.path(of: "Moves"), "Work", "--create")
        try bob.run("shred", try bob.path(of: "Goes"))
        try provider.receive(mail("Comes"), in: "Fresh")
        let (saved, log) = ("\(bob.scratch.memory)/saved", "\(bob.scratch.memory)/log")
        try bob.shell("mkdir $1; cp -a . $1/home; cp -a $2 $1/server", saved, provider.mailbox).checked()

        func sync(tracing options: String) throws -> Outcome {
            let restore = "find . $2 -mindepth 1 -delete; cp -a $1/home/. .; cp -a $1/server/. $2"
            try bob.shell(restore, saved, provider.mailbox).checked()
            // The file system is mayfly's second thread, and each of its answers is one writev.
            let script = """
                thread=$(ls /proc/$(ps -o ppid= -p $PPID | tr -d ' ')/task | sort -n | tail -1)
                strace -qq -o \(log) -p $thread \(options) &
                until grep -q '^TracerPid:.[1-9]' /proc/$thread/status; do sleep 0.01; done
                \(tool)
                """
            return try bob.attempt("sync", "--with", script)
        }
        try sync(tracing: "").checked()
        let made = try contents(log).text.lines.map { String($0.prefix { $0 != "(" }) }
        let faults = [("writev", "signal=KILL")] + Self.calls.map { ($0, "error=EIO") }
        let points = faults.flatMap { call, fault in
            (0..<made.count { $0 == call }).map { "\(call):\(fault):when=\($0 + 1)" }
        }
        try #require(points.count > 150)
        let wanted = [("Fresh", "Comes"), ("Work", "Moves"), ("INBOX", "Stays")]
        // offlineimap notes an upload only afterwards, and starts afresh on a folder that it could not examine.
        let surpluses = tool == offlineimap ? [[("Work", "Moves")], [("INBOX", "Moves"), ("INBOX", "Goes")]] : []
        let ends = [wanted] + surpluses.map { wanted + $0 }
        var random = Seeded(15)
        for point in points.shuffled(using: &random).prefix(isLongRun ? .max : 12) {
            let outcome = try sync(tracing: "-e inject=\(point)")
            for _ in 0..<2 { _ = try bob.attempt("sync", "--with", tool) }
            let here = try bob.listing().map { ($0.folder.string ?? "") + ($0.subject.string ?? "") }
            let found = ends.first { end in end.map { $0 + $1 }.sorted() == here.sorted() }
            let there = try provider.messages().map { $0.folder + $0.text }
            #expect(there.sorted() == found?.map { $0 + mail($1).text }.sorted(), "\(point): \(here) \(outcome)")
            #expect(files(under: bob.home, holding: "lantern") == [])
        }
    }

    @Test func aFullDiskLosesAndDoublesNothing() throws {
        let body = String(repeating: "One lantern is on its way.\n", count: 1500)
        for number in 1...5 { try provider.receive(mail("\(number)", body)) }
        let script = """
            set -e
            mkdir Maildir; mount -t tmpfs -o size=150k none Maildir
            mayfly sync --with "$1" >&2 || :
            mount -o remount,size=2m Maildir
            mayfly sync --with "$1" >&2; mayfly list --json
            """
        let outcome = try bob.shell("unshare -Urm sh -c \"$1\" sh \"$2\"", script, mbsync).checked()
        #expect(outcome.errors.contains("No space left"))
        #expect(try outcome.json.items.compactMap(\.subject.string).sorted() == ["1", "2", "3", "4", "5"])
        #expect(try provider.messages().count == 5)
    }
}
