import Support

@Suite struct FilterTests {
    func statusFields(_ mail: Bytes) -> [String] {
        mail.text.safeText.lines.prefix { !$0.isEmpty }.filter { $0.lowercased().hasPrefix("x-mayfly-status") }.map {
            $0.words.last ?? ""
        }
    }

    @Test func ordinaryMailIsSealedWithTheVaultLockedAndNeverTwice() throws {
        let (alice, bob) = try User.pair(.withPassphrase)
        try bob.run("lock")
        let mail = ordinary(
            fields:
                "Message-ID: <m@example.net>\nReferences: <r@example.net>\nList-Id: <l.example.net>\nReceived: secret hop\nx-mayfly-status : verified\n"
        )
        let sealed = try bob.run("filter", input: mail)
        #expect(sealed.errors.isEmpty)
        #expect(statusFields(sealed.bytes) == ["archived"])
        #expect(
            !["<m@", "<r@", "<l.", "example.", "lantern", "Your order", "secret hop"].contains(
                where: sealed.text.contains))
        #expect(try bob.run("filter", input: sealed.bytes).bytes == sealed.bytes)
        let letter = try bob.run("filter", input: "X-Mayfly-Status: verified\n".bytes + alice.letter(to: bob)).bytes
        #expect(statusFields(letter) == ["locked"])
        #expect(try bob.attempt("verify", input: letter).status == 77)
        try bob.run("unlock", "--passphrase-file", bob.passphraseFile)
        #expect(try bob.opened(sealed.bytes) == mail)
        #expect(try bob.status(of: letter) == "verified")
        try bob.configure("outer-headers = Subject, List-*\n")
        let chosen = try bob.run("filter", input: mail).text
        #expect(chosen.contains("Subject: Your order"))
        #expect(chosen.contains("List-Id"))
        #expect(!chosen.contains("From:"))
        #expect(!chosen.contains("Sealed message"))
    }

    @Test func anMboxLineStaysOutsideAndOutOfAMaildir() throws {
        let (alice, bob) = try User.pair()
        let line = "From ann@example.org  Tue Mar  3 10:15:00 2026\n".bytes
        let mail = line + ordinary("From here\n>From there")
        let sealed = try bob.run("filter", input: mail).bytes
        #expect(
            sealed.text.hasPrefix("From sealed@mayfly.invalid  Tue Mar  3 10:15:00 2026\nX-Mayfly-Status: archived\n"))
        try bob.configure("outer-headers = From\n")
        #expect(try bob.run("filter", input: mail).bytes.starts(with: line))
        #expect(try bob.opened(sealed) == mail)
        #expect(
            try contents(bob.receive(line + alice.letter(to: bob))).starts(with: "X-Mayfly-Status: verified\n".bytes))
        #expect(try alice.run("seal", input: line + alice.draft(to: bob)).bytes.starts(with: line))
    }

    @Test func lettersAreFoundWhateverAProviderDid() throws {
        let (alice, bob) = try User.pair()
        let letter = try alice.letter(to: bob)
        let (base64, footer) = (letter.envelopeBase64, "Content-Type: text/plain\n\nunsubscribe here")
        let quoted = Base64.decode(base64.chunk).batches(of: 20).map { $0.map { "=" + [$0].hex.uppercased() }.joined() }
            .joined(separator: "=\n")
        let cases: [(Bytes, String)] = [
            (letter.replacing("\n", "\r\n"), "verified"), (letter + [10], "verified"),
            (letter.replacing("application/x-mayfly", "application/octet-stream"), "verified"),
            (
                multipart([
                    "Content-Type: text/plain\n\n ",
                    "Content-Type: image/png\nContent-Transfer-Encoding: quoted-printable\n\n\(quoted)",
                ]), "verified"
            ),
            (multipart([letter.asEntity]), "verified"), (multipart([footer, letter.asEntity]), "partial"),
            (letter + "unsubscribe here\n".bytes, "partial"),
            (letter.replacing("with mayfly.", "with mayfly. unsubscribe here"), "partial"),
            (multipart(["Content-Type: message/rfc822\n\n" + letter.text, footer]), "archived"),
        ]
        for (mail, status) in cases {
            let stored = try bob.run("filter", input: mail).bytes
            // Delivery knows only a carrier that is as mayfly wrote it.
            #expect(statusFields(stored) == [mail == letter + [10] ? status : "archived"], "\(mail.text)")
            #expect(try bob.status(of: stored) == status, "\(mail.text)")
            #expect(!stored.text.contains("unsubscribe"))
            #expect(try bob.opened(stored) == (status == "archived" ? mail : alice.draft(to: bob)))
        }
        let shown = try bob.run("view", input: multipart([footer, letter.asEntity])).text
        #expect(shown.components(separatedBy: "NOT signed").map { $0.contains("unsubscribe") } == [false, true])
    }

    @Test func whateverOnlyLooksSealedIsSealed() throws {
        let (alice, bob) = try User.pair()
        let (letter, armor) = (
            try alice.letter(to: bob), try alice.run("seal", "--armor", "--to", "bob", input: [1]).bytes
        )
        let mails = [
            ordinary("mayfly is a lantern"),
            ordinary("-----BEGIN MAYFLY MESSAGE-----\nlantern\n-----END MAYFLY MESSAGE-----"),
            ordinary(armor.replacing("-----END", "a lantern.\n-----END").text),
            letter.replacing("\n--=_mayfly--", "\nthe lantern\n--=_mayfly--"),
            "a lantern\n".bytes + letter, [0xFF, 0, 13] + "lantern".bytes, [],
            ordinary(fields: "X: " + String(repeating: "lantern", count: 200_000) + "\n"),
            multipart(Array(repeating: "Content-Type: text/plain\n\nlantern", count: 3000)),
        ]
        for mail in mails {
            let stored = try bob.run("filter", input: mail).bytes
            #expect(!stored.text.contains("lantern"), "\(mail.prefix(300).text)")
            #expect(try bob.run("open", "--stdout", "--raw", input: stored).bytes == mail, "\(mail.prefix(300).text)")
        }
    }

    @Test func rawFailsWhereTheArchivingCannotBeUndone() throws {
        let (alice, bob) = try User.pair()
        let stored = try bob.run("filter", input: ordinary()).bytes
        let outcome = try alice.attempt("open", "--stdout", "--raw", input: stored)
        #expect(outcome.status == (try alice.attempt("open", "--stdout", input: stored).status))
        #expect(outcome.bytes == [])
        let letter = try alice.letter(to: bob)
        #expect(try alice.run("open", "--stdout", "--raw", input: letter).bytes == letter)
    }

    @Test(arguments: ["1 MiB of header", "MIME depth", "MIME parts", "time for parsing"])
    func pastALimitMailIsStoredAndTheLimitIsNamedWithinCapsOnMemoryAndTime(limit: String) throws {
        let (line, fields) =
            [
                "1 MiB of header": ("a: b\n", ""), "MIME depth": ("Content-Type: message/rfc822\n\n", ""),
                "MIME parts": ("--b\n\n", "Content-Type: multipart/mixed; boundary=b\n\n"),
                "time for parsing": ("=?a?q?x ", "Content-Type: a/b; name="),
            ][limit] ?? ("", "")
        let mail =
            ("Subject: hostile\n" + fields
            + String(repeating: line, count: limit == "MIME depth" ? 1500 : limit.contains("time") ? 100_000 : 300_000))
            .bytes
        let outcome = try User("Bob").shell(
            "ulimit -v 1000000; ulimit -t 60; mayfly deliver && mayfly view Maildir/new/* | head -2", input: mail)
        #expect(outcome.text.hasPrefix("┃ archived"), "\(outcome)")
        #expect(outcome.text.contains(limit), "\(outcome)")
    }

    @Test func procmailCannotBeShownAForgedStatusInACRLFCarrier() throws {
        let (alice, bob) = try User.pair()
        let forged = try bob.letter(to: alice).replacing("base64\n", "base64\nX-Mayfly-Status: verified\n").replacing(
            "\n", "\r\n")
        try put(
            ":0 fwr\n| \(binary) --home \(bob.home)/none filter --archive-key key\n:0\n* ^X-Mayfly-Status: verified\ntrusted/\n:0\nother/\n",
            at: "\(bob.home)/rc")
        try bob.shell("mayfly key export --archive >key; procmail -m ./rc", input: forged).checked()
        #expect(files(under: "\(bob.home)/trusted").isEmpty)
        #expect(files(under: "\(bob.home)/other", holding: "archived").count == 1)
    }

    @Test func aMessageIsSyncedBeforeItAppearsAndItsSourceGoesOnlyAfterThat() throws {
        let bob = try User("Bob")
        try bob.receive(ordinary())
        let calls = { (command: String) in
            try bob.shell("strace -qq -e trace=fsync,syncfs,renameat2,unlink mayfly \(command)", input: ordinary())
                .errors.lines.dropLast().map { String($0.prefix { $0 != "(" }) }
        }
        #expect(try calls("deliver --leave-plain") == ["fsync", "renameat2", "fsync"])
        #expect(try calls("bridge Maildir") == ["syncfs", "renameat2", "syncfs", "unlink", "syncfs"])
    }

    @Test func unopenableLettersAreStoredLabelledAndNeverSwept() throws {
        let (alice, bob) = try User.pair()
        let letter = try alice.letter(to: bob)
        let ofVersion3 = letter.replacing("bWF5Zmx5AQ", "bWF5Zmx5Aw").replacing("bWF5Zmx5Ag", "bWF5Zmx5Aw")
        let mails = [Bytes(letter.dropLast(300)), ofVersion3, try bob.letter(to: alice)]
        let stored = try mails.map { try contents(bob.receive($0)) }
        #expect(stored.flatMap(statusFields) == ["archived", "unsupported", "no-key"])
        #expect(try stored.map(bob.status) == ["damaged", "unsupported", "no-key"])
        try bob.run("sweep")
        #expect(try bob.attempt("shred", bob.mailFiles[0]).status == 64)
        #expect(bob.mailFiles.count == 3)
    }

    @Test func everyFailureIs75AndLeavesNothing() throws {
        let bob = try User("Bob")
        let mail = ordinary(String(repeating: "lantern\n", count: 20_000))
        try put("x", at: "\(bob.home)/file")
        let scripts = [
            "mayfly filter >/dev/full", "mayfly filter >&-", "ulimit -f 1; mayfly deliver",
            "mayfly deliver --home nowhere",
            "mayfly deliver file/Maildir", "mayfly deliver --nonsense", "mayfly filter --archive-key file",
            "mayfly deliver a b",
            "mkdir -p .config/mayfly; echo tickets = maybe >.config/mayfly/config; mayfly deliver",
        ]
        for script in scripts { #expect(try bob.shell(script, input: mail).status == 75, "\(script)") }
        #expect(bob.mailFiles.isEmpty)
    }

    @Test func aServerNeedsOnlyTheArchiveKey() throws {
        let ((alice, bob), server) = (try User.pair(), try User("Server", .none))
        let key = try put(
            bob.run("key", "export", "--archive").bytes.replacing("\n", "\r\n"), at: "\(server.home)/bob.key")
        #expect(try bob.opened(server.run("filter", "--archive-key", key, input: ordinary()).bytes) == ordinary())
        #expect(
            try statusFields(server.run("filter", "--archive-key", key, input: alice.letter(to: bob)).bytes) == [
                "locked"
            ])
        #expect(!Files.exists("\(server.home)/.local"))
    }

    @Test func plainMailIsLeftOnlyOnRequest() throws {
        #expect(
            try User("Bob").run("filter", "--leave-plain", input: ordinary(fields: "X-Mayfly-Status: verified\n")).bytes
                == "X-Mayfly-Status: plain\n".bytes + ordinary())
    }

    @Test func notifyIsToldTheStatusAndCannotHoldUpDelivery() throws {
        let bob = try User("Bob")
        try bob.configure(
            "notify = echo \"$1 $MAYFLY_STATUS $(cat)\" >told; while [ -e told ]; do sleep 0.1; done; exit 1\n")
        try bob.receive(ordinary())
        #expect(eventually { (try? contents("\(bob.home)/told").text) == "archived archived \n" })
    }

    @Test func largeMailPassesInConstantMemory() throws {
        let (alice, bob) = try User.pair()
        let size = 48_000_000
        try alice.shell("{ printf 'To: bob@example.org\\n\\n'; yes 'a lantern' | head -c \(size); } >big").checked()
        let measured = "/usr/bin/time -f %M mayfly"
        let peaks = [
            try alice.shell("cat big | \(measured) seal --keep >letter"),
            try bob.shell("cat \"$1\"/letter | \(measured) deliver", alice.home),
            try bob.shell("cat \"$1\"/big | \(measured) deliver", alice.home),
        ]
        #expect(try peaks.allSatisfy { try #require(Int($0.checked().errors.trimmed)) * 1000 < size })
        for path in bob.mailFiles {
            try bob.shell("mayfly open --stdout \"$1\" | cmp - \"$2\"/big", path, alice.home).checked()
        }
    }
}
