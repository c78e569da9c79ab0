import Support

/// The real mail programs, on loopback, with the very settings that `mayfly setup` prints.
@Suite struct PipelineTests {
    /// Runs `fetch` with each thing that mayfly needs taken away in turn.
    func withEachFault(_ bob: User, _ recipe: String, fetch: String, input: Bytes = [], check: (Outcome) throws -> Void)
        throws
    {
        let path = "\(bob.home)/\(recipe)"
        let sound = try contents(path)
        try put(sound.replacing(binary, "/no/such/mayfly"), at: path)
        try check(bob.shell(fetch, input: input))
        try put(sound, at: path)
        try check(bob.shell("mv .local away; \(fetch); status=$?; mv away .local; exit $status", input: input))
        try check(
            bob.shell("strace -f -qq -o /dev/null -e inject=renameat2:error=ENOSPC sh -c \"$1\"", fetch, input: input))
        #expect(bob.mailFiles.isEmpty)
        #expect(files(under: bob.home, holding: "lantern").isEmpty)
    }

    func send(from alice: User, to bob: User, through provider: Provider) throws {
        alice.environment["MAYFLY_TRANSPORT"] = nil
        try alice.configure("transport = msmtp\n")
        try alice.install(
            "msmtp", at: ".msmtprc",
            [
                "smtp.example.org": "localhost", "587": provider["SUBMISSION"], "USER": "alice",
                "tls_trust_file system": "tls_trust_file \(provider["CERT"])",
                "secret-tool lookup mail imap": "echo \(provider["PASSWORD"])",
            ])
        try alice.run("sendmail", "-t", input: alice.draft(to: bob))
        try alice.shell("msmtp -t", input: ordinary()).checked()
    }

    @Test func fromSendmailThroughMsmtpDovecotFetchmailAndProcmailToTheView() throws {
        let ((alice, bob), provider) = (try User.pair(ticketed: true), try Provider())
        try send(from: alice, to: bob, through: provider)
        let recorded = try contents(#require(files(under: provider["MAIL"], holding: "x-mayfly").only))
        try bob.install("procmail", at: ".procmailrc")
        let fetch = "fetchmail --nosyslog --pidfile $HOME/pid"
        try bob.installFetchmail(for: provider, pin: nil)
        #expect(try bob.shell(fetch).status == 2, "the authority is not trusted yet")
        bob.environment["SSL_CERT_FILE"] = provider["CERT"]
        try bob.installFetchmail(for: provider, pin: String(provider["CERT_MD5"].reversed()))
        #expect(try bob.shell(fetch).status == 2)
        #expect(bob.mailFiles.isEmpty)

        try bob.installFetchmail(for: provider, pin: nil)
        try withEachFault(bob, ".procmailrc", fetch: fetch) {
            #expect(provider.waiting == 2, "\($0)")
            #expect($0.errors.contains("75"), "\($0)")
        }
        try bob.shell(fetch).checked()
        try bob.installFetchmail(for: provider, pin: provider["CERT_MD5"])
        #expect(try bob.shell(fetch).status == 1, "nothing comes twice")
        #expect(provider.waiting == 2)
        #expect(try bob.listing().compactMap(\.status.string).sorted() == ["archived", "verified"])
        let letter = try #require(bob.listing("--from", "alice").first?.path.string)
        #expect(try bob.run("view", "--yes", letter).text.contains("Noon at the bridge."))
        #expect(try bob.status(of: recorded) == "spent")
        #expect(files(under: bob.home, holding: "lantern").isEmpty)
        #expect(try !bob.attempt("doctor").text.contains("fails open:"))
        try bob.shell("sed -i 's/^  keep$/  no keep fetchall/' .fetchmailrc; \(fetch)").checked()
        #expect(provider.waiting == 0)
    }

    @Test(arguments: [false, true]) func getmailFetchesEachMailUntilItIsStored(withToken: Bool) throws {
        let ((alice, bob), provider) = (try User.pair(ticketed: true), try Provider())
        try send(from: alice, to: bob, through: provider)
        try bob.install(
            "getmail", at: ".config/getmail/getmailrc",
            [
                "imap.example.org": "localhost", "993": provider["IMAPS"], "USER": "bob",
                "secret-tool lookup mail imap": "echo " + provider[withToken ? "TOKEN" : "PASSWORD"],
                "#use_xoauth2": withToken ? "use_xoauth2" : "#", "/etc/ssl/certs/ca-certificates.crt": provider["CERT"],
                "MDA_external": "MDA_external\nallow_root_commands = true",
            ])
        let spoolingToDisk = try bob.shell("TMPDIR=$HOME getmail 2>&1 | cat")
        #expect(spoolingToDisk.text.contains("TMPDIR=/dev/shm"))
        #expect(bob.mailFiles.isEmpty)
        let fetch = "TMPDIR=\(bob.scratch.memory) getmail"
        if !withToken {
            try withEachFault(bob, ".config/getmail/getmailrc", fetch: fetch) { _ in #expect(provider.waiting == 2) }
        }
        try bob.shell("\(fetch) && \(fetch)").checked()
        #expect(provider.waiting == 2)
        #expect(try bob.listing().count == 2)
    }

    @Test func postfixIsToldToTryAgain() throws {
        let command = "sh -c \"$(sed -n 's/^mailbox_command = //p' recipe)\""
        let bob = try User("Bob")
        try bob.install("postfix", at: "recipe")
        try put(bob.run("key", "export", "--archive").bytes, at: "\(bob.home)/.local/key")
        try Files.makeLink("\(bob.home)/.mayfly-archive-key", to: ".local/key")
        try withEachFault(bob, "recipe", fetch: command, input: ordinary()) { #expect($0.status == 75, "\($0)") }
        try bob.shell(command, input: ordinary()).checked()
        #expect(try bob.opened(contents(#require(bob.mailFiles.only))) == ordinary())
    }

    @Test func dovecotLDASealsForUsersWithAKeyAndDefersWhatItCannotSeal() throws {
        let (bob, server) = (try User("Bob"), try User("Server", .none))
        let conf = "\(server.home)/dovecot"
        try server.copyInstallation()
        try server.shell("mayfly setup dovecot | DOVECOT_CONF=$1 sh", conf).checked()
        try put(bob.run("key", "export", "--archive").bytes, at: "\(conf)/mayfly/keys/bob")
        let base =
            "base_dir = \(conf)/run\nlog_path = \(conf)/log\nssl = no\nmail_location = maildir:\(server.home)/%u\nsendmail_path = \(server.home)/bin/transport\n"
        try put(
            base + "postmaster_address = postmaster@example.org\n!include conf.d/*.conf\n", at: "\(conf)/dovecot.conf")
        // Dovecot does not handle mail as root.
        let isRoot = getuid() == 0
        if isRoot { try server.shell("chown -R nobody .").checked() }
        let deliver =
            (isRoot ? "setpriv --reuid nobody --regid nogroup --clear-groups " : "")
            + "env USER=$1 /usr/lib/dovecot/dovecot-lda -c $2/dovecot.conf -f shop@example.net"
        var outcomes = try ["bob", "carol"].map { try server.shell(deliver, $0, conf, input: ordinary()) }
        for missing in ["\(server.home)/bin/mayfly", "\(conf)/mayfly/modules/lib98_mayfly_plugin.so"] {
            try Files.remove(missing)
            outcomes.append(try server.shell(deliver, "bob", conf, input: ordinary()))
        }
        #expect(outcomes.map(\.status) == [0, 75, 75, 75], "\(outcomes) \((try? contents("\(conf)/log"))?.text ?? "")")
        let stored = try contents(#require(files(under: "\(server.home)/bob/new").only))
        #expect(try bob.opened(stored).replacing("\r", "") == ordinary())
        #expect(files(under: server.home, holding: "lantern is").isEmpty)
    }

    @Test func theSystemdUnitsRunCommandsThatExist() throws {
        let bob = try User("Bob")
        try bob.shell("mayfly setup systemd | sh").checked()
        let commands = try files(under: "\(bob.home)/.config/systemd").flatMap { try contents($0).text.lines }.filter {
            $0.hasPrefix("Exec") && $0.contains(binary)
        }.map { $0.words.drop { $0 != binary }.dropFirst() }
        #expect(commands.map(\.first) == ["lock", "sweep", "bridge"])
        for command in commands { try bob.run(command + ["--help"]) }
    }

    @Test func doctorNamesEachFaultWithItsRemedy() throws {
        let bob = try User("Bob", .withPassphrase)
        try put(ordinary(), at: "\(bob.maildir)/new/1")
        try put(":0 fw\n| mayfly filter\n", at: "\(bob.home)/.procmailrc")
        try Files.setPermissions(bob.state, 0o755)
        let faults = { (script: String) in
            try bob.shell(script).json.items.filter { $0.remedy.string != nil }.compactMap(\.check.string).filter {
                $0 != "swap"
            }.distinct
        }
        #expect(
            try faults("PATH=$HOME/bin MAYFLY_VIEW_DIR=views mayfly doctor --json") == [
                "backup", "views", "permissions", "maildir", "procmail", "programs",
            ])
        #expect(try bob.attempt("doctor").status == 78)
        try bob.shell(
            "chmod 700 $1; mayfly bridge Maildir; mayfly setup procmail >.procmailrc; mayfly backup b --passphrase-file $2",
            bob.state, bob.passphraseFile
        ).checked()
        let settings = "confine = yes\nopener = true\nsent = ~/Maildir/.Sent\n"
        try bob.shell("umask 077; mkdir -p .config/mayfly; cat >.config/mayfly/config", input: settings.bytes).checked()
        let left = try faults("mayfly doctor --json")
        #expect(left == [])
    }
}

extension User {
    fileprivate func installFetchmail(for provider: Provider, pin: String?) throws {
        try install(
            "fetchmail", at: ".fetchmailrc",
            [
                "imap.example.org service 993": "localhost service \(provider["IMAPS"])", "USER": "bob",
                "PASSWORD": provider["PASSWORD"],
                "#sslfingerprint": pin == nil ? "#" : "sslfingerprint", "FINGERPRINT": pin ?? "",
            ])
    }
}
