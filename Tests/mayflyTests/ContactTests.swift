import Support

@Suite struct ContactTests {
    let bob: User

    init() throws { bob = try User("Bob") }

    func contacts() throws -> [Parsed] { try bob.run("contact", "list", "--json").json.items }

    @Test func otherProgramsImportOurKey() throws {
        let (key, fingerprint) = (
            try put(bob.run("key", "export").bytes, at: "\(bob.home)/bob.asc"), try bob.fingerprint()
        )
        try bob.gpg("--import", key)
        #expect(try bob.gpg("--list-keys", "--with-colons").text.contains(fingerprint))
        #expect(try bob.shell("sq inspect bob.asc").text.contains(fingerprint))
        #expect(
            try bob.shell("mkdir rnp; rnpkeys --homedir rnp --import bob.asc").checked().text.uppercased().contains(
                fingerprint))
    }

    @Test func aPlainGnuPGKeyReadsEnvelopesOnlyWithTheNotation() throws {
        let (carol, dave) = (try User("Carol", .none), try User("Dave", .none))
        try carol.makeGPGKey(primary: "nistp256", subkey: "nistp256", notation: "envelope@mayfly.invalid=7,1")
        try dave.makeGPGKey(primary: "nistp256", subkey: "nistp256")
        try bob.run("contact", "import", input: carol.gpgKey() + dave.gpgKey())
        #expect(try contacts().map(\.format.string) == ["envelope", "pgp"])
        let letter = try bob.letter(to: carol)
        try carol.run("init", "--no-passphrase", "--from-key", "-", input: carol.gpg("--export-secret-keys").bytes)
        #expect(try carol.opened(letter) == bob.draft(to: carol))
    }

    @Test func keysAreFoundAsPeopleHaveThem() throws {
        let alice = try User("Alice")
        let key = try alice.run("key", "export").text
        let packets = try #require(Armor("PGP PUBLIC KEY BLOCK").blocks(in: key.chunk).first).bytes
        let folded = packets.batches(of: 54).map(Base64.encode).joined(separator: "\n ")
        try alice.run("key", "export", "--qr", "key.png")
        let attached = multipart([
            "\nhello", "Content-Type: application/octet-stream\nContent-Transfer-Encoding: base64\n\n\(folded)",
        ])
        let forms: [Bytes] = [
            packets, packets + [10], ("\u{FEFF}" + key).bytes, Bytes(try #require(key.data(using: .utf16))),
            key.replacing("\n", with: " ").bytes,
            ("Émile wrote:\n" + key.lines.map { "> \($0)\u{A0}" }.joined(separator: "\r\n")).bytes, ordinary(key),
            attached,
            try bob.run("filter", input: attached).bytes,
            ordinary(key.replacing("\n", with: "<br>"), fields: "Content-Type: text/html\n"),
            ordinary(fields: "Autocrypt: addr=\(alice.address); keydata=\n \(folded)\n"),
            try contents("\(alice.home)/key.png"),
        ]
        for form in forms {
            #expect(
                try bob.run("contact", "import", input: form).text
                    == "added: Alice <\(alice.address)> \(alice.fingerprint())\n", "\(form.prefix(80).text)")
            // The bare packets, since only armor has room for a card.
            #expect(try bob.run("contact", "import", input: packets).text.hasPrefix("unchanged"))
            try bob.run("contact", "remove", "--yes", "alice")
        }
    }

    @Test func eachBadKeyGetsItsReasonAndStopsNoOther() throws {
        let maker = try User("Maker", .none)
        let good = try maker.gpg("--export", maker.makeGPGKey(userID: "No Address")).bytes
        let signOnly = try maker.gpg("--export", maker.makeGPGKey(subkey: nil, userID: "s@example.org")).bytes
        try maker.gpg(
            "--faked-system-time", "20200101T000000", "--passphrase", "", "--quick-gen-key", "e@example.org",
            "future-default", "default", "1d")
        let refused: [(Bytes, String)] = [
            (signOnly, "cannot encrypt"), (try maker.gpg("--export", "e@example.org").bytes, "expired on 2020-01-02"),
            (try maker.gpg("--export-secret-keys", "s@example.org").bytes, "secret key"),
            (Bytes(signOnly.prefix(2 + Int(signOnly[1]))), "no user id"),
            ([0xC6, 6, 6, 0, 0, 0, 1, 27], "version 6"), (Bytes(good.dropLast(9)), "cut short"),
            ("hello".bytes, "no OpenPGP key"),
            (Bytes(zeros: 33 << 20), "size limit"),
        ]
        let before = try bob.snapshot()
        for (file, reason) in refused {
            let outcome = try bob.attempt("contact", "import", input: file)
            #expect(outcome.status == 65, "\(outcome)")
            #expect(outcome.errors.contains(reason), "\(outcome)")
        }
        #expect(try bob.snapshot() == before)
        #expect(bob.views.isEmpty)
        let mixed = try bob.run("contact", "import", input: refused[1].0 + refused[4].0 + good).text.lines
        #expect(mixed.map { $0.prefix { $0 != ":" } } == ["refused", "refused", "added", ""])
        try bob.run("contact", "import", "--email", "Found@example.org", input: good)
        #expect(try contacts().map(\.addresses.strings) == [["found@example.org"]])
    }

    @Test func aNewKeyForAKnownAddressNeedsAgreement() throws {
        let (alice, impostor) = (try User("Alice"), try User("Alice"))
        try bob.meet(alice)
        let (key, before) = (try impostor.run("key", "export").bytes, try bob.snapshot())
        #expect(try bob.attempt("contact", "import", input: key).status == 65)
        #expect(try bob.snapshot() == before)
        #expect(try bob.run("contact", "import", "--yes", input: key).text.contains("replaces"))
        #expect(try impostor.opened(bob.letter(to: alice)) == bob.draft(to: alice))
        #expect(try bob.status(of: alice.letter(to: bob)) == "mismatch")
    }

    @Test func editingComparingBlockingAndRemoving() throws {
        let alice = try User("Alice")
        try bob.meet(alice)
        try bob.run("contact", "edit", "alice", "--name", "Ally", "--email", "a@work.example", "--keep")
        #expect(
            try alice.run("verify", "--json", input: bob.run("seal", "--to", "A@work.example", input: [1]).bytes).json
                .burn.bool == false)
        try bob.run("contact", "edit", "ally", "--burn", "--require-ticket")
        try bob.run("contact", "import", input: bob.run("contact", "export", "ally").bytes)
        #expect(try contacts().map(\.name.string) == ["Ally"])
        let letter = try alice.letter(to: bob)
        let path = try bob.receive(letter)
        let unread = try bob.letter(to: alice)
        #expect(try bob.attempt("contact", "verify", "ally", bob.fingerprint()).status == 65)
        #expect(try bob.run("view", path).text.contains("not yet compared"))
        try bob.run("contact", "verify", "ally", alice.fingerprint().lowercased())
        #expect(try bob.run("view", path).text.contains("compared on"))

        try bob.run("contact", "block", "ally")
        #expect(try bob.listing().isEmpty)
        #expect(try bob.listing("--blocked").map(\.status.string) == ["blocked"])
        #expect(try bob.attempt("view", path).bytes.isEmpty)
        #expect(try bob.attempt("sweep", "--blocked").status == 64)
        try bob.run("contact", "unblock", "ally")
        try alice.run("filter", input: unread)
        let recorded = try alice.letter(to: bob)
        #expect(try bob.attempt("contact", "remove", "ally").errors.contains("1 letter"))
        #expect(try bob.listing().count == 1)
        try bob.run("contact", "remove", "--yes", "ally")
        #expect(bob.mailFiles.isEmpty)
        #expect(try bob.status(of: letter) == "spent")
        #expect(try bob.status(of: recorded) == "no-key")
        try bob.run("contact", "import", input: alice.run("key", "export").bytes)
        try bob.run("contact", "edit", "alice", "--require-ticket")
        #expect(try bob.attempt("seal", input: bob.draft(to: alice)).status == 67)
    }

    @Test(slow, needsCorpus) func everyCorpusKeyGetsGnuPGsVerdict() throws {
        let expected = try Parsed(file: "\(corpus ?? "")/keys/expected.json")
        let reasons = [
            "expired": "expired", "revoked": "revoked", "no-usable-encryption-key": "cannot encrypt",
            "no-valid-user-id": "user id", "unsupported": "version 6",
        ]
        for name in expected.keys where expected[name].verdict.string != "unreadable" {
            let outcome = try bob.attempt("contact", "import", "\(corpus ?? "")/keys/\(name)")
            if let reason = reasons[expected[name].verdict.string ?? ""] {
                #expect(outcome.status == 65, "\(name): \(outcome)")
                #expect(outcome.text.contains(reason), "\(name): \(outcome)")
                continue
            }
            for key in expected[name]["keys"].items {
                let fingerprint = try #require(key.fingerprint.string)
                #expect(
                    try Set(bob.run("contact", "show", "--json", fingerprint).json.addresses.strings)
                        == Set(key.addresses.strings), "\(name)")
                try bob.run("seal", "--to", fingerprint, input: "hello".bytes)
                try bob.run("contact", "remove", "--yes", fingerprint)
            }
        }
    }
}
