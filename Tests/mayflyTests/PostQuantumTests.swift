import Support

@Suite(needsMLKEM) struct PostQuantumTests {
    let alice: User
    let bob: User

    init() throws {
        (alice, bob) = (try User.postQuantum("Alice"), try User.postQuantum("Bob"))
        try alice.meet(bob)
    }

    func sendsPostQuantum(_ user: User, to name: String) throws -> Bool? {
        try user.run("contact", "show", name, "--json").json.post_quantum.bool
    }

    @Test func itComesByItselfAndEveryReportSaysSo() throws {
        #expect(try bob.run("status", "--json").json.post_quantum.bool == true)
        #expect(try sendsPostQuantum(alice, to: "bob") == true)
        try alice.run("filter", input: bob.letter(to: alice))
        let letter = try alice.letter(to: bob, options: "--require-post-quantum", "--require-ticket")
        #expect(letter.envelopeVersion == 2)
        #expect(try bob.run("verify", "--json", input: letter).json.post_quantum.bool == true)
        #expect(
            try bob.run("view", "--yes", bob.receive(letter)).text.contains("┃ post-quantum\n┃ burns after reading\n"))
        #expect(try bob.status(of: letter) == "spent")

        let classical = try alice.letter(to: bob, options: "--classical", "--require-ticket")
        #expect(try bob.run("verify", "--json", input: classical).json.post_quantum.bool == false)
        #expect(try bob.run("view", bob.receive(classical)).text.contains("┃ classical"))
        #expect(try sendsPostQuantum(bob, to: "alice") == true)
        #expect(try bob.attempt("doctor").text.contains("can be post-quantum"))
        try bob.run("contact", "sync", "alice")
        #expect(try bob.takeOneSent().mail.envelopeVersion == 1)
    }

    @Test func aCardComesInALetterOrAKeyFileAndOnlyItsOwnersCounts() throws {
        let carol = try User.postQuantum("Carol")
        let export = try carol.run("key", "export").text
        let (key, card) = (
            export.components(separatedBy: "-----BEGIN MAYFLY")[0],
            "-----BEGIN MAYFLY" + export.components(separatedBy: "-----BEGIN MAYFLY")[1]
        )
        var forged = Base64.decode(card.lines.filter { !$0.hasPrefix("-") }.joined().chunk)
        forged[1300] ^= 1
        #expect(try alice.attempt("contact", "import", input: card.bytes).errors.contains("not the key"))
        let importing = try alice.run(
            "contact", "import",
            input: "\(key)-----BEGIN MAYFLY CARD-----\n\(Base64.encode(forged))\n-----END MAYFLY CARD-----\n".bytes)
        #expect(importing.errors.contains("was left out"))
        #expect(try sendsPostQuantum(alice, to: "carol") == false)
        #expect(try alice.attempt("seal", "--require-post-quantum", input: alice.draft(to: carol)).status == 67)

        try alice.run(
            "sendmail", bob.address, carol.address, input: alice.draft(to: bob, fields: "Cc: \(carol.address)\n"))
        #expect(
            try alice.takeSent().map { "\($0.arguments.last ?? "") \($0.mail.envelopeVersion ?? 0)" } == [
                "\(bob.address) 2", "\(carol.address) 1",
            ])
        #expect(try alice.run("seal", "--to", "bob", "--to", "carol", input: [1]).bytes.envelopeVersion == 1)

        // A stranger's letter, and a file that was quoted in a reply.
        try carol.run(
            "contact", "import",
            input: alice.run("contact", "export", "bob").text.lines.map { "> \($0)\r\n" }.joined().bytes)
        try bob.run("contact", "import", input: carol.letter(to: bob, options: "--require-post-quantum"))
        #expect(try sendsPostQuantum(bob, to: "carol") == true)
        #expect(try alice.run("contact", "import", input: export.bytes).text.hasPrefix("updated"))
        #expect(try alice.run("contact", "export").text.contains(/CARD-----\n-----BEGIN PGP/) == false)
        try alice.run("contact", "remove", "carol", "--yes")
        try alice.run("contact", "import", input: key.bytes)
        #expect(try sendsPostQuantum(alice, to: "carol") == false)
    }

    @Test func noPlaintextOrOpenPGPGoesWhenPostQuantumIsRequired() throws {
        let carol = try User("Carol", .none)
        try carol.makeGPGKey()
        try alice.run("contact", "import", input: carol.gpgKey())
        try alice.configure("allow-clear = *\n")
        for address in [carol.address, "shop@example.net"] {
            #expect(try alice.attempt("write", "bob", address, "--require-post-quantum", input: [65]).status == 67)
        }
        #expect(try alice.attempt("seal", "--to", "carol", "--require-post-quantum", input: [65]).status == 67)
        let sealed = try alice.letter(to: bob, options: "--classical")
        #expect(try alice.attempt("sendmail", "-t", "--require-post-quantum", input: sealed).status == 67)
        #expect(try alice.takeSent().isEmpty)
    }

    @Test func whatADraftRequiresOutranksAnOptionAndAFormatTakesBackClear() throws {
        let draft = alice.draft(to: bob, fields: "X-Mayfly: require-post-quantum\n")
        #expect(try alice.run("seal", "--classical", input: draft).bytes.envelopeVersion == 2)
        #expect(try alice.attempt("write", "bob", "--clear", "--require-post-quantum", input: [65]).status == 64)
        try alice.run("write", "bob", "--clear", "--postpone", "--subject", "Noon", input: [65])
        try alice.run("write", "--resume", "--classical", "--yes")
        #expect(try alice.takeOneSent().mail.envelopeVersion == 1)
    }

    @Test func aClassicalPartOrSentCopyIsNotPassedOffAsPostQuantum() throws {
        let blocks = try ["--require-post-quantum", "--classical"].flatMap {
            try alice.run("seal", "--to", "bob", "--armor", "--keep", $0, input: [65]).bytes
        }
        #expect(try bob.attempt("verify", "--json", input: blocks).json.post_quantum.bool == false)
        try alice.configure("sent = \(alice.home)/Maildir/.Sent\n")
        let sending = try alice.run("write", "bob", "--keep", "--require-post-quantum", input: [65])
        #expect(sending.errors.contains("is not post-quantum"))
    }

    @Test(needsBothLibraries) func theIndexDoesNotVouchForALetterThatNoLongerOpens() throws {
        _ = try bob.receive(alice.letter(to: bob, options: "--keep"))
        try bob.run("index")
        #expect(try bob.listing().map(\.status.string) == ["verified"])
        bob.useMLKEM(false)
        #expect(try bob.listing().map(\.status.string) == ["unsupported"])
    }

    @Test func aSeedLivesInBackupsAndDiesWithItsSubkey() throws {
        let old = try alice.letter(to: bob)
        let subkey = try #require(bob.run("key", "show", "--json").json.subkeys.items.first?.fingerprint.string)
        try bob.run("key", "rotate")
        try alice.run("filter", input: bob.letter(to: alice))
        let new = try alice.letter(to: bob, options: "--require-post-quantum", "--keep")
        try bob.run("backup", "backup", "--passphrase-file", bob.passphraseFile)
        #expect(try contents("\(bob.home)/backup")[13] == 3)
        try bob.run("key", "forget", subkey, "--yes")
        #expect(try [old, new].map(bob.status) == ["no-key", "verified"])
        try bob.run("restore", "backup", "--yes", "--no-passphrase", "--passphrase-file", bob.passphraseFile)
        #expect(try [old, new].map(bob.status) == ["verified", "verified"])
    }

    @Test(needsBothLibraries) func onAnOlderSystemALetterIsKeptAndTheContactFallsBack() throws {
        let earlier = try bob.letter(to: alice)
        try alice.run("filter", input: earlier)
        let letter = try alice.letter(to: bob)
        try bob.run("backup", "backup", "--passphrase-file", bob.passphraseFile)
        bob.useMLKEM(false)
        let path = try bob.receive(letter)
        #expect(try bob.listing().map(\.status.string) == ["unsupported"])
        #expect(try bob.attempt("open", "--stdout", path).errors.contains("OpenSSL 3.5"))
        _ = try bob.attempt("view", "--yes", path)
        try bob.run("sweep")
        #expect(try bob.attempt("shred", bob.mailFiles[0]).errors.contains("cannot be burned"))
        #expect(try bob.attempt("contact", "remove", "alice").errors.contains("cannot be burned"))
        let restoring = try bob.attempt("restore", "backup", "--passphrase-file", bob.passphraseFile).errors
        #expect(restoring.contains("no ML-KEM") && restoring.contains("lose 1 sealed message"))
        #expect(try !bob.run("key", "export").text.contains("CARD"))

        try alice.run("filter", input: bob.letter(to: alice))
        // Neither an old letter nor an old key file brings the card back.
        try alice.run("contact", "import", input: earlier)
        #expect(try alice.run("contact", "show", "bob").text.contains("without their card"))
        let readable = try alice.letter(to: bob, options: "--require-ticket")
        #expect(try bob.status(of: readable) == "verified")

        bob.useMLKEM(true)
        #expect(try bob.listing().map(\.status.string) == ["verified"])
        try alice.run("filter", input: bob.letter(to: alice))
        #expect(try alice.letter(to: bob).envelopeVersion == 2)
    }

    /// MAYFLY_TEST_RELEASE is a build of release 1.0.0, which the long form makes.
    @Test(.enabled(if: Environment["MAYFLY_TEST_RELEASE"] != nil))
    func release1ExchangesTicketedLettersAndRefusesFilesWithSeeds() throws {
        let (release, carol) = (Environment["MAYFLY_TEST_RELEASE"] ?? "", try User("Carol", .none))
        let old = { (command: String, input: Bytes) in
            try carol.shell("\"$1\" \(command)", release, input: input).checked(command).bytes
        }
        _ = try old("init --email carol@example.org --no-passphrase", [])
        _ = try old("contact import", alice.run("key", "export").bytes)
        try alice.run("contact", "import", input: old("key export", []))
        _ = try old("filter", alice.letter(to: carol))
        for _ in 0..<2 {
            let there = try alice.receive(old("seal --require-ticket", carol.draft(to: alice)))
            #expect(try alice.run("view", "--yes", there).text.contains("Noon"))
            _ = try old("deliver", alice.letter(to: carol, options: "--require-ticket"))
            #expect(try old("view --yes Maildir/new/*", []).text.contains("Noon"))
        }
        try alice.run("backup", "backup", "--passphrase-file", alice.passphraseFile)
        for command in ["status", "--home other restore backup"] {
            #expect(try alice.shell("\"$1\" \(command)", release).errors.contains("upgrade mayfly"))
        }

        // With no seed of her own, Carol can try the new release and go back.
        try carol.run("contact", "import", input: bob.run("key", "export").bytes)
        #expect(try old("contact list", []).text.contains("Bob"))
    }
}
