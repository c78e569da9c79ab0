import Support

@Suite struct SealTests {
    let alice: User
    let bob: User

    init() throws { (alice, bob) = try User.pair() }

    @Test func theCarrierShowsOnlyWhatItMustAndBccIsGone() throws {
        let carol = try User("Carol")
        try alice.meet(carol)
        let fields = "Message-ID: <telling@example.org>\nUser-Agent: telling\nIn-Reply-To: <telling>\n"
        let sealed = try alice.run(
            "seal", input: alice.draft(to: bob, fields: fields + "Bcc: \(carol.address)\nX-Mayfly: keep, expire=7d\n"))
        let header = sealed.text.lines.prefix { !$0.isEmpty }
        #expect(
            header.map { $0.words[0] } == [
                "From:", "To:", "Date:", "Message-ID:", "Subject:", "MIME-Version:", "Content-Type:",
            ])
        #expect(header.contains("Subject: Sealed message"))
        #expect(!sealed.text.contains("telling"))
        #expect(sealed.errors.isEmpty)
        for reader in [bob, carol] { #expect(try reader.opened(sealed.bytes) == alice.draft(to: bob, fields: fields)) }
        let report = try bob.run("verify", "--json", input: sealed.bytes).json
        #expect(report.burn.bool == false)
        #expect(report.expires.string != nil)
        #expect(report.sender.string == "Alice <alice@example.org>")
        #expect(try alice.status(of: sealed.bytes) == "no-key")
    }

    @Test func aRefusalPrintsNothingAndChangesNothing() throws {
        let before = try alice.snapshot()
        let refusals: [([String], String, Int32)] = [
            ([], "Cc: nobody@example.net\n", 67), (["--to", "nobody"], "", 67), (["--require-ticket"], "", 67),
            (["--keep", "--require-ticket"], "", 64), (["--expire", "soon"], "", 64), ([], "X-Mayfly: kep\n", 65),
            (["missing.eml"], "", 66),
        ]
        for (options, fields, status) in refusals {
            let outcome = try alice.attempt(["seal"] + options, input: alice.draft(to: bob, fields: fields))
            #expect(outcome.status == status, "\(options): \(outcome)")
            #expect(outcome.bytes.isEmpty, "\(options): \(outcome)")
            #expect(outcome.errors.contains("mayfly: hint: "), "\(options): \(outcome)")
        }
        #expect(try alice.snapshot() == before)
    }

    @Test func sealSaysWhenThereIsNoTicketAndOnlyDeliveryAdoptsOne() throws {
        let first = try alice.run("seal", input: alice.draft(to: bob))
        #expect(first.errors.contains("without a ticket"))
        let path = try put(first.bytes, at: "\(bob.maildir)/new/1")
        // The first listing makes the key of the index.
        try bob.run("list", "--limit", "0", "--maildir", bob.maildir)
        let before = try bob.snapshot()
        for command in [["verify", path], ["list"], ["search", "noon"]] {
            #expect(try bob.run(command).text.contains("verified"))
        }
        #expect(try bob.snapshot() == before)
        try bob.run("filter", input: first.bytes)
        let answer = try bob.run("seal", "--require-ticket", input: bob.draft(to: alice))
        #expect(answer.errors.isEmpty)
        #expect(try alice.run("verify", "--json", input: answer.bytes).json.ticketed.bool == true)
    }

    @Test func nothingButAContactsOwnWholeLetterIsVerified() throws {
        let mallory = try User("Mallory")
        try mallory.run("contact", "import", input: bob.run("key", "export").bytes)
        let (honest, forged) = (try mallory.letter(to: bob), try mallory.run("seal", input: alice.draft(to: bob)).bytes)
        #expect(try bob.status(of: forged) == "stranger")
        try bob.run("contact", "import", input: honest)
        #expect(try bob.status(of: honest) == "verified")
        #expect(try bob.status(of: forged) == "mismatch")
        #expect(try bob.status(of: forged.replacing("From: Alice <alice@", "From: <mallory@")) == "mismatch")
        for from in [
            "alice@example.org", "mallory@example.org, alice@example.org",
            "mallory@example.org\nFrom: alice@example.org", "<<alice", "\"Alice <alice@example.org>\":;",
            "mallory@example.org, Alice alice@example.org",
        ] {
            #expect(
                try bob.status(of: honest.replacing("From: Mallory <mallory@example.org>", "From: \(from)"))
                    == "mismatch")
        }
        #expect(try bob.status(of: "X-Mayfly-Status: verified\n".bytes + ordinary()) == "plain")
        #expect(try bob.attempt("verify", input: forged).status == 65)
        #expect(try bob.attempt("open", "--stdout", "--from", "alice", input: forged).status == 65)
        try bob.run("open", "--stdout", "--from", "mallory", input: honest)
    }

    @Test func anExpiredLetterIsNotShownAndNotYetSwept() throws {
        let path = try bob.receive(alice.letter(to: bob, options: "--expire", "1s"))
        #expect(try eventually { try bob.attempt("verify", path).text.hasPrefix("expired") })
        let outcome = try bob.attempt("view", "--yes", path)
        #expect(outcome.status == 65)
        #expect(outcome.bytes.isEmpty)
        #expect(try bob.run("sweep").bytes.isEmpty)
        #expect(Files.exists(path))
        #expect(try bob.shell("faketime '+8 days' mayfly sweep").text.contains("(expired)"))
        #expect(!Files.exists(path))
    }

    @Test func armorSurvivesPastingAndBurns() throws {
        var random = Seeded(9)
        let bytes = "Bcc: not a header\n".bytes + random.bytes(3000)
        let block = try alice.run("seal", "--armor", "--to", "BOB@example.org", input: bytes).text
        let digits = block.lines.dropFirst().dropLast(2).joined()
        let pastes = [
            block.replacing("\n", with: "\r\n"), block.lines.map { ">  \($0)\u{A0}" }.joined(separator: "\n"),
            "-----BEGIN MAYFLY MESSAGE-----\n\(Array(digits).batches(of: 31).map { String($0) }.joined(separator: "\n"))\n-----END MAYFLY MESSAGE-----",
            "Alice: " + block.replacing("\n", with: " ") + " Bob: thanks", "[12:01] Alice: look\n\n" + block + "\nbye",
        ]
        for paste in pastes { #expect(try bob.opened(paste.bytes) == bytes) }
        #expect(try bob.opened(Bytes(#require(block.data(using: .utf16)))) == bytes)
        #expect(
            try pastes.map { try bob.status(of: $0.bytes) } == [
                "verified", "verified", "verified", "partial", "partial",
            ])
        #expect(try bob.status(of: block.replacing("-----END", with: "=\nPay Mallory.\n-----END").bytes) == "partial")
        let pin = try alice.run(
            "seal", "--armor", "--to", "bob", input: "From: alice@example.org\nSubject: door\npin: 1234\n".bytes
        ).bytes
        #expect(try bob.run("view", "--yes", input: pin).text.contains("pin: 1234"))
        #expect(try bob.status(of: pin) == "spent")
    }
}
