import Support

@Suite struct ImportTests {
    let bob: User

    init() throws { bob = try User("Bob") }

    @Test func everyNewAddressAndClashingNameIsNamed() throws {
        let carol = try User("Carol", .none)
        let fingerprint = try carol.makeGPGKey(userID: "B0B <carol@example.org>")
        let added = try bob.run("contact", "import", "--email", "second@example.org", input: carol.gpgKey()).text
        #expect(added.contains("second@example.org"))
        #expect(added.contains("its name is like that of Bob"))
        try carol.gpg("--quick-add-uid", fingerprint, "dave@example.org")
        #expect(try bob.run("contact", "import", input: carol.gpgKey()).text.contains("mail for dave@example.org"))
    }

    @Test func aReplacedKeyIsReachedNeitherByItsGroupsNorByItsName() throws {
        let old = try User("Alice")
        let new = try User("Alice", .none)
        try new.run("init", "--no-passphrase", "--name", "Alice Mill", "--email", old.address)
        try bob.meet(old)
        try bob.run("group", "set", "team", "alice")
        try bob.run("contact", "edit", "alice", "--require-ticket")
        try bob.run("contact", "import", "--yes", input: new.run("key", "export").bytes)
        let letter = try bob.run("seal", "--keep", "--to", "team", input: bob.draft(to: new)).bytes
        #expect(try old.status(of: letter) == "no-key")
        #expect(try new.status(of: letter) == "stranger")
        #expect(try bob.attempt("seal", "--to", "alice", input: bob.draft(to: new)).status == 67)
        #expect(try bob.run("contact", "show", "--json", new.address).json.require_ticket.bool == true)
    }

    @Test func aKeyThatHoldsAnothersNeedsAgreementInEitherOrder() throws {
        let maker = try User("Maker", .none)
        let honest = try maker.makeGPGKey(primary: "nistp256", subkey: "nistp256", userID: "pat@example.org")
        let thief = try maker.makeGPGKey(primary: "nistp256", subkey: "nistp256", userID: "mal@example.org")
        let listing = try maker.gpg("--with-colons", "--with-keygrip", "--list-keys", honest).text.lines
        let grip = try #require(listing.last { $0.hasPrefix("grp:") }?.split(separator: ":").last)
        let answers = "addkey\n13\n\(grip)\nq\n0\nsave\n"
        try maker.gpg("--expert", "--command-fd", "0", "--edit-key", thief, input: answers.bytes)
        for (first, second) in [(honest, thief), (thief, honest)] {
            let both = try maker.gpgKey(first) + maker.gpgKey(second)
            let results = try bob.run("contact", "import", "--json", input: both).json.items
            #expect(results.map(\.result.string) == ["added", "refused"])
            #expect(try bob.run("contact", "import", "--yes", input: both).text.contains("shares a primary key"))
            for fingerprint in [first, second] { try bob.run("contact", "remove", "--yes", fingerprint) }
        }
    }

    @Test func controlCharactersReachNeitherANameNorRawJSON() throws {
        let odd = try User("Odd", .none)
        let fingerprint = try odd.makeGPGKey(userID: "<a\u{9B}2J\u{202E}b@example.net>")
        try bob.run("contact", "import", input: odd.gpgKey(fingerprint))
        #expect(
            try bob.run("contact", "show", "--json", fingerprint).json.name.string == String(fingerprint.suffix(16)))
        let maildir = "\(bob.home)/a\u{9B}\u{202E}\u{7F}é"
        let status = try bob.run("status", "--json", "--maildir", maildir)
        #expect(status.text.contains("a\\u009b\\u202e\\u007fé"))
        #expect(try status.json.maildir.string == maildir)
    }

    @Test func contactsLearnTheUsersAddressesWithTheFirstOneFirst() throws {
        let carol = try User("Carol", .none)
        let addresses = ["c@home.example", "carol@work.example", "carol.mill@club.example"]
        try carol.run("init", "--no-passphrase", "--name", "Carol", "--email", addresses[0], "--email", addresses[1])
        #expect(try bob.run("contact", "import", input: carol.run("key", "export").bytes).text.contains("<c@home"))
        try bob.run("contact", "remove", "--yes", "carol")
        try carol.run("contact", "edit", "carol", "--email", addresses[2])
        try bob.run("contact", "import", input: carol.run("key", "export").bytes)
        let shown = try bob.run("contact", "show", "--json", "carol").json
        #expect(shown.addresses.strings == addresses)
        #expect(shown.format.string == "envelope")
    }
}
