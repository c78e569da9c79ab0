import Support

/// The server recipes, under the real Dovecot LMTP and Postfix.
@Suite(.enabled(if: getuid() == 0, "the servers need root")) struct ServerTests {
    let server: MailServer
    let bob: User

    init() throws { (server, bob) = (try MailServer(), try User("Bob")) }

    func giveKey(of owner: User, to users: [String]) throws {
        let key = try owner.run("key", "export", "--archive").bytes
        for user in users { try put(key, at: "\(server.folder)/mayfly/keys/\(user)") }
    }

    func startDovecot(_ settings: String, users: [String]) throws {
        try put(settings, at: "\(server.folder)/conf.d/90-own.conf")
        try server.shell("mayfly setup dovecot | DOVECOT_CONF=$HOME sh")
        try server.start("dovecot", users: users)
    }

    func expectSealed(_ files: [String], to owner: User, _ note: String = "") throws {
        let stored = try contents(#require(files.only, "\(note) \(server.log)"))
        #expect(try owner.opened(stored).text.contains("One lantern"))
        #expect(Support.files(under: "\(server.folder)/home", holding: "One lantern") == [])
    }

    @Test func eachRecipientGetsACopySealedToThemAndOneWithNoKeyWaits() throws {
        let carol = try User("Carol")
        try giveKey(of: bob, to: ["bob"])
        try giveKey(of: carol, to: ["carol"])
        try startDovecot("", users: ["bob", "carol", "dave"])
        #expect(try server.send(ordinary(), to: ["bob", "dave", "carol"]) == ["250", "451", "250"])
        try expectSealed(server.newMail(of: "bob"), to: bob)
        try expectSealed(server.newMail(of: "carol"), to: carol)

        // Carol's came last, so Bob's starts a mayfly afresh: one that dies, one that talks nonsense, and none at all.
        for script in ["kill -9 $$", "echo wrong >&0", nil] {
            try Files.remove("\(server.folder)/bin/mayfly")
            if let script {
                try server.shell("cat >bin/mayfly; chmod 755 bin/mayfly", input: "#!/bin/sh\n\(script)\n".bytes)
            }
            #expect(try server.send(ordinary(), to: ["bob"]) == ["451"])
        }
        try expectSealed(server.newMail(of: "bob"), to: bob)
    }

    @Test func sieveSeesTheMailAsItCameAndNoneOfItsFailuresStoresThat() throws {
        let scripts = [
            "nofolder": #"require "fileinto"; fileinto "Gone";"#,
            "broken": "this is not Sieve",
            "conflict": #"require "reject"; keep; reject "no";"#,
            "rule":
                #"require ["body", "fileinto", "mailbox"]; if body :contains "lantern" { fileinto :create "Shop"; }"#,
            "forward": #"redirect "bob@elsewhere.invalid";"#,
            "away": #"require "vacation"; vacation :addresses "bob@example.org" "Back in May";"#,
        ]
        let users = scripts.keys.sorted()
        for (user, script) in scripts { try put(script, at: "\(server.folder)/home/\(user)/.dovecot.sieve") }
        try put(
            #"require ["fileinto", "mailbox"]; if exists "X-Spam-Flag" { fileinto :create "Junk"; stop; }"#,
            at: "\(server.folder)/spam.sieve")
        try server.shell(
            "mkdir -m 1777 sent; printf '#!/bin/sh\\ncat >%s/sent/$$\\n' $HOME >bin/send; chmod 755 bin/send")
        try giveKey(of: bob, to: users)
        try startDovecot(
            "sendmail_path = \(server.folder)/bin/send\nplugin {\n sieve_before = \(server.folder)/spam.sieve\n}\n",
            users: users)

        #expect(try server.send(ordinary(fields: "Message-ID: <1@example.net>\n"), to: users).distinct == ["250"])
        for user in ["nofolder", "broken", "conflict", "away"] {
            try expectSealed(server.newMail(of: user), to: bob, user)
        }
        try expectSealed(server.newMail(of: "rule", in: ".Shop"), to: bob)
        #expect(files(under: "\(server.folder)/sent", holding: "One lantern").count == 1)
        #expect(files(under: "\(server.folder)/sent", holding: "Subject: Auto: Your order").count == 1)

        #expect(try server.send(ordinary(fields: "X-Spam-Flag: YES\n"), to: ["away"]) == ["250"])
        try expectSealed(server.newMail(of: "away", in: ".Junk"), to: bob)
        #expect(files(under: server.folder + "/home", holding: "Your order") == [])
    }

    @Test func theRecipeFailsIfALaterSettingLeavesItsPluginOut() throws {
        let run = { try bob.shell("mayfly setup dovecot | DOVECOT_CONF=$HOME sh") }
        try put("ssl = no\n!include conf.d/*.conf\n!include_try local.conf\n", at: "\(bob.home)/dovecot.conf")
        #expect(try run().status == 0)
        try put("protocol lmtp {\n mail_plugins = sieve\n}\n", at: "\(bob.home)/local.conf")
        #expect(try run().errors.contains("lmtp WOULD STORE PLAINTEXT"))
    }

    @Test func mailThatFitsTheQuotaOnlyInPlaintextIsRefused() throws {
        try put(
            #"require ["fileinto", "mailbox"]; fileinto :create "Work";"#,
            at: "\(server.folder)/home/bob/.dovecot.sieve")
        try giveKey(of: bob, to: ["bob"])
        try startDovecot(
            "mail_plugins = quota\nplugin {\n quota = maildir:q\n quota_rule = *:storage=1M\n}\n", users: ["bob"])
        #expect(try server.send(ordinary(String(repeating: "One lantern.\n", count: 68_000)), to: ["bob"]) == ["552"])
        #expect(try server.send(ordinary(), to: ["bob"]) == ["250"])
        try expectSealed(server.newMail(of: "bob", in: ".Work"), to: bob)
    }

    @Test func postfixDeliversMailNearItsLimitAndKeepsMailUntilThereIsAKey() throws {
        let key = try bob.run("key", "export", "--archive").bytes
        try put(key, at: "\(server.folder)/home/bob/.mayfly-archive-key")
        try server.shell(
            "(echo message_size_limit = 1000000; echo mailbox_size_limit = 1000000; mayfly setup postfix) >recipe.cf")
        try server.start("postfix", users: ["bob", "carol"])
        #expect(
            try server.send(ordinary(String(repeating: "One lantern.\n", count: 68_000)), to: ["bob", "carol"]) == [
                "250"
            ])
        try #require(
            eventually { server.log.contains("status=sent") && server.log.contains("status=deferred") }, "\(server.log)"
        )
        try expectSealed(server.newMail(of: "bob"), to: bob)

        try server.shell("cat >home/carol/.mayfly-archive-key", input: key)
        _ = try eventually {
            try server.retryDeferredMail()
            return !server.newMail(of: "carol").isEmpty
        }
        try expectSealed(server.newMail(of: "carol"), to: bob)
    }
}
