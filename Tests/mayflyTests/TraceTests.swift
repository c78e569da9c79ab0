import Support

@testable import mayfly

@Suite struct TraceTests {
    /// Every command, as the script below runs it. MARK stands in all plaintext, and in the passphrase.
    static let script = """
        set -e
        m() { mayfly --passphrase-file $PASS --yes "$@"; }
        a() { mayfly --home alice --yes "$@"; }
        draft() { printf 'From: %s@example.org\\nTo: %s@example.org\\nSubject: %s\\n\\n%s\\n' $1 $2 $MARK $MARK; }
        newest() { m list --limit 1 | cut -d' ' -f1; }
        m init --name Bob --email bob@example.org; m lock; m unlock; m passwd --new-passphrase-file $PASS; m status; m doctor || :
        m setup procmail;  m completions bash; m help
        a init --no-passphrase --name Alice --email alice@example.org
        a key export | m contact import; m key export | a contact import; m key show; m contact import carol.asc
        m contact list; m contact show alice; m contact export; m contact edit alice --burn; m contact verify alice
        m contact block alice; m contact unblock alice; m group set g alice; m group list; m group remove g; m contact sync alice
        draft alice bob | a seal | m deliver; draft bob alice | m seal | a filter >letter; a verify letter
        draft bob carol | m sendmail -t; draft bob bob | m seal --to carol --to bob | m deliver; m view $(newest)
        { printf 'Content-Type: text/html\\n'; draft shop bob; yes $MARK | head -c 3000000; } | m deliver
        m view $(newest) --with 'cat {}/message.txt' | tail -1; m open --stdout $(newest) | tail -1; tail -1 $(m open $(newest))
        m index; m search $MARK; m tag +$MARK -- $MARK; m contact clear $MARK@example.org; m contact find a@localhost.invalid || : m folders; m mark $(newest) --flag; m move $(newest) Archive; echo Subject: $MARK | m deliver; m shred $(newest)
        draft alice bob | a seal | m deliver; echo $MARK | m forward $(newest) alice; echo $MARK | m reply $(m list --folder INBOX --limit 1 | cut -d' ' -f1); m view $(newest); m sweep
        echo $MARK | MAYFLY_TRANSPORT=false m write alice || m write --resume </dev/null
        m export $MEMORY/plain --plaintext; m bridge $MEMORY/plain Sealed
        m mount --with 'echo Subject: $MARK >{}/new/a; sed -n p {}/new/a >~/saved; rm {}/new/a'
        m setup account bob@example.org $ACCOUNT --password-command "echo $LOGIN"; m account list; m sync; m gone
        m folder create A; m folder rename A B; m folder remove B; m gone restore; m gone destroy
        (unset MAYFLY_TRANSPORT; echo $MARK | m write carol@example.org --clear --subject $MARK); m sync
        m outbox; m outbox send x || :; m outbox drop x || :; m account remove main
        a text pair bob $(m text pair alice $(a text pair bob)); echo $MARK | a text seal bob | m text open
        m key rotate; m key forget $(m key show | awk '/ old$/ { print $2 }'); m backup backup; m restore backup; m key revoke
        m machine moved; m machine copied; m contact remove alice; m wipe
        """

    @Test func theScriptRunsEveryCommand() {
        #expect(
            allCommands.map(\.name).filter { name in !["m", "a"].contains { Self.script.contains("\($0) \(name)") } }
                == [])
    }

    @Test func nothingButMayflysOwnSealedFilesIsWrittenToADisk() throws {
        let (bob, carol) = (try User("Bob", .none), try User("Carol", .none))
        try carol.makeGPGKey()
        try put(carol.gpgKey(), at: "\(bob.home)/carol.asc")
        try bob.configure("sent = ~/Sent\nsent-burn = yes\ntransport = msmtp\nconfine = no\n")
        let (mark, log) = ("Xyzzy", "\(bob.scratch.memory)/log")
        let provider = try Provider()
        try provider.receive(ordinary(mark, subject: mark))
        bob.environment["LOGIN"] = provider["PASSWORD"]
        bob.environment["ACCOUNT"] =
            "--imap localhost:\(provider["IMAPS"]) --smtp localhost:\(provider["SUBMISSION"]) --ca-file \(provider["CERT"])"
        bob.environment.merge([
            "MARK": mark, "PASS": try put("\(mark) pass", at: bob.passphraseFile), "MEMORY": bob.scratch.memory,
        ]) { $1 }
        // The kernel is told to leave the processes open to the tracer, which is otherwise blind unless it is root.
        let strace =
            "strace -f -qq -y -s 4000000 --seccomp-bpf -e trace=write,pwrite64,writev,sendfile,copy_file_range,execve,prctl -e inject=prctl:retval=0"
        try bob.shell("\(strace) -o \"$1\" sh -c \"$2\"", log, Self.script).checked()
        // Every byte of every write is searched, and only then are the lines cut to a size that is quick to go through.
        let shortened =
            "awk '{ print substr($0, 1, 300), index($0, mark \" pass\") ? mark \" pass\" : index($0, mark) ? mark : \"\" }'"
        let lines = try bob.shell("\(shortened) mark=$MARK \"$1\"", log).checked().text.lines
        let writes = lines.filter {
            $0.contains("write") || $0.contains("sendfile(") || $0.contains("copy_file_range(")
        }.compactMap { line -> (path: String, line: String)? in
            let path = line.drop { $0 != "<" }.dropFirst().prefix { $0 != ">" }
            return path.hasPrefix("/") && !path.hasPrefix("/dev/") && !line.contains("execve(")
                ? (String(path), line) : nil
        }
        try #require(writes.count > 100 && lines.contains { $0.contains("</dev/shm/") && $0.contains(mark) })
        // That one is on the mount.
        #expect(writes.filter { $0.line.contains(mark) }.map(\.path) == ["\(bob.maildir)/new/a"])
        // GnuPG's key files would show up here, as would any file that we do not know to be sealed.
        let known = [
            "vault.db", "tickets-", "/index-", "/tmp/#", ".mayfly", "/outbox/", "/letter", "/new/a",
        ]
        #expect(writes.map(\.path).distinct.filter { path in !known.contains(where: path.contains) } == [])
        #expect(lines.filter { $0.contains("execve(") && $0.contains("\(mark) pass") } == [])
    }

    @Test(.enabled(if: getuid() == 0, "every test is unprivileged already"))
    func theMainJobWorksForAnUnprivilegedUser() throws {
        let bob = try User("Bob", .none)
        let script = """
            set -e
            mayfly init --email bob@example.org --passphrase-file "$1"; mayfly --home alice init --email alice@example.org --no-passphrase
            mayfly key export | mayfly --home alice contact import; mayfly --home alice key export | mayfly contact import
            echo hello | mayfly seal --to alice@example.org | mayfly --home alice filter >/dev/null
            mayfly setup procmail >rc
            echo Noon | mayfly --home alice seal --require-ticket --to bob@example.org | tee recorded | procmail -m ./rc
            mayfly view --yes Maildir/new/* --with 'cat {}/message.txt'; mayfly verify recorded || mayfly lock
            """
        try bob.copyInstallation()
        try bob.shell("chown -R nobody . \"$1\"", bob.scratch.memory).checked()
        let outcome = try bob.shell(
            "setpriv --reuid nobody --regid nogroup --clear-groups sh -c \"$1\" sh \"$2\"", script, bob.passphraseFile
        ).checked()
        #expect(outcome.text.hasSuffix("Noon\nspent\n"))
        #expect(bob.mailFiles.isEmpty)
        #expect(bob.views.isEmpty)
    }
}
